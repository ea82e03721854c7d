package server

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// The JSON-RPC error codes that the server uses.
const (
	invalidRequest      = -32600
	methodNotFound      = -32601
	invalidParams       = -32602
	internalError       = -32603
	resourceNotFound    = -32002
	urlRequired         = -32042
	missingCapability   = -32021
	headerMismatch      = -32020
	unsupportedRevision = -32022
)

type object = map[string]any

// payload is JSON text in pieces. A large result repeats one piece, so that
// the server stays small beside a client whose memory is being measured.
type payload [][]byte

func encode(value any) payload {
	if ready, ok := value.(payload); ok {
		return ready
	}
	return payload{rawjson.Marshal(value)}
}

// verbatim is sent as it is, even if it is not JSON.
func verbatim(text string) payload { return payload{[]byte(text)} }

func (p payload) between(before, after string) payload {
	return slices.Concat(verbatim(before), p, verbatim(after))
}

// writeTo ignores errors: clients may hang up.
func (p payload) writeTo(w io.Writer) {
	for _, piece := range p {
		if _, err := w.Write(piece); err != nil {
			return
		}
	}
}

// failure is a JSON-RPC error. A handler returns it in place of a result.
type failure struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    any    `json:"data,omitempty"`
}

// message is anything that a client sends.
type message struct {
	id     string // as JSON; empty in a notification
	method string
	params gjson.Result
	reply  gjson.Result // the result or error of a response
}

func parseMessage(data []byte) (message, bool) {
	fields := rawjson.Parse(data).Map()
	valid := gjson.ValidBytes(data) && fields["jsonrpc"].Str == "2.0"
	reply := fields["result"]
	if !reply.Exists() {
		reply = fields["error"]
	}
	return message{fields["id"].Raw, fields["method"].Str, fields["params"], reply}, valid
}

func (m message) isRequest() bool { return m.id != "" && m.method != "" }

func (m message) meta(key string) gjson.Result {
	return m.params.Get("_meta." + gjson.Escape("io.modelcontextprotocol/"+key))
}

// isModern reports whether the message names its own revision.
func (m message) isModern() bool { return m.meta("protocolVersion").Exists() }

func (m message) String() string {
	if m.method == "" {
		return "response " + compact(m.reply)
	}
	if m.method == "tools/call" {
		return m.method + " " + m.params.Get("name").Str + " " + compact(m.params.Get("arguments"))
	}
	return m.method + " " + compact(m.params)
}

func compact(value gjson.Result) string {
	var out bytes.Buffer
	if json.Compact(&out, rawjson.Bytes(value)) != nil {
		return value.Raw
	}
	return out.String()
}

func response(id string, outcome any) payload {
	member := "result"
	if _, failed := outcome.(failure); failed {
		member = "error"
	}
	return encode(outcome).between(`{"jsonrpc":"2.0","id":`+id+`,"`+member+`":`, "}")
}

func notification(method string, params object) payload {
	return encode(object{"jsonrpc": "2.0", "method": method, "params": params})
}
