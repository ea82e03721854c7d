// Package ask answers a server's questions: from the command line, or else
// from a person at a terminal. It never consents on its own.
package ask

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/session"
	"mcp-cli/internal/text"
)

const (
	// consentName is the answer that accepts or declines, as in accept=no.
	consentName = "accept"
	// textName is the answer that replies to a sampling request.
	textName = "text"
)

// Terminal is a person who can be asked, by one Asker at a time.
type Terminal interface {
	sync.Locker
	// Say prints a server's text, with its control characters escaped.
	Say(line string)
	// Read prints a prompt, and returns what was typed.
	Read(ctx context.Context, prompt string) (string, error)
	// Confirm asks for a yes, which must be typed after the question.
	Confirm(ctx context.Context, question string) bool
}

// Model writes the reply to a sampling request.
type Model interface {
	fmt.Stringer
	Sample(ctx context.Context, params gjson.Result) (reply, stopReason string, _ error)
}

// Asker answers the questions of one call.
type Asker struct {
	Server string
	// Answers are name=value words. Each is used once, in order.
	Answers []string
	// AcceptDefaults fills a form with its defaults, and accepts it.
	AcceptDefaults bool
	// Terminal is nil if nobody is there.
	Terminal Terminal
	// Model returns the model that may answer a sampling request, or nil.
	Model func() (Model, error)
	// Consent lets the model answer without asking at the terminal.
	Consent bool
	// ForJob says that the questions are a job's, which goes on waiting for
	// their answers. INPUT_REQUIRED then says so.
	ForJob bool
	// SuggestCommand returns the command to suggest: the present one with some answers, or
	// --yes, added and some answers removed.
	SuggestCommand func(added, removed []string) string

	mu sync.Mutex
	// For the questions that got no answer, unanswered has their texts, details
	// what they take, and missing the answers to suggest.
	unanswered, details, missing []string
	// used are the answers that questions took, and stale those to leave out of SuggestCommand.
	used, stale []string
}

// Ask answers a question, as session.Caller's Ask. If it cannot, it returns an
// INPUT_REQUIRED that names every unanswered question so far.
func (a *Asker) Ask(ctx context.Context, question session.Question) (json.RawMessage, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.Terminal != nil {
		a.Terminal.Lock()
		defer a.Terminal.Unlock()
	}
	params := rawjson.Parse(question.Params)
	if question.Method == session.Sampling {
		return a.sample(ctx, params)
	}
	mode := params.Get("mode").Str
	switch mode {
	case "url":
		return a.consentToURL(ctx, params)
	case "form", "":
		return a.fillForm(ctx, params.Get("message").Str, schema.NewNode(params.Get("requestedSchema")))
	}
	return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "elicitation has no mode " + quoted(mode)}
}

// Unused returns the names of the answers that no question took.
func (a *Asker) Unused() (names []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, answer := range a.Answers {
		name, _, _ := strings.Cut(answer, "=")
		names = append(names, name)
	}
	return names
}

// MarkDelivered leaves the answers used so far out of SuggestCommand. Call it once a job has
// received them, or the suggested command would give them to its next question.
func (a *Asker) MarkDelivered() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.stale = append(a.stale, a.used...)
	a.used = nil
}

// declines uses up the next accept=no and reports true, unless an acceptance or
// an answer whose name fits the question comes before it.
func (a *Asker) declines(fits func(name string) bool) bool {
	for _, answer := range a.Answers {
		name, value, _ := strings.Cut(answer, "=")
		switch {
		case fits(name), name == consentName && IsYes(value):
			return false
		case name == consentName:
			a.takeNamed(consentName)
			return true
		}
	}
	return false
}

// take removes the first answer whose name fits.
func (a *Asker) take(fits func(name string) bool) (name, value string, found bool) {
	for i, answer := range a.Answers {
		name, value, _ = strings.Cut(answer, "=")
		if fits(name) {
			a.Answers = slices.Delete(slices.Clone(a.Answers), i, i+1)
			a.used = append(a.used, answer)
			return name, value, true
		}
	}
	return "", "", false
}

func (a *Asker) takeNamed(wanted string) (value string, found bool) {
	_, value, found = a.take(func(name string) bool { return name == wanted })
	return value, found
}

// inputRequired adds a question to the unanswered ones, and returns the error for them all.
func (a *Asker) inputRequired(question, detail string, missing ...string) error {
	a.unanswered = append(a.unanswered, question)
	a.details = append(a.details, detail)
	a.missing = append(a.missing, missing...)
	questions := strings.Join(a.unanswered, ", and ")
	return fault.New(fault.InputRequired, "%s %s; %s", a.Server, questions, session.UnansweredEffect(a.ForJob)).
		Detail("%s", strings.Join(a.details, "\n")).
		Suggest("%s", a.SuggestCommand(a.missing, a.stale))
}

func quoted(message string) string { return `"` + text.Clip(text.OneLine(message), 1000) + `"` }

// IsYes reports whether a typed word is consent.
func IsYes(word string) bool {
	return slices.Contains([]string{"y", "yes", "true", "1"}, strings.ToLower(strings.TrimSpace(word)))
}

func elicitResult(accepted bool) rawjson.Object {
	if accepted {
		return rawjson.Object{}.With("action", "accept")
	}
	return rawjson.Object{}.With("action", "decline")
}

// consentToURL answers a request to open a page. The person opens it; we never do.
func (a *Asker) consentToURL(ctx context.Context, params gjson.Result) (json.RawMessage, error) {
	page := text.OneLine(params.Get("url").Str)
	question := "asks you to visit a page on " + hostOf(page) + ": " + quoted(params.Get("message").Str)
	if reply, found := a.takeNamed(consentName); found {
		return elicitResult(IsYes(reply)).JSON(), nil
	}
	if a.Terminal == nil {
		return nil, a.inputRequired(question, page, consentName+"=yes")
	}
	a.Terminal.Say(a.Server + " " + question + "\n  " + page)
	reply, err := a.Terminal.Read(ctx, "Will you open it in your browser? [y/N] ")
	if err != nil {
		return cancelled(ctx)
	}
	return elicitResult(IsYes(reply)).JSON(), nil
}

// hostOf names a page's host, which the rest of its address can disguise.
func hostOf(page string) string {
	address, err := url.Parse(page)
	if err != nil || address.Hostname() == "" {
		return "no clear host"
	}
	host := strings.ToLower(address.Hostname())
	if strings.Contains(host, "xn--") || strings.ContainsFunc(host, func(r rune) bool { return r > '~' }) {
		return host + " (whose letters may imitate others)"
	}
	return host
}

// cancelled is the answer of a person who ended the input.
func cancelled(ctx context.Context) (json.RawMessage, error) {
	return json.RawMessage(`{"action":"cancel"}`), context.Cause(ctx)
}
