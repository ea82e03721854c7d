package server

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

const tasksExtension = "io.modelcontextprotocol/tasks"

// taskSupport names the tools that run another, their argument "tool", as a
// task. In the modern era the server decides, and always makes one.
var taskSupport = map[string]string{"job": "optional", "job_required": "required", "job_unasked": "forbidden"}

func jobDefinitions(modern bool) (all []json.RawMessage) {
	const input = `{"type":"object","properties":{"tool":{"type":"string"},"message":{"type":"string"},"error":{},` +
		untilProperty + `}}`
	for _, name := range slices.Sorted(maps.Keys(taskSupport)) {
		definition := rawjson.Object{}.With("name", name).With("description", "Runs another tool as a task.").
			With("inputSchema", json.RawMessage(input))
		if !modern {
			definition = definition.With("execution", object{"taskSupport": taskSupport[name]})
		}
		all = append(all, definition.JSON())
	}
	return all
}

type task struct {
	id, created string
	call        *request
	done        chan struct{}
	asking      chan struct{} // has a value while a question waits for a tasks/result to carry it
	answers     chan gjson.Result

	mu       sync.Mutex
	status   string
	outcome  any
	key      string
	question question
}

func callJob(r *request, support string) any {
	wanted := r.params.Get("task").Exists()
	switch {
	case r.isModern() && !r.clientOffers("extensions."+gjson.Escape(tasksExtension)):
		data := object{"requiredCapabilities": object{"extensions": object{tasksExtension: object{}}}}
		return failure{missingCapability, "Missing required client capability", data}
	case r.isModern():
		created := startTask(r).state(true)
		created["resultType"] = "task"
		return created
	case !wanted && support == "required":
		return failure{Code: methodNotFound, Message: "This tool runs only as a task"}
	case !wanted && support == "optional":
		return r.runTool(r.arg("tool").Str)
	}
	return object{"task": startTask(r).state(false)}
}

func startTask(r *request) *task {
	call := *r
	t := &task{
		id:      "task-" + rand.Text(),
		created: time.Now().UTC().Format(time.RFC3339),
		call:    &call,
		status:  "working",
		done:    make(chan struct{}),
		asking:  make(chan struct{}, 1),
		answers: make(chan gjson.Result, 1),
	}
	call.task = t
	call.send = r.from.push
	if r.isModern() {
		call.send = func(payload) {} // The extension has no progress or logs.
	}
	call.ctx, call.cancel = context.WithCancel(context.Background())
	r.tasks.Store(t.id, t)
	r.record("task %s started", t.id)
	go func() {
		outcome := call.runTool(call.arg("tool").Str)
		_, failed := outcome.(failure)
		result, _ := outcome.(object)
		isLegacyFailure := result["isError"] == true && !call.isModern() // In the modern era such a task completes.
		if failed || isLegacyFailure {
			t.finish("failed", outcome)
		} else {
			t.finish("completed", outcome)
		}
	}()
	return t
}

// finish reports whether the task was still running.
func (t *task) finish(status string, outcome any) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.outcome != nil {
		return false
	}
	t.status, t.outcome = status, outcome
	t.call.cancel()
	t.call.record("task %s %s", t.id, status)
	close(t.done)
	return true
}

func (t *task) state(modern bool) object {
	t.mu.Lock()
	defer t.mu.Unlock()
	state := object{
		"taskId":        t.id,
		"status":        t.status,
		"statusMessage": "It is " + t.status + ".",
		"createdAt":     t.created,
		"lastUpdatedAt": t.created,
	}
	if !modern {
		state["ttl"] = nil
		state["pollInterval"] = 10
		return state
	}
	state["ttlMs"] = nil
	state["pollIntervalMs"] = 10
	return state
}

func (t *task) ask(key string, q question) gjson.Result {
	t.transition("working", "input_required", key, q)
	t.call.record("task %s asks", t.id)
	if !t.call.isModern() {
		t.asking <- struct{}{}
	}
	select {
	case answer := <-t.answers:
		return answer
	case <-t.done:
		return gjson.Result{}
	}
}

// transition sets the status and the open question, and reports whether the status was from.
func (t *task) transition(from, to, key string, q question) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.status != from {
		return false
	}
	t.status, t.key, t.question = to, key, q
	return true
}

func (t *task) openQuestion() (string, question) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.key, t.question
}

func (t *task) answer(answer gjson.Result) {
	if t.transition("input_required", "working", "", question{}) {
		t.answers <- answer
	}
}

// onTask finds the task. In the legacy era only its own session can.
func onTask(handle func(*request, *task) any) func(*request) any {
	return func(r *request) any {
		found, known := r.tasks.Load(r.params.Get("taskId").Str)
		if !known || !r.isModern() && found.(*task).call.from != r.from {
			return failure{Code: invalidParams, Message: "Task not found"}
		}
		return handle(r, found.(*task))
	}
}

func getTask(r *request, t *task) any {
	state := t.state(r.isModern())
	if !r.isModern() {
		return state
	}
	key, q := t.openQuestion()
	switch state["status"] {
	case "input_required":
		state["inputRequests"] = object{key: q}
	case "completed":
		state["result"] = json.RawMessage(slices.Concat(encode(t.outcome)...))
	case "failed":
		state["error"] = t.outcome
	}
	return state
}

// taskResult carries the task's questions until it ends. Like the reference
// SDKs it sends each once, and takes the answer at any later time.
func taskResult(r *request, t *task) any {
	for {
		select {
		case <-t.done:
			return t.outcome
		case <-r.ctx.Done():
			return object{}
		case <-t.asking:
			_, q := t.openQuestion()
			meta := object{"io.modelcontextprotocol/related-task": object{"taskId": t.id}}
			q.Params = rawjson.Members(q.Params).With("_meta", meta).JSON()
			answer := r.sendQuestion(q)
			go func() { t.answer(<-answer) }()
		}
	}
}

func updateTask(r *request, t *task) any {
	key, _ := t.openQuestion()
	if answer := r.params.Get("inputResponses." + key); answer.Exists() {
		t.answer(answer)
	}
	return object{}
}

func cancelTask(r *request, t *task) any {
	running := t.finish("cancelled", failure{Code: internalError, Message: "Task was cancelled"})
	switch {
	case r.isModern():
		return object{}
	case !running:
		reason := fmt.Sprintf("Cannot cancel task: already in terminal status '%s'", t.state(false)["status"])
		return failure{Code: invalidParams, Message: reason}
	}
	return t.state(false)
}

func forgetTasks(r *request) any {
	r.tasks.Clear()
	return text("forgotten")
}
