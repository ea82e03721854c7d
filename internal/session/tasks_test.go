package session

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
)

var (
	taskTool    = schema.NewTool(json.RawMessage(`{"name":"build","execution":{"taskSupport":"required"}}`))
	noArguments = json.RawMessage("{}")
)

const (
	working    = `"status":"working"`
	needsInput = `"status":"input_required",` + inputRequests
)

// newTaskServer returns a server whose calls start the task t1. Polls get the
// given states in turn, and then the last one again.
func newTaskServer(revision string, states ...string) *fakeServer {
	const task = `"taskId":"t1","pollInterval":1,`
	server := newFakeServer(revision, `{"tasks":{"requests":{"tools":{"call":{}}}},"extensions":`+ourExtensions+`}`)
	server.handlers["tools/call"] = returning(`{"task":{` + task + working + `}}`)
	if revision == protocol.Modern {
		server.handlers["tools/call"] = returning(`{"resultType":"task",` + task + working + `}`)
	}
	server.handlers["tasks/get"] = func(*fakeRequest) (string, error) {
		return `{` + task + states[min(server.count("tasks/get"), len(states))-1] + `}`, nil
	}
	server.handlers["tasks/update"] = returning("{}")
	server.handlers["tasks/cancel"] = returning("{}")
	return server
}

func TestCallWaitsForALegacyTask(t *testing.T) {
	t.Parallel()
	server := newTaskServer(protocol.Legacy, working, `"status":"completed"`)
	server.handlers["tasks/result"] = returning(`{"built":1}`)
	result, err := server.openStream(t).Call(t.Context(), taskTool, noArguments)
	wantEqual(t, "outcome", outcome{string(result), err}, outcome{result: `{"built":1}`})
	wantEqual(t, "asked for a task", rawjson.Get(server.requests("tools/call")[0].Params, "task.ttl").Exists(), true)
	wantEqual(t, "polls", server.count("tasks/get"), 2)
}

func TestModernTaskGetsEachAnswerOnce(t *testing.T) {
	t.Parallel()
	server := newTaskServer(protocol.Modern, needsInput, needsInput, `"status":"completed","result":{"built":1}`)
	result, err := server.openStream(t).Call(answeringAs(t.Context(), "ann"), taskTool, noArguments)
	wantEqual(t, "outcome", outcome{string(result), err}, outcome{result: `{"built":1}`})
	updates := server.requests("tasks/update")
	if len(updates) != 1 || rawjson.Get(updates[0].Params, "inputResponses").Raw != `{"q":{"from":"ann"}}` {
		t.Errorf("got the updates %v", updates)
	}
}

func TestTaskThatEndsBadlyFailsItsCall(t *testing.T) {
	t.Parallel()
	for state, want := range map[string]string{
		`"status":"failed","error":{"code":7,"message":"no disk"}`: "failed: no disk (JSON-RPC error 7)",
		`"status":"completed"`: "failed: it ended without a result (JSON-RPC error -32603)",
		`"status":"cancelled"`: "was cancelled",
	} {
		_, err := newTaskServer(protocol.Modern, state).openStream(t).Call(t.Context(), taskTool, noArguments)
		wantEqual(t, state, wantFault(t, err, fault.ServerError, want).Message, "the task of fake "+want)
	}
}

func TestInterruptionCancelsACallsTaskButNotAJob(t *testing.T) {
	t.Parallel()
	for isJob, wantCancels := range map[bool]int{false: 1, true: 0} {
		ctx, interrupt := context.WithCancel(t.Context())
		server := newTaskServer(protocol.Modern)
		server.handlers["tasks/get"] = func(r *fakeRequest) (string, error) {
			interrupt()
			return neverAnswer(r)
		}
		s := server.openStream(t)
		var err error
		if isJob {
			err = s.Await(ctx, startJob(t, s))
		} else {
			_, err = s.Call(ctx, taskTool, noArguments)
		}
		wantFault(t, err, fault.Interrupted, "interrupted")
		must(t, s.Ping(t.Context())) // The server has taken all that was sent before.
		wantEqual(t, "cancellations", server.count("tasks/cancel"), wantCancels)
	}
}

func startJob(t *testing.T, s *Session) *Task {
	t.Helper()
	task, err := s.Start(t.Context(), taskTool, noArguments)
	must(t, err)
	return task
}

func TestTaskIsLostWithItsSession(t *testing.T) {
	t.Parallel()
	server := newTaskServer(protocol.Legacy, working)
	s := server.openHTTP(t)
	task := startJob(t, s)
	server.forgetSession()
	must(t, s.Refresh(t.Context(), task))
	wantEqual(t, "status", task.Status, Lost)
	wantEqual(t, "handshakes", server.count("initialize"), 1)
}

func TestRefusedQuestionSaysWhatBecameOfTheTask(t *testing.T) {
	t.Parallel()
	refusing := WithCaller(t.Context(), Caller{Ask: func(context.Context, Question) (json.RawMessage, error) {
		return nil, &jsonrpc.Error{Code: -1, Message: "no"}
	}})
	s := newTaskServer(protocol.Modern, needsInput).openStream(t)
	_, err := s.Call(refusing, taskTool, noArguments)
	wantFault(t, err, fault.InputRequired, "fake cannot go on: no; the call may have partly run")
	err = s.Await(refusing, startJob(t, s))
	wantFault(t, err, fault.InputRequired, "fake cannot go on: no; the job waits for the answer")
}

func TestJobKeepsALegacyQuestionForTheNextWait(t *testing.T) {
	t.Parallel()
	server := newTaskServer(protocol.Legacy, `"status":"input_required"`)
	answered := make(chan struct{})
	var answer string
	server.handlers["tasks/result"] = func(r *fakeRequest) (string, error) {
		if server.count("tasks/result") == 1 { // A server sends each question once.
			answer = string(r.ask(Elicitation, aboutTask).Result)
			close(answered)
		}
		<-answered
		return answer, nil
	}
	s := server.openStream(t)
	task := startJob(t, s)
	wantFault(t, s.Await(t.Context(), task), fault.InputRequired, "nobody to answer")
	wantEqual(t, "pending questions", len(task.Pending), 1)
	must(t, s.Await(answeringAs(t.Context(), "ann"), task))
	wantEqual(t, "who answered", rawjson.Get(task.Result, "from").Str, "ann")
	wantEqual(t, "the answer's task", RelatedTask(task.Result), "t1")
}
