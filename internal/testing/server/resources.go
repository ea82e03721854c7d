package server

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"time"
)

// watchedURI is the file watched.txt in the server's folder, so that a script
// can change it for a server that no other command reaches.
const watchedURI = "test://watched"

func entries(texts ...string) (all []json.RawMessage) {
	for _, entry := range texts {
		all = append(all, json.RawMessage(entry))
	}
	return all
}

func listResources(r *request) any {
	all := entries(
		`{"uri":"test://readme","name":"readme","description":"How to brew coffee.",`+
			`"mimeType":"text/plain","x-extra":9007199254740993}`,
		`{"uri":"test://logo","name":"logo","mimeType":"image/png"}`,
		`{"uri":"test://folder","name":"folder"}`,
		`{"uri":"test://guarded","name":"guarded"}`,
		`{"uri":"`+watchedURI+`","name":"watched"}`,
	)
	if r.grown.Load() {
		all = append(all, entries(`{"uri":"test://grown","name":"grown"}`)...)
	}
	return r.page("resources", all)
}

func listTemplates(r *request) any {
	return r.page("resourceTemplates", entries(
		`{"uriTemplate":"test://cities/{country}/{city}","name":"city","description":"The weather in a city."}`,
		`{"uriTemplate":"test://files/{+path}{?lines}","name":"file"}`,
	))
}

func readResource(r *request) any {
	uri := r.params.Get("uri").Str
	content := func(text string) any { return object{"contents": []any{object{"uri": uri, "text": text}}} }
	switch {
	case uri == "test://readme":
		return verbatim(`{"contents":[{"uri":"test://readme","text":"Grind the beans.","mimeType":"text/plain"}],` +
			`"x-extra":9007199254740993}`)
	case uri == "test://logo":
		logo := object{"uri": uri, "mimeType": "image/png", "blob": []byte("\x89PNG\r\n\x1a\n")}
		return object{"contents": []any{logo}}
	case uri == "test://folder":
		return object{"contents": []any{
			object{"uri": uri + "/a", "text": "first"},
			object{"uri": uri + "/b", "text": "second"},
		}}
	case uri == "test://guarded":
		return r.askAll(content, nameForm)
	case uri == watchedURI:
		return content(watchedText())
	case strings.HasPrefix(uri, "test://cities/"), strings.HasPrefix(uri, "test://files/"), uri == "test://grown":
		return content("read " + uri)
	case r.isModern():
		return failure{invalidParams, "Resource not found", object{"uri": uri}}
	}
	return failure{resourceNotFound, "Resource not found", object{"uri": uri}}
}

func watchedText() string {
	content, _ := os.ReadFile("watched.txt")
	return string(content)
}

// watch reports each change until ctx ends. An empty file is half written.
func watch(ctx context.Context, before string, changed func()) {
	for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		if now := watchedText(); now != before && now != "" {
			before = now
			changed()
		}
	}
}

func subscribe(r *request) any {
	if r.faults[noSubscribe] {
		return failure{Code: methodNotFound, Message: "Method not found"}
	}
	unsubscribe(r)
	if r.params.Get("uri").Str == watchedURI {
		ctx, stop := context.WithCancel(context.Background())
		r.from.subscriptions.Store(watchedURI, stop)
		go watch(ctx, watchedText(), func() {
			r.from.push(notification("notifications/resources/updated", object{"uri": watchedURI}))
		})
	}
	return object{}
}

func unsubscribe(r *request) any {
	if stop, found := r.from.subscriptions.LoadAndDelete(r.params.Get("uri").Str); found {
		stop.(context.CancelFunc)()
	}
	return object{}
}
