package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"mcp-cli/internal/ask"
	"mcp-cli/internal/cli/suggest"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/config"
	"mcp-cli/internal/events"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/render"
	"mcp-cli/internal/result"
	"mcp-cli/internal/session"
)

// listener is a command's side of its calls to one server. It shows progress and logs, sends them on as events,
// and answers the server's questions.
type listener struct {
	session.Listener
	call    suggest.Call
	console *term.Console
	server  string
	redact  func(string) string
	sinks   *events.Sinks
	// showsLog and showsProgress say what is printed. Events may ask the server for more than that.
	showsLog, showsProgress bool
	// jobID replaces the server's id for a task. onJobChange, if set, is told of its changes in place of progress.
	jobID       string
	onJobChange func()
	// model answers sampling requests in a chat. If it is nil, the one that the settings name does.
	model ask.Model
}

// newListener opens the destinations of events, before anything is sent. The caller closes the listener.
func newListener(
	call suggest.Call, console *term.Console, entry *config.Server, redact func(string) string,
) (*listener, error) {
	level := cmp.Or(call.Listen.LogLevel, entry.LogLevel)
	l := &listener{
		call: call, console: console, server: entry.Name, redact: redact,
		showsLog: level != "", showsProgress: call.Listen.Progress || console.ShowsStatus(),
	}
	l.Listener = session.Listener{Notify: l.onNotification, LogLevel: level, WantsProgress: l.showsProgress}
	destinations := slices.Concat(entry.Events, call.Listen.Events)
	if len(destinations) == 0 || call.DryRun {
		return l, nil
	}
	l.WantsProgress, l.WantsChanges = true, true
	l.LogLevel = cmp.Or(level, "info")
	var err error
	l.sinks, err = events.Open(destinations, console.Notes(), console.Warn)
	return l, err
}

func (l *listener) close() { l.sinks.Close() }

// attach returns the context for one call, in which the server's reports and questions reach the listener.
// Call done before printing the outcome.
func (l *listener) attach(ctx context.Context) (_ context.Context, done func()) {
	cmd := l.call.Command
	asker := &ask.Asker{
		Server: l.server, Answers: cmd.Listen.Answers, AcceptDefaults: cmd.Listen.AcceptDefaults,
		Terminal: l.console.Person(), Consent: cmd.Listen.Yes,
		SuggestCommand: l.call.WithAnswers, ForJob: l.jobID != "",
		Model: func() (ask.Model, error) { return samplingModel(cmd, l.console) },
	}
	if l.model != nil {
		asker.Model = func() (ask.Model, error) { return l.model, nil }
	}
	if cmd.Agent { // A terminal may be the agent's own, and a model is no configured server.
		asker.Terminal, asker.Model = nil, func() (ask.Model, error) { return nil, nil }
	}
	caller := session.Caller{
		Listener: &l.Listener, Ask: asker.Ask,
		ExpectsQuestions: len(cmd.Listen.Answers) > 0 || cmd.Listen.AcceptDefaults,
	}
	if asker.ForJob {
		caller.Delivered = asker.MarkDelivered
	}
	return session.WithCaller(ctx, caller), func() {
		l.console.ClearStatus()
		// With many calls, or one that goes on, an answer may be for another question.
		isOnlyCall := !cmd.Call.Each && !cmd.Call.Background && cmd.Verb.Name != "chat"
		if unused := asker.Unused(); len(unused) > 0 && isOnlyCall {
			l.console.Warn("no question took --answer " + strings.Join(unused, ", "))
		}
	}
}

func (l *listener) onNotification(notification *jsonrpc.Request) {
	params := l.masked(notification.Params, "message", "data")
	switch notification.Method {
	case "notifications/progress":
		l.sendEvent("progress", params, "progress", "total", "message")
		l.showProgress(params.Get("progress").Num, params.Get("total").Num, params.Get("message").Str)
	case "notifications/message":
		l.onLog(params)
	case "notifications/resources/updated":
		l.sendEvent("resource_updated", params, "uri")
	case session.RefusalNotification:
		l.console.Warn(l.server + " asked a question while several calls were running, so it was refused; " +
			"if it was for this call, make the call alone")
	case session.UnansweredNotification:
		l.console.Warn(session.UnansweredWarning(l.server, notification))
	case session.TaskNotification:
		l.onTask(params)
	default:
		if kind, isChange := hub.ChangedList(notification); isChange {
			l.sinks.Send("list_changed", l.server, rawjson.Object{}.With("list", kind.String()))
		}
	}
}

// masked hides the secrets that a server repeats under those keys.
func (l *listener) masked(params json.RawMessage, keys ...string) gjson.Result {
	members := rawjson.Members(params)
	for i, member := range members {
		if slices.Contains(keys, member.Key) {
			members[i].Value = result.MaskJSON(member.Value, l.redact)
		}
	}
	return rawjson.Parse(members.JSON())
}

func (l *listener) onLog(params gjson.Result) {
	level := params.Get("level").Str
	if l.LogLevel == "" || protocol.Severity(level) < protocol.Severity(l.LogLevel) {
		return
	}
	l.sendEvent("log", params, "level", "logger", "data")
	if l.showsLog {
		source := strings.TrimSpace(l.server + " " + params.Get("logger").Str)
		l.console.Notef("[%s] %s: %s", level, source, params.Get("data"))
	}
}

func (l *listener) onTask(params gjson.Result) {
	status, message := params.Get("status").Str, params.Get("statusMessage").Str
	l.jobChanged(cmp.Or(l.jobID, params.Get("taskId").Str), status, message)
	if l.onJobChange == nil {
		l.showProgress(0, 0, cmp.Or(message, status))
		return
	}
	l.console.ClearStatus()
	l.onJobChange()
}

// sendEvent sends an event with those of the keys that params has.
func (l *listener) sendEvent(kind string, params gjson.Result, keys ...string) {
	var fields rawjson.Object
	for _, key := range keys {
		if value := params.Get(key); value.Exists() {
			fields = fields.With(key, rawjson.Bytes(value))
		}
	}
	l.sinks.Send(kind, l.server, fields)
}

func (l *listener) jobChanged(id, status, message string) {
	fields := rawjson.Object{}.With("id", id).With("status", status)
	if message != "" {
		fields = fields.With("message", message)
	}
	l.sinks.Send("job", l.server, fields)
}

func (l *listener) showProgress(done, total float64, message string) {
	if l.showsProgress {
		l.console.Note(func(s *render.Stream) { s.Progress(l.server, done, total, message) })
	}
}
