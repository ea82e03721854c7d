package chat

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/wire"
)

// mostCalls bounds the tool calls in one reply.
const mostCalls = 1000

// reply is one message of the model.
type reply struct {
	text   wire.Buffer
	calls  []*toolCall
	finish string
}

type toolCall struct {
	index           int64
	id              string
	name, arguments wire.Buffer
	// lastByte is the last byte of arguments that is not blank, or 0.
	lastByte byte
	// extra is a provider's own data, which it wants back.
	extra json.RawMessage
}

// isNamed compares the lengths first, so that a long name is not joined for each piece.
func (c *toolCall) isNamed(name string) bool {
	return c.name.Len() == len(name) && c.name.String() == name
}

func (c *toolCall) addArguments(piece string) {
	c.arguments.Append([]byte(piece))
	if trimmed := strings.TrimSpace(piece); trimmed != "" {
		c.lastByte = trimmed[len(trimmed)-1]
	}
}

// hasWholeArguments reports whether the arguments so far are a JSON object.
func (c *toolCall) hasWholeArguments() bool {
	return c.lastByte == '}' && rawjson.Check("", bytes.TrimSpace(c.arguments.Bytes())) == nil
}

// textSoFar returns the text of a reply that may be nil.
func (r *reply) textSoFar() string {
	if r == nil {
		return ""
	}
	return r.text.String()
}

// readReply takes a stream of events, or one JSON value from an endpoint that
// does not stream. A reply that was cut off is an error: its calls may be too.
// With an error, it returns what it has read so far.
func readReply(source io.Reader, show func(string)) (*reply, error) {
	r, stream := new(reply), bufio.NewReader(io.MultiReader(source, strings.NewReader("\n\n")))
	if startsWithObject(stream) {
		whole, err := wire.ReadAll(stream, 0, "the model's answer")
		if err != nil {
			return r, err
		}
		if err = r.take(whole, "message", show); err == nil && !rawjson.Get(whole, "choices.0.message").Exists() {
			err = errors.New("its answer holds no message")
		}
		return r, err
	}
	for data := range wire.EventData(stream) {
		if string(bytes.TrimSpace(data)) == "[DONE]" {
			return r, nil
		} else if err := r.take(data, "delta", show); err != nil {
			return r, err
		}
	}
	if r.finish == "" {
		return r, errors.New("its answer was cut off, or is no stream of a chat completion")
	}
	return r, nil
}

// startsWithObject skips a byte-order mark, and the blanks that keep a connection alive.
func startsWithObject(stream *bufio.Reader) bool {
	for {
		if first, _, err := stream.ReadRune(); err != nil || !strings.ContainsRune("\ufeff \t\r\n", first) {
			_ = stream.UnreadRune()
			return first == '{'
		}
	}
}

func (r *reply) take(data []byte, key string, show func(string)) error {
	if len(bytes.TrimSpace(data)) == 0 {
		return nil
	} else if err := rawjson.Check("the model's answer", data); err != nil {
		return fmt.Errorf("its answer is not valid JSON: %w", err)
	} else if failureIn(data).Type != gjson.Null {
		return newRefusal(0, nil, data)
	}
	choice := rawjson.Get(data, "choices.0")
	r.finish = cmp.Or(choice.Get("finish_reason").Str, r.finish)
	if piece := choice.Get(key+".content").Str + choice.Get(key+".refusal").Str; piece != "" {
		r.text.Append([]byte(piece))
		show(piece)
	}
	for _, piece := range choice.Get(key + ".tool_calls").Array() {
		call, name := r.continuedBy(piece), piece.Get("function.name").Str
		if call == nil || key == "message" {
			call = &toolCall{index: piece.Get("index").Int()}
			r.calls = append(r.calls, call)
			if len(r.calls) > mostCalls {
				return fault.New(fault.TooLarge, "the model's answer is over the limit of %d tool calls", mostCalls)
			}
		}
		call.id = cmp.Or(call.id, piece.Get("id").Str)
		if !call.isNamed(name) { // Some repeat it in each piece, and some split it.
			call.name.Append([]byte(name))
		}
		call.addArguments(piece.Get("function.arguments").String())
		if extra := piece.Get("extra_content"); extra.Exists() {
			call.extra = rawjson.Bytes(extra)
		}
	}
	return nil
}

// continuedBy returns the call that a piece goes on with, or nil. Providers
// leave out ids or indexes, or give every call the index 0.
func (r *reply) continuedBy(piece gjson.Result) *toolCall {
	index, id := piece.Get("index"), piece.Get("id").Str
	name, arguments := piece.Get("function.name").Str, piece.Get("function.arguments").String()
	for _, call := range slices.Backward(r.calls) {
		if index.Type != gjson.Null && call.index != index.Int() || id != "" && call.id != "" && id != call.id {
			continue
		}
		isOtherTool := !call.isNamed(name) && call.name.Len() > 0 && call.lastByte != 0
		opens := strings.HasPrefix(arguments, "{") || arguments == "" && id == ""
		if name != "" && (isOtherTool || opens && call.hasWholeArguments()) {
			return nil
		}
		return call
	}
	return nil
}
