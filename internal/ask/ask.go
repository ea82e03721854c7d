// Package ask answers a server's questions: from the command line, or else
// from a person at a terminal. It accepts nothing that neither accepted.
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

// The names under which an answer is consent, and a sampled text.
const (
	consentName = "accept"
	textName    = "text"
)

// Terminal is a person who can be asked, by one Asker at a time.
type Terminal interface {
	sync.Locker
	// Say prints a server's text, made harmless.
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
	Answers        []string
	AcceptDefaults bool
	// Terminal is nil if nobody is there.
	Terminal Terminal
	// Model returns the model that may answer a sampling request, or nil. It
	// needs Consent, or a person's.
	Model   func() (Model, error)
	Consent bool
	// ForJob says that the questions are a job's, which goes on waiting for
	// their answers. INPUT_REQUIRED then says so.
	ForJob bool
	// Again returns the command with answers or --yes added, and others taken out.
	Again func(added, removed []string) string

	mu sync.Mutex
	// open are the questions that have no answer, and wanted the words that would do.
	open, shapes, wanted []string
	// taken are the answers that questions took, and stale those not to give again.
	taken, stale []string
}

// Ask is a session.Caller's. Its INPUT_REQUIRED covers every question so far.
func (a *Asker) Ask(ctx context.Context, question session.Question) (json.RawMessage, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.Terminal != nil {
		a.Terminal.Lock()
		defer a.Terminal.Unlock()
	}
	switch params := rawjson.Parse(question.Params); {
	case question.Method == session.Sampling:
		return a.sample(ctx, params)
	case params.Get("mode").Str == "url":
		return a.visit(ctx, params)
	case params.Get("mode").Str == "form", params.Get("mode").Str == "":
		return a.fill(ctx, params.Get("message").Str, schema.NewNode(params.Get("requestedSchema")))
	default:
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "elicitation has no mode " + quoted(params.Get("mode").Str)}
	}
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

// Spend leaves the answers taken so far out of Again, for a job that has them
// and would give them to its next question.
func (a *Asker) Spend() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.stale, a.taken = append(a.stale, a.taken...), nil
}

// declines takes a refusal, unless an answer that fits the question comes first.
func (a *Asker) declines(fits func(name string) bool) bool {
	for _, answer := range a.Answers {
		switch name, value, _ := strings.Cut(answer, "="); {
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
			a.taken = append(a.taken, answer)
			return name, value, true
		}
	}
	return "", "", false
}

func (a *Asker) takeNamed(wanted string) (value string, found bool) {
	_, value, found = a.take(func(name string) bool { return name == wanted })
	return value, found
}

func (a *Asker) unanswered(question, shape string, wanted ...string) error {
	a.open, a.shapes, a.wanted = append(a.open, question), append(a.shapes, shape), append(a.wanted, wanted...)
	return fault.New(fault.InputRequired, "%s %s; %s", a.Server, strings.Join(a.open, ", and "), session.UnansweredEffect(a.ForJob)).
		Detail("%s", strings.Join(a.shapes, "\n")).Suggest("%s", a.Again(a.wanted, a.stale))
}

func quoted(message string) string { return `"` + text.Clip(text.OneLine(message), 1000) + `"` }

// IsYes reports whether a typed word is consent.
func IsYes(word string) bool {
	return slices.Contains([]string{"y", "yes", "true", "1"}, strings.ToLower(strings.TrimSpace(word)))
}

func verdict(accepted bool) rawjson.Object {
	if accepted {
		return rawjson.Object{}.With("action", "accept")
	}
	return rawjson.Object{}.With("action", "decline")
}

// visit asks for consent to a page. The person opens it; we never do.
func (a *Asker) visit(ctx context.Context, params gjson.Result) (json.RawMessage, error) {
	page := text.OneLine(params.Get("url").Str)
	question := "asks you to visit a page on " + hostOf(page) + ": " + quoted(params.Get("message").Str)
	reply, found := a.takeNamed(consentName)
	if !found && a.Terminal == nil {
		return nil, a.unanswered(question, page, consentName+"=yes")
	} else if !found {
		var err error
		a.Terminal.Say(a.Server + " " + question + "\n  " + page)
		if reply, err = a.Terminal.Read(ctx, "Will you open it in your browser? [y/N] "); err != nil {
			return cancelled(ctx)
		}
	}
	return verdict(IsYes(reply)).JSON(), nil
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
