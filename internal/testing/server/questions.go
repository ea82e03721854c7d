package server

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// question is a request to the client.
type question struct {
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
}

func form(message, schema string) question {
	params := fmt.Appendf(nil, `{"message":%q,"requestedSchema":{"type":"object",%s}}`, message, schema)
	return question{"elicitation/create", params}
}

const urlElicitationParams = `{"mode":"url","elicitationId":"e1","url":"http://127.0.0.1:1/connect",` +
	`"message":"Link your account."}`

var (
	nameForm = form("Who are you?", `"properties":{"name":{"type":"string","description":"Your name"},`+
		`"age":{"type":"integer","minimum":0,"default":30}},"required":["name"]`)
	colourForm = form("Which colour?",
		`"properties":{"colour":{"type":"string","enum":["red","green"],"default":"green"},`+
			`"bold":{"type":"boolean"}},"required":["colour"]`)
	confirmation   = form("Delete everything?", `"properties":{}`)
	urlElicitation = question{"elicitation/create", json.RawMessage(urlElicitationParams)}
	sampling       = question{"sampling/createMessage", json.RawMessage(
		`{"messages":[{"role":"user","content":{"type":"text","text":"What is the capital of France?"}}],` +
			`"systemPrompt":"Be brief.","maxTokens":10}`)}
	rootsList = question{"roots/list", json.RawMessage(`{}`)}
)

// clientOffers reports whether the client has declared the capability at a gjson path.
func (r *request) clientOffers(path string) bool {
	declared, _ := r.from.capabilities.Load().(string)
	if r.isModern() {
		declared = r.meta("clientCapabilities").Raw
	}
	return gjson.Get(declared, path).Exists()
}

func (q question) capability() string {
	capability, _, _ := strings.Cut(q.Method, "/")
	if rawjson.Get(q.Params, "mode").Str == "url" {
		return capability + ".url"
	}
	return capability
}

// askAll asks each question in turn, and makes a result of the answers, one
// a line. In the modern era it runs again each round, with the earlier answers
// in requestState.
func (r *request) askAll(result func(string) any, questions ...question) any {
	var answers []string
	if state := r.params.Get("requestState").Str; state != "" {
		answers = strings.Split(state, "\n")[1:]
	}
	for i := len(answers); i < len(questions); i++ {
		q := questions[i]
		key := fmt.Sprint("q", i)
		answer := r.params.Get("inputResponses." + key)
		switch {
		case !r.clientOffers(q.capability()):
			return result("the client lacks " + q.capability())
		case r.task != nil:
			answer = r.task.ask(key, q)
		case !r.isModern():
			answer = r.ask(q)
		case !answer.Exists() || !r.params.Get("requestState").Exists():
			state := strings.Join(append([]string{"answers"}, answers...), "\n")
			return object{"resultType": "input_required", "inputRequests": object{key: q}, "requestState": state}
		}
		r.record("answered %s", compact(answer))
		answers = append(answers, compact(answer))
	}
	return result(strings.Join(answers, "\n"))
}

// ask sends a request of the server's own. The answer is empty if r is cancelled.
func (r *request) ask(q question) gjson.Result {
	select {
	case given := <-r.sendQuestion(q):
		return given
	case <-r.ctx.Done():
		return gjson.Result{}
	}
}

func (r *request) sendQuestion(q question) <-chan gjson.Result {
	id := fmt.Sprint(r.serial.Add(1))
	answer := make(chan gjson.Result, 1)
	r.questions.Store(id, answer)
	send := r.send
	if r.faults[askOnStandalone] {
		eventually(func() bool { return r.from.standalone.Load() != nil })
		send = r.from.push
	}
	send(encode(object{"jsonrpc": "2.0", "id": json.RawMessage(id), "method": q.Method, "params": q.Params}))
	return answer
}
