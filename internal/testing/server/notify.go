package server

import (
	"encoding/json"
	"slices"

	"mcp-cli/internal/rawjson"
)

// listen serves subscriptions/listen until it is cancelled.
func listen(r *request) any {
	wanted := r.params.Get("notifications")
	agreed := object{}
	for _, list := range []string{"tools", "resources", "prompts"} {
		if wanted.Get(list+"ListChanged").Bool() && (r.full || list == "tools") {
			agreed[list+"ListChanged"] = true
		}
	}
	var uris []string
	if r.full && !r.faults[noSubscribe] {
		uris = rawjson.Strings(wanted.Get("resourceSubscriptions"))
	}
	if len(uris) > 0 {
		agreed["resourceSubscriptions"] = uris
	}
	before := watchedText()
	r.notifyListener("notifications/subscriptions/acknowledged", object{"notifications": agreed})
	r.listeners.Store(r, nil)
	r.subscribing.RUnlock()
	defer r.listeners.Delete(r)
	if r.faults[endsListen] {
		r.send(notification("notifications/cancelled", object{"requestId": json.RawMessage(r.id)}))
	} else if slices.Contains(uris, watchedURI) {
		watch(r.ctx, before, func() { r.notifyListener("notifications/resources/updated", object{"uri": watchedURI}) })
	}
	<-r.ctx.Done()
	return object{}
}

func (r *request) notifyListener(method string, params object) {
	params["_meta"] = object{"io.modelcontextprotocol/subscriptionId": json.RawMessage(r.id)}
	r.send(notification(method, params))
}

// listChanged tells a legacy caller, and every modern client that listens.
func (r *request) listChanged(list string) {
	method := "notifications/" + list + "/list_changed"
	if !r.isModern() {
		r.send(notification(method, object{}))
	}
	r.subscribing.Lock()
	defer r.subscribing.Unlock()
	for key := range r.listeners.Range {
		if listener := key.(*request); listener.params.Get("notifications." + list + "ListChanged").Bool() {
			listener.notifyListener(method, object{})
		}
	}
}

func (r *request) progress(params object) {
	if token := r.params.Get("_meta.progressToken"); token.Exists() {
		params["progressToken"] = rawjson.Bytes(token)
		r.send(notification("notifications/progress", params))
	}
}

var logLevels = []string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}

func setLevel(r *request) any {
	level := r.params.Get("level").Str
	if !slices.Contains(logLevels, level) {
		return failure{Code: invalidParams, Message: "Invalid log level"}
	}
	r.from.logLevel.Store(level)
	return object{}
}

// log is silent until the client has chosen a level.
func (r *request) log(level string, data any) {
	minLevel, _ := r.from.logLevel.Load().(string)
	if r.isModern() {
		minLevel = r.meta("logLevel").Str
	}
	isWanted := minLevel != "" && slices.Index(logLevels, level) >= slices.Index(logLevels, minLevel)
	if isWanted || r.faults[loudLogs] {
		r.send(notification("notifications/message", object{"level": level, "logger": "db", "data": data}))
	}
}
