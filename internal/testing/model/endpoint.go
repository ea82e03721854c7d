// Package model is an OpenAI-compatible endpoint that follows a script.
package model

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"mcp-cli/internal/rawjson"
)

// Endpoint gives each request the next reply of its script. A reply has one
// step a line:
//
//	status CODE [HEADER VALUE]
//	say TEXT             a chunk of text
//	call NAME ARGUMENTS  a tool call in three chunks, as OpenAI and LM Studio send it
//	delta JSON           a chunk with this delta
//	piece JSON           a chunk with this entry of tool_calls
//	finish REASON        the last chunks, which are otherwise added after the steps above
//	cut                  drop the connection
//	hang                 wait until the client leaves
//
// Any other line is sent as it is, with an empty one after it. A request for the
// list of models gets models, and is not recorded.
type Endpoint struct {
	mu       sync.Mutex
	replies  []string
	requests []string
}

// models are the names that the endpoint lists.
var models = []string{"qwen3:8b", "llama3.2:latest", "groq/borrowed"}

// Script sets the replies, and forgets the requests so far.
func (e *Endpoint) Script(replies ...string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.replies, e.requests = replies, nil
}

// Requests returns each body, with "authorization" added.
func (e *Endpoint) Requests() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.requests
}

// next records a request, and returns the steps of its reply.
func (e *Endpoint) next(r *http.Request) string {
	body, _ := io.ReadAll(r.Body)
	e.mu.Lock()
	defer e.mu.Unlock()
	recorded := rawjson.Members(body).With("authorization", r.Header.Get("Authorization"))
	e.requests = append(e.requests, string(recorded.JSON()))
	if reason := whyInvalid(r, body); reason != "" {
		return "status 400\n" + reason
	}
	if len(e.requests) > len(e.replies) {
		return "status 400\nthe script has ended"
	}
	return e.replies[len(e.requests)-1]
}

func (e *Endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet && r.URL.Path == "/v1/models" {
		fmt.Fprintf(w, `{"object":"list","data":[{"id":"%s"}]}`, strings.Join(models, `"},{"id":"`))
		return
	}
	finish := ""
	calls := 0
	chunk := func(delta, finish string) {
		choice := fmt.Sprintf(`{"index":0,"delta":%s,"finish_reason":%s}`, delta, finish)
		fmt.Fprintf(w, `data: {"object":"chat.completion.chunk","choices":[%s]}`+"\n\n", choice)
	}
	piece := func(format string, args ...any) {
		chunk(`{"content":null,"tool_calls":[`+fmt.Sprintf(format, args...)+`]}`, "null")
		finish = "tool_calls"
	}
	lines := bufio.NewScanner(strings.NewReader(e.next(r)))
	for lines.Scan() {
		step, rest, _ := strings.Cut(lines.Text(), " ")
		switch step {
		case "status":
			var code int
			_, _ = fmt.Sscan(rest, &code)
			if words := strings.SplitN(rest, " ", 3); len(words) == 3 {
				w.Header().Set(words[1], words[2])
			}
			w.WriteHeader(code)
		case "say":
			chunk(fmt.Sprintf(`{"role":"assistant","content":%s}`, rawjson.Marshal(rest)), "null")
			finish = "stop"
		case "call":
			name, arguments, _ := strings.Cut(rest, " ")
			piece(`{"index":%d,"id":"call_%[1]d","type":"function","function":{"name":%s,"arguments":""}}`,
				calls, rawjson.Marshal(name))
			runes := []rune(arguments)
			for _, half := range [][]rune{runes[:len(runes)/2], runes[len(runes)/2:]} {
				piece(`{"index":%d,"function":{"arguments":%s}}`, calls, rawjson.Marshal(string(half)))
			}
			calls++
		case "delta":
			chunk(rest, "null")
			finish = "stop"
		case "piece":
			piece("%s", rest)
		case "finish":
			finish = rest
		case "cut":
			panic(http.ErrAbortHandler)
		case "hang":
			<-r.Context().Done()
		default:
			fmt.Fprint(w, lines.Text(), "\n\n")
		}
		_ = http.NewResponseController(w).Flush()
	}
	if finish != "" {
		chunk("{}", `"`+finish+`"`)
		fmt.Fprint(w, `data: {"choices":[],"usage":{"total_tokens":1}}`, "\n\ndata: [DONE]\n\n")
	}
}
