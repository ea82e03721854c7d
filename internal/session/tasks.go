package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/wire"
)

const (
	tasksExtension = protocol.MetaPrefix + "tasks"
	ourExtensions  = `{"` + tasksExtension + `":{}}`
	// taskTTL is how long we ask a legacy server to keep a task.
	taskTTL = 24 * time.Hour
	// TaskNotification is the method under which a Listener is told of a task's changes.
	TaskNotification = "notifications/tasks"
)

// The statuses of a task. Lost is ours, for one that its server no longer knows.
const (
	taskNeedsInput = "input_required"
	taskCompleted  = "completed"
	taskFailed     = "failed"
	taskCancelled  = "cancelled"
	Lost           = "lost"
)

// Task is a call that the server runs by itself. Jobs store it as JSON.
type Task struct {
	ID      string `json:"id"`
	Status  string `json:"status"`
	Message string `json:"message,omitempty"`
	// Token is the progress token of the call that started it.
	Token string `json:"progressToken,omitempty"`
	// Pending are legacy questions that the server still waits on. It sends each once.
	Pending []Question `json:"pending,omitempty"`
	// Result or Refusal is the outcome, once it has been fetched.
	Result  json.RawMessage `json:"result,omitempty"`
	Refusal *jsonrpc.Error  `json:"error,omitempty"`
	// IsJob is set for a task that goes on when its caller stops waiting.
	IsJob bool `json:"-"`

	pollInterval time.Duration
	// inputRequests are the open questions of a modern task.
	inputRequests gjson.Result
}

// hasEnded reports whether the status is final. The outcome may not be fetched yet.
func (t *Task) hasEnded() bool {
	return t.Status == taskCompleted || t.Status == taskFailed || t.Status == taskCancelled || t.Status == Lost
}

// IsSettled reports whether the task has ended, and there is no outcome left to fetch.
func (t *Task) IsSettled() bool {
	return t.Result != nil || t.Refusal != nil || t.Status == taskCancelled || t.Status == Lost
}

func (t *Task) update(state gjson.Result) {
	fields := state.Map()
	t.Status = fields["status"].Str
	t.Message = fields["statusMessage"].Str
	t.inputRequests = fields["inputRequests"]
	milliseconds := cmp.Or(fields["pollIntervalMs"].Int(), fields["pollInterval"].Int(), 500)
	t.pollInterval = time.Duration(min(max(milliseconds, 10), 60_000)) * time.Millisecond
	t.Result = rawjson.Bytes(fields["result"])
	if fields["error"].Type != gjson.Null {
		t.Refusal = wire.DecodeError(fields["error"])
	}
}

func (t *Task) params() rawjson.Object { return rawjson.Object{}.With("taskId", t.ID) }

// Outcome returns the result of a settled task, or a fault that calls the task name.
func (t *Task) Outcome(name string) (json.RawMessage, error) {
	failure := fault.New(fault.ServerError, "%s ", name).Detail("%s", t.Message).Because(errTaskEnded)
	switch {
	case t.Status == Lost:
		failure.Message += "is lost: " + t.Message
		failure.Detail("").Suggest(checkFirstAdvice)
	case t.Status == taskCancelled:
		failure.Message += "was cancelled"
	case t.Refusal != nil:
		failure.Message += fmt.Sprintf("failed: %s (JSON-RPC error %d)", t.Refusal.Message, t.Refusal.Code)
	default:
		return t.Result, nil
	}
	return nil, failure
}

// errTaskEnded marks a failure that leaves no doubt about whether the call ran.
var errTaskEnded = errors.New("the task is over")

// taskOf returns the task that a result stands for. A plain result is a
// completed one without an id.
func (s *Session) taskOf(result json.RawMessage, token string) *Task {
	state := rawjson.Parse(result)
	if !s.Handshake().IsModern() {
		state = state.Get("task")
	} else if state.Get("resultType").Str != "task" {
		state = gjson.Result{}
	}
	task := &Task{ID: state.Get("taskId").Str, Status: taskCompleted, Token: token, Result: result}
	if task.ID != "" {
		task.update(state)
	}
	s.mask(task)
	return task
}

// SupportsTasks reports whether the server may run a tool as a task.
func (s *Session) SupportsTasks(tool schema.Tool) bool {
	handshake := s.Handshake()
	if handshake.IsModern() {
		return handshake.Capability("extensions." + gjson.Escape(tasksExtension)).Exists()
	}
	support := tool.Get("execution.taskSupport").Str
	toolAllows := support == "optional" || support == "required"
	return toolAllows && handshake.Capability("tasks.requests.tools.call").Exists()
}

// mustAskForTask reports whether a call's params must ask for a task. A modern
// server decides that by itself.
func (s *Session) mustAskForTask(tool schema.Tool, asJob bool) bool {
	if s.Handshake().IsModern() {
		return false
	}
	needsTask := asJob || tool.Get("execution.taskSupport").Str == "required"
	return needsTask && s.SupportsTasks(tool)
}

// Start calls a tool as a task, and does not wait for it.
func (s *Session) Start(ctx context.Context, tool schema.Tool, arguments json.RawMessage) (started *Task, err error) {
	err = s.invoke(ctx, tool, arguments, true, func(_ *activeCall, task *Task) error {
		started = task
		return nil
	})
	return started, err
}

// Refresh asks how a task is doing, and fetches the outcome of one that has ended.
func (s *Session) Refresh(ctx context.Context, task *Task) error {
	if task.IsSettled() {
		return nil
	}
	state, err := s.quickRequest(ctx, "tasks/get", task.params())
	switch {
	case wire.HasCode(err, jsonrpc.CodeInvalidParams), s.hasLostSession(ctx, err):
		task.Status = Lost
		task.Message = s.server.Name + " no longer knows it"
		return nil
	case err != nil:
		return err
	}
	task.update(rawjson.Parse(state))
	s.mask(task)
	if !task.hasEnded() || task.IsSettled() {
		return nil
	}
	if s.Handshake().IsModern() {
		task.Refusal = &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "it ended without a result"}
		return nil
	}
	return s.fetchOutcome(ctx, task)
}

// hasLostSession reports whether a request about a task failed because its HTTP session is gone.
func (s *Session) hasLostSession(ctx context.Context, err error) bool {
	conn := s.current.Load()
	if err == nil || !conn.isStreamable() || conn.SessionID == "" {
		return false
	}
	saysSo := func(err error) bool {
		return wire.HasStatus(err, http.StatusBadRequest, http.StatusNotFound) || isAboutSession(err)
	}
	return saysSo(err) && saysSo(s.ping(ctx, conn))
}

// isOutage reports whether a request got a status from a busy server or a proxy, in place of its answer.
func isOutage(err error) bool {
	if statusOf(err) == 0 || isUnknownMethod(err) {
		return false
	}
	return wire.IsTemporary(err) || isServerFailure(err) || wire.HasStatus(err, http.StatusNotFound)
}

// fetchOutcome blocks until a legacy task has ended. The server sends the
// task's questions meanwhile.
func (s *Session) fetchOutcome(ctx context.Context, task *Task) error {
	result, err := s.request(ctx, "tasks/result", task.params())
	refusal, refused := errors.AsType[*jsonrpc.Error](err)
	switch {
	case wire.IsTemporary(err), isOutage(err) && !refused:
		return err
	case refused && task.hasEnded():
		task.Refusal = refusal
	case refused: // The next poll tells whether it failed or was cancelled.
	case err != nil:
		return err
	case task.hasEnded():
		task.Result = result
	default:
		task.Status = taskCompleted
		task.Message = ""
		task.Result = result
	}
	s.mask(task)
	return nil
}

// Cancel asks the server to stop a task.
func (s *Session) Cancel(ctx context.Context, task *Task) error {
	_, err := s.quickRequest(ctx, "tasks/cancel", task.params())
	return err
}

// cancelAbandoned cancels a task whose caller has gone. It gives up after a second.
func (s *Session) cancelAbandoned(ctx context.Context, task *Task) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = s.Cancel(ctx, task)
}

func isAboutTask(notification *jsonrpc.Request) bool {
	return strings.HasPrefix(notification.Method, TaskNotification)
}
