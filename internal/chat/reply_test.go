package chat

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
)

// streamOf returns an event stream with one element of tool_calls in each event.
func streamOf(deltas ...string) string {
	var stream strings.Builder
	for _, delta := range deltas {
		stream.WriteString(`data: {"choices":[{"delta":{"tool_calls":[` + delta + "]}}]}\r\n\r\n")
	}
	return stream.String() + "data: [DONE]"
}

// callsOf returns each call as its name followed by its arguments.
func callsOf(r *reply) (calls []string) {
	for _, call := range r.calls {
		calls = append(calls, call.name.String()+call.arguments.String())
	}
	return calls
}

// layouts are the ways in which providers send tool calls.
var layouts = map[string]struct {
	stream string
	calls  []string
}{
	"all repeated in each piece": {
		streamOf(
			`{"index":0,"id":"x","function":{"name":"a","arguments":"{\"k\":"}}`,
			`{"index":0,"id":"x","function":{"name":"a","arguments":"{}}"}}`,
			`{"index":0,"id":"x","function":{"name":"a","arguments":""}}`,
		),
		[]string{`a{"k":{}}`},
	},
	"interleaved by id alone": {
		streamOf(
			`{"id":"x","function":{"name":"a"}}`,
			`{"id":"y","function":{"name":"b"}}`,
			`{"id":"x","function":{"arguments":"{}"}}`,
		),
		[]string{"a{}", "b"},
	},
	"one id for all": {
		streamOf(
			`{"index":0,"id":"x","function":{"name":"a","arguments":"{}"}}`,
			`{"index":0,"id":"x","function":{"name":"a","arguments":"{}"}}`,
		),
		[]string{"a{}", "a{}"},
	},
	"no ids and all index 0": {
		streamOf(
			`{"index":0,"function":{"name":"a","arguments":"{}"}}`,
			`{"index":0,"function":{"name":"a"}}`,
			`{"index":0,"function":{"arguments":"{ }"}}`,
		),
		[]string{"a{}", "a{ }"},
	},
	"after malformed arguments": {
		streamOf(
			`{"function":{"name":"a","arguments":"{"}}`,
			`{"function":{"name":"b","arguments":"{}"}}`,
		),
		[]string{"a{", "b{}"},
	},
	"whole, after blanks": {
		"\ufeff \n" + `{"choices":[{"message":{"content":"hi",` +
			`"tool_calls":[{"function":{"name":"a"}},{"function":{"name":"a"}}]}}]}`,
		[]string{"a", "a"},
	},
}

func TestLayoutsOfCalls(t *testing.T) {
	for name, layout := range layouts {
		r, err := readReply(strings.NewReader(layout.stream), func(string) {})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if !slices.Equal(callsOf(r), layout.calls) {
			t.Errorf("%s: got %q", name, callsOf(r))
		}
	}
}

func TestTooManyCalls(t *testing.T) {
	stream := streamOf(slices.Repeat([]string{`{"function":{"name":"a","arguments":"{}"}}`}, maxCalls+1)...)
	if _, err := readReply(strings.NewReader(stream), func(string) {}); !fault.Is(err, fault.TooLarge) {
		t.Errorf("got %v", err)
	}
}

// A reply does not depend on how its bytes arrive, and can always be sent back.
func FuzzReply(f *testing.F) {
	for _, layout := range layouts {
		f.Add(layout.stream)
	}
	f.Add(`data: {"choices":[{"delta":{"content":"é\ud83d",` +
		`"tool_calls":[{"extra_content":{"a":1}},7]},"finish_reason":"stop"}]}`)
	f.Add("data: {\"error\":{\"message\":\"no\"}}\n\n")
	f.Fuzz(func(t *testing.T, stream string) {
		var shown strings.Builder
		r, err := readReply(strings.NewReader(stream), func(piece string) { shown.WriteString(piece) })
		slow, slowErr := readReply(iotest.OneByteReader(strings.NewReader(stream)), func(string) {})
		if (err == nil) != (slowErr == nil) {
			t.Fatalf("at once: %v; byte by byte: %v", err, slowErr)
		}
		if err != nil {
			return
		}
		if shown.String() != slow.text.String() || !slices.Equal(callsOf(r), callsOf(slow)) {
			t.Fatalf("at once: %q %q; byte by byte: %q %q",
				shown.String(), callsOf(r), slow.text.String(), callsOf(slow))
		}
		message := r.message()
		if !json.Valid(message) {
			t.Fatalf("not JSON: %s", message)
		}
		usedIDs := map[string]bool{}
		for _, call := range rawjson.Get(message, "tool_calls").Array() {
			id := call.Get("id").Str
			hasValidArguments := json.Valid([]byte(call.Get("function.arguments").Str))
			if id == "" || usedIDs[id] || !hasValidArguments {
				t.Fatalf("an endpoint would refuse %s", message)
			}
			usedIDs[id] = true
		}
	})
}

func TestReasoningBlocksAreBounded(t *testing.T) {
	whole := `{"choices":[{"message":{"reasoning_details":[` + strings.Repeat("{},", maxReasoningBlocks) + `{}]}}]}`
	if _, err := readReply(strings.NewReader(whole), func(string) {}); !fault.Is(err, fault.TooLarge) {
		t.Errorf("got %v", err)
	}
}
