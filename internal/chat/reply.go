package chat

import (
	"bufio"
	"bytes"
	"cmp"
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

// maxCalls bounds the tool calls in one reply.
const maxCalls = 1000

// The members of a choice that hold a whole message, and a part of a streamed one.
const (
	messageKey = "message"
	deltaKey   = "delta"
)

// reply is one message of the model.
type reply struct {
	text         wire.Buffer
	reasoning    reasoning
	calls        []*toolCall
	finishReason string
}

// textSoFar returns the text of a reply that may be nil.
func (r *reply) textSoFar() string {
	if r == nil {
		return ""
	}
	return r.text.String()
}

// isCutShort reports whether the endpoint has stopped the model before its end.
func (r *reply) isCutShort() bool {
	return r.finishReason == "length" || r.finishReason == "model_length" || r.finishReason == "content_filter"
}

// readReply reads a stream of events, or one JSON value from an endpoint that does
// not stream. A reply that was cut off is an error, since its calls may be incomplete.
// With an error, it returns what it has read so far.
func readReply(source io.Reader, show func(string)) (*reply, error) {
	// The blank line ends a last event that the endpoint has left open.
	stream := bufio.NewReader(io.MultiReader(source, strings.NewReader("\n\n")))
	r := new(reply)
	if startsWithObject(stream) {
		return r, r.readWhole(stream, show)
	}
	return r, r.readEvents(stream, show)
}

// startsWithObject skips a byte-order mark and the blanks that keep a connection
// alive, and reports whether a brace comes next.
func startsWithObject(stream *bufio.Reader) bool {
	for {
		next, _, err := stream.ReadRune()
		if err != nil {
			return false
		}
		if !strings.ContainsRune("\ufeff \t\r\n", next) {
			_ = stream.UnreadRune()
			return next == '{'
		}
	}
}

func (r *reply) readWhole(source io.Reader, show func(string)) error {
	data, err := wire.ReadAll(source, 0, modelsAnswer)
	if err != nil {
		return err
	}
	if err := r.add(data, messageKey, show); err != nil {
		return err
	}
	if !rawjson.Get(data, "choices.0.message").Exists() {
		return errors.New("its answer holds no message")
	}
	return nil
}

func (r *reply) readEvents(stream *bufio.Reader, show func(string)) error {
	for data := range wire.EventData(stream) {
		if string(bytes.TrimSpace(data)) == "[DONE]" {
			return nil
		}
		if err := r.add(data, deltaKey, show); err != nil {
			return err
		}
	}
	if r.finishReason == "" {
		return errors.New("its answer was cut off, or is no stream of a chat completion")
	}
	return nil
}

// add takes in a completion, or a chunk of one. The key is messageKey or deltaKey.
func (r *reply) add(data []byte, key string, show func(string)) error {
	if len(bytes.TrimSpace(data)) == 0 {
		return nil
	}
	if err := rawjson.Check(modelsAnswer, data); err != nil {
		return fmt.Errorf("its answer is not valid JSON: %w", err)
	}
	if errorMember(data).Type != gjson.Null {
		return newEndpointError(0, nil, data)
	}
	choice := rawjson.Get(data, "choices.0")
	r.finishReason = cmp.Or(choice.Get("finish_reason").Str, r.finishReason)
	message := choice.Get(key)
	if piece := contentText(message.Get("content")) + message.Get("refusal").Str; piece != "" {
		r.text.Append([]byte(piece))
		show(piece)
	}
	if errorMember(rawjson.Bytes(choice)).Type != gjson.Null {
		return newEndpointError(0, nil, rawjson.Bytes(choice))
	}
	if r.finishReason == "error" || r.finishReason == "insufficient_system_resource" { // Mistral's, and DeepSeek's.
		return fmt.Errorf("its answer broke off with the finish_reason %q", r.finishReason)
	}
	if err := r.reasoning.add(message, key == deltaKey); err != nil {
		return err
	}
	for _, element := range message.Get("tool_calls").Array() {
		delta := parseCallDelta(element)
		call := r.callContinuedBy(delta)
		if call == nil || key == messageKey {
			call = &toolCall{index: delta.index}
			r.calls = append(r.calls, call)
		}
		if len(r.calls) > maxCalls {
			return fault.New(fault.TooLarge, "%s is over the limit of %d tool calls", modelsAnswer, maxCalls)
		}
		call.add(delta)
	}
	return nil
}

// contentText returns a content that is a string, or else its text parts. Thinking parts are no answer.
func contentText(content gjson.Result) string {
	var joined strings.Builder
	for _, part := range content.Array() {
		if part.Type == gjson.String {
			joined.WriteString(part.Str)
		} else if kind := part.Get("type").Str; kind == "text" || kind == "refusal" {
			joined.WriteString(part.Get(kind).Str)
		}
	}
	return joined.String()
}

// callContinuedBy returns the call that a delta belongs to, or nil if it starts a new
// one. Providers leave out ids or indexes, or give every call the index 0.
func (r *reply) callContinuedBy(delta callDelta) *toolCall {
	for _, call := range slices.Backward(r.calls) {
		if !call.matches(delta) {
			continue
		}
		if call.isEndedBy(delta) {
			return nil
		}
		return call
	}
	return nil
}
