package wire

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
)

// serversAnswer names a message in errors.
const serversAnswer = "the server's answer"

// Decode returns the messages in a line, sharing its memory. The SDK's
// decoder would copy them, and stops at 1,000 levels.
func Decode(line []byte) []jsonrpc.Message { return withoutNamelessErrors(decodeLine(line)) }

// withoutNamelessErrors drops the errors that have no id.
func withoutNamelessErrors(messages []jsonrpc.Message) []jsonrpc.Message {
	return slices.DeleteFunc(messages, func(message jsonrpc.Message) bool {
		response, isResponse := message.(*jsonrpc.Response)
		return isResponse && !response.ID.IsValid()
	})
}

// takeFirst removes the first message of a queue, and returns it.
func takeFirst(queue *[]jsonrpc.Message) jsonrpc.Message {
	message := (*queue)[0]
	(*queue)[0] = nil // A large message must not stay reachable from there.
	*queue = (*queue)[1:]
	return message
}

func trimMessage(data []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\uFEFF")))
}

// decodeLine is Decode, but also returns errors without an id.
func decodeLine(line []byte) []jsonrpc.Message {
	line = trimMessage(line)
	if !bytes.HasPrefix(line, []byte("{")) && !bytes.HasPrefix(line, []byte("[")) {
		return nil
	}
	invalid := rawjson.Check(serversAnswer, line)
	if syntax, ok := errors.AsType[*rawjson.SyntaxError](invalid); ok {
		invalid = fault.New(fault.ServerError, "%s is not valid JSON: %s", serversAnswer, syntax.Reason)
	}
	return decodeChecked(line, invalid)
}

// decodeChecked decodes a text for which rawjson.Check has returned invalid.
func decodeChecked(line []byte, invalid error) []jsonrpc.Message {
	var messages []jsonrpc.Message
	for value := range rawjson.Elements(rawjson.Parse(line)) { // A lone message counts as a batch of one.
		if !value.IsObject() {
			continue
		}
		if message := decode(value.Map(), invalid); message != nil {
			messages = append(messages, message)
		}
	}
	return messages
}

// decode returns the message with these fields, or nil. If invalid is set, an
// answer becomes that error, so that its caller does not wait for another.
func decode(fields map[string]gjson.Result, invalid error) jsonrpc.Message {
	if fields["jsonrpc"].Str != "2.0" {
		return nil
	}
	var id jsonrpc.ID
	raw := fields["id"]
	switch raw.Type {
	case gjson.Number:
		id, _ = jsonrpc.MakeID(json.Number(raw.Raw))
	case gjson.String:
		id, _ = jsonrpc.MakeID(raw.Str)
	}
	method, failure := fields["method"], fields["error"]
	switch {
	case method.Str != "" && invalid == nil:
		return &jsonrpc.Request{ID: id, Method: method.Str, Params: rawjson.Bytes(fields["params"])}
	case method.Str != "":
		return nil
	case invalid == nil && failure.Type != gjson.Null:
		return &jsonrpc.Response{ID: id, Error: DecodeError(failure)}
	case !id.IsValid():
		return nil
	case invalid != nil:
		return &jsonrpc.Response{ID: id, Error: invalid}
	case !fields["result"].Exists():
		return &jsonrpc.Response{ID: id, Result: json.RawMessage("null")}
	}
	return &jsonrpc.Response{ID: id, Result: rawjson.Bytes(fields["result"])}
}

// CloneRequest returns a copy that shares no memory with its line, which may be
// far larger. Use it for a request that is held for long.
func CloneRequest(request *jsonrpc.Request) *jsonrpc.Request {
	clone := *request
	if id, isString := request.ID.Raw().(string); isString {
		clone.ID, _ = jsonrpc.MakeID(strings.Clone(id))
	}
	clone.Method = strings.Clone(request.Method)
	clone.Params = bytes.Clone(request.Params)
	return &clone
}

// DecodeError reads the error member of a response, even a bare string.
func DecodeError(failure gjson.Result) *jsonrpc.Error {
	if !failure.IsObject() {
		return &jsonrpc.Error{Message: failure.String()}
	}
	return &jsonrpc.Error{
		Code:    failure.Get("code").Int(),
		Message: failure.Get("message").String(),
		Data:    rawjson.Bytes(failure.Get("data")),
	}
}

// EncodeLine writes a message without copying its payload. The writer keeps
// any error for Flush.
func EncodeLine(w *bufio.Writer, message jsonrpc.Message) {
	member := func(key string, value []byte) {
		if bytes.ContainsAny(value, "\r\n") {
			value = pretty.Ugly(value)
		}
		fmt.Fprintf(w, `,"%s":`, key)
		_, _ = w.Write(value)
	}
	_, _ = w.WriteString(`{"jsonrpc":"2.0"`)
	switch m := message.(type) {
	case *jsonrpc.Request:
		if m.IsCall() {
			member("id", rawjson.Marshal(m.ID.Raw()))
		}
		member("method", rawjson.Marshal(m.Method))
		if m.Params != nil {
			member("params", m.Params)
		}
	case *jsonrpc.Response:
		member("id", rawjson.Marshal(m.ID.Raw()))
		if m.Error == nil {
			member("result", m.Result)
		} else if known, ok := errors.AsType[*jsonrpc.Error](m.Error); ok {
			member("error", rawjson.Marshal(known))
		} else {
			member("error", rawjson.Marshal(jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: m.Error.Error()}))
		}
	}
	_, _ = w.WriteString("}\n")
}

// Key returns an id in the form in which 1 and "1" are equal, since some
// servers answer one with the other.
func Key(id jsonrpc.ID) string { return fmt.Sprint(id.Raw()) }

// CancelledID returns the request that a notifications/cancelled names.
func CancelledID(notification *jsonrpc.Request) (id jsonrpc.ID) {
	if named := rawjson.Get(notification.Params, "requestId"); named.Type == gjson.Number {
		id, _ = jsonrpc.MakeID(json.Number(named.Raw))
	} else {
		id, _ = jsonrpc.MakeID(named.Value())
	}
	return id
}
