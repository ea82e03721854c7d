package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"mcp-cli/internal/events"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/render"
	"mcp-cli/internal/session"
)

// audience shows what a server reports while we wait, and sends it on as events.
type audience struct {
	session.Listener
	command *command
	server  string
	redact  func(string) string
	sinks   *events.Sinks
	// shownLevel is the least that is printed, or "" to print no log.
	shownLevel string
	// job replaces the server's id for a task, and onJob hears of its changes.
	job   string
	onJob func()
}

// attend sets up the audience, before anything is sent.
func (c *command) attend(server *hub.Server) (err error) {
	a := &audience{command: c, server: server.Entry.Name, redact: server.Entry.Redact, shownLevel: cmp.Or(c.logLevel, server.Entry.LogLevel)}
	a.Listener = session.Listener{Notify: a.hear, LogLevel: a.shownLevel, WantsProgress: c.progress || c.errOut.Terminal}
	if destinations := slices.Concat(server.Entry.Events, c.events); len(destinations) > 0 && !c.dryRun {
		a.WantsProgress, a.WantsChanges, a.LogLevel = true, true, cmp.Or(a.LogLevel, "info")
		a.sinks, err = events.Open(destinations, c.notes(), c.warn)
	}
	c.audience = a
	return err
}

func (a *audience) hear(notification *jsonrpc.Request) {
	params := a.redacted(notification.Params, "message", "data")
	switch notification.Method {
	case "notifications/progress":
		a.send("progress", params, "progress", "total", "message")
		a.showProgress(params.Get("progress").Num, params.Get("total").Num, params.Get("message").Str)
	case "notifications/message":
		a.log(params)
	case "notifications/resources/updated":
		a.send("resource_updated", params, "uri")
	case session.RefusalNotification:
		a.command.warn(a.server + " asked a question while several calls were running, so it was refused; if it was for this call, make the call alone")
	case session.TaskNotification:
		status, message := params.Get("status").Str, params.Get("statusMessage").Str
		a.jobChanged(cmp.Or(a.job, params.Get("taskId").Str), status, message)
		if a.onJob != nil {
			a.command.note((*render.Stream).ClearStatus)
			a.onJob()
		} else {
			a.showProgress(0, 0, cmp.Or(message, status))
		}
	default:
		if kind, isChange := hub.ChangedList(notification); isChange {
			a.sinks.Send("list_changed", a.server, rawjson.Object{}.With("list", kind.String()))
		}
	}
}

func (a *audience) send(kind string, params gjson.Result, keys ...string) {
	var fields rawjson.Object
	for _, key := range keys {
		if value := params.Get(key); value.Exists() {
			fields = fields.With(key, rawjson.Bytes(value))
		}
	}
	a.sinks.Send(kind, a.server, fields)
}

func (a *audience) jobChanged(id, status, message string) {
	fields := rawjson.Object{}.With("id", id).With("status", status)
	if message != "" {
		fields = fields.With("message", message)
	}
	a.sinks.Send("job", a.server, fields)
}

func (a *audience) showProgress(done, total float64, message string) {
	if c := a.command; c.progress || c.errOut.Terminal {
		c.note(func(s *render.Stream) { s.Progress(a.server, done, total, message) })
	}
}

// redacted masks the secrets that a server repeats under those keys.
func (a *audience) redacted(params json.RawMessage, keys ...string) gjson.Result {
	for _, key := range keys {
		value := rawjson.Get(params, key).Raw
		if masked := a.redact(value); masked != value {
			data := json.RawMessage(masked)
			if !json.Valid(data) { // A number was a secret.
				data = rawjson.Marshal(masked)
			}
			params = rawjson.Members(params).With(key, data).JSON()
		}
	}
	return rawjson.Parse(params)
}

func (a *audience) log(params gjson.Result) {
	level := params.Get("level").Str
	if a.LogLevel == "" || protocol.Severity(level) < protocol.Severity(a.LogLevel) {
		return
	}
	a.send("log", params, "level", "logger", "data")
	if a.shownLevel != "" {
		source := strings.TrimSpace(a.server + " " + params.Get("logger").Str)
		a.command.note(func(s *render.Stream) { s.Line(fmt.Sprintf("[%s] %s: %s", level, source, params.Get("data"))) })
	}
}
