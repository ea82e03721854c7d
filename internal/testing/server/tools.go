package server

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

type tool struct {
	name, description string
	properties        string // the members of the schema's "properties"
	run               func(*request) any
}

var tools = []tool{
	{
		"echo", "Returns its message. Nothing is added.",
		`"message":{"type":"string"}`,
		func(r *request) any { return text(r.arg("message").Str) },
	},
	{"args", "Returns its own name and its arguments as JSON.", `"value":{}`, showArguments},
	{
		"reply", "Answers with the result, the JSON-RPC error or the unchecked text that it is given.",
		`"result":{},"error":{},"verbatim":{"type":"string"}`,
		reply,
	},
	{"fail", "Returns a result with isError.", "", fail},
	{"sleep", "Waits, unless it is cancelled.", `"seconds":{"type":"number"}`, sleep},
	{
		"counter", "Counts its calls in this process.", "",
		func(r *request) any { return text(fmt.Sprint(r.counter.Add(1))) },
	},
	{"pid", "Returns the id of the process.", "", func(*request) any { return text(fmt.Sprint(os.Getpid())) }},
	{"cwd", "Returns the working folder.", "", func(*request) any { return text(must(os.Getwd())) }},
	{"env", "Returns a variable, or the word unset.", `"name":{"type":"string"}`, variable},
	{
		"argv", "Returns the arguments of the process, one a line.", "",
		func(*request) any { return text(strings.Join(os.Args[1:], "\n")) },
	},
	{"big", "Returns that many bytes of text, in lines of 100.", `"bytes":{"type":"integer"}`, big},
	{"deep", "Returns structured content nested that deep.", `"levels":{"type":"integer"}`, deep},
	{"image", "Returns a caption and the eight bytes that start a PNG.", "", image},
	{"die", "Prints its message on stderr and exits.", `"message":{"type":"string"}`, die},
	{"add_tool", "Adds a tool, and says that the list changed.", `"name":{"type":"string"}`, addTool},
}

func (t tool) definition() json.RawMessage {
	return fmt.Appendf(nil, `{"name":%q,"description":%q,"inputSchema":{"type":"object","properties":{%s}}}`,
		t.name, t.description, t.properties)
}

// callTool runs the built-in tool of that name. Any other listed tool is args.
func callTool(r *request) any {
	name := r.params.Get("name").Str
	isNamed := func(definition json.RawMessage) bool { return nameOf(definition) == name }
	if !slices.ContainsFunc(r.definitions(), isNamed) {
		return failure{Code: invalidParams, Message: "Unknown tool: " + name}
	}
	if r.full && taskSupport[name] != "" {
		return callJob(r, taskSupport[name])
	}
	if r.params.Get("task").Exists() {
		return failure{Code: methodNotFound, Message: name + " cannot run as a task"}
	}
	if r.faults[logBurst] {
		r.sendLogBurst()
	}
	return r.runTool(name)
}

func (s *server) builtIns() []tool {
	if s.faults[traced] {
		return slices.Concat(tools, []tool{traceTool})
	}
	if s.full {
		return slices.Concat(tools, fullTools)
	}
	return tools
}

func (r *request) runTool(name string) any {
	for _, builtIn := range r.builtIns() {
		if builtIn.name == name {
			return builtIn.run(r)
		}
	}
	return showArguments(r)
}

func (r *request) arg(name string) gjson.Result { return r.params.Get("arguments." + name) }

func text(s string) object { return object{"content": []any{object{"type": "text", "text": s}}} }

func showArguments(r *request) any {
	return text(r.params.Get("name").Str + " " + compact(r.params.Get("arguments")))
}

func reply(r *request) any {
	if given := r.arg("error"); given.Exists() {
		return failure{int(given.Get("code").Int()), given.Get("message").Str, given.Get("data").Value()}
	}
	return verbatim(compact(r.arg("result")) + r.arg("verbatim").Str)
}

func fail(*request) any {
	result := text("the disk is full")
	result["isError"] = true
	return result
}

func sleep(r *request) any {
	select {
	case <-time.After(time.Duration(r.arg("seconds").Float() * float64(time.Second))):
	case <-r.ctx.Done():
	}
	return text("slept")
}

func variable(r *request) any {
	if value, found := os.LookupEnv(r.arg("name").Str); found {
		return text(value)
	}
	return text("unset")
}

var bigLine = strings.Repeat("0123456789", 10)[:99] + "\n"

func big(r *request) any {
	const linesInPiece = 10_000
	line := []byte(strings.Replace(bigLine, "\n", `\n`, 1))
	lines := int(r.arg("bytes").Int()) / len(bigLine)
	body := slices.Repeat(payload{bytes.Repeat(line, linesInPiece)}, lines/linesInPiece)
	return append(body, bytes.Repeat(line, lines%linesInPiece)).between(`{"content":[{"type":"text","text":"`, `"}]}`)
}

func deep(r *request) any {
	levels := int(r.arg("levels").Int())
	nested := strings.Repeat("[", levels) + strings.Repeat("]", levels)
	return verbatim(nested).between(`{"content":[],"structuredContent":{"deep":`, "}}")
}

func image(*request) any {
	return object{"content": []any{
		object{"type": "text", "text": "a chart"},
		object{"type": "image", "mimeType": "image/png", "data": []byte("\x89PNG\r\n\x1a\n")},
	}}
}

func die(r *request) any {
	log.Fatal(r.arg("message").Str)
	return nil
}

func addTool(r *request) any {
	r.mu.Lock()
	r.added = append(r.added, r.arg("name").Str)
	r.mu.Unlock()
	r.listChanged("tools")
	return text("added")
}
