package ask

import (
	"encoding/json"
	"testing"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/session"
)

func TestUnansweredQuestionSaysWhatBecameOfTheCall(t *testing.T) {
	question := session.Question{Method: session.Elicitation, Params: json.RawMessage(`{"message":"Sure?"}`)}
	for forJob, want := range map[bool]string{
		false: `shop asks "Sure?"; the call may have partly run`,
		true:  `shop asks "Sure?"; the job waits for the answer`,
	} {
		asker := &Asker{Server: "shop", ForJob: forJob, SuggestCommand: func(_, _ []string) string { return "" }}
		_, err := asker.Ask(t.Context(), question)
		if !fault.Is(err, fault.InputRequired) || fault.From(err).Message != want {
			t.Errorf("ForJob %v: got %v, want %s", forJob, err, want)
		}
	}
}
