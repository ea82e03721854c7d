package result

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/outline"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
)

// DefaultAgentLimit is the most text of a result that an agent or a model gets, unless a person sets another.
const DefaultAgentLimit = 10 << 10

// View is what a caller is shown of a result.
type View struct {
	// Content is nil if there is nothing to show.
	*Content
	// IsSelected is set if its text is the outcome of a query, with exactly the line ends that it should have.
	IsSelected bool
	// Note is one line that names the stored result, and ends in a way to get more of it.
	Note string
	// Warning says why the content is whole, although less was wanted.
	Warning string
}

// View applies a selector and then the limit. Whatever it leaves out unasked is first stored. If that fails, it
// leaves out nothing. An error, such as FILTER_FAILED, may come with a view.
func (l Limit) View(ctx context.Context, c *Content, s Selector) (View, error) {
	if !s.Selects() {
		return l.whole(c), nil
	}
	p, err := s.selectFrom(ctx, c)
	if err != nil {
		return l.failure(c, s.Query, err)
	}
	selected := func(text string) View {
		return View{Content: c.withText(text), IsSelected: true}
	}
	switch {
	case p.isEmpty():
		next := Query{OfJSON: s.OfJSON, Outline: true}
		return l.stored(c, selected(p.text), "Nothing found. To see what is there", next), nil
	case s.Outline:
		lead, next := l.nextAfter(c, s.Query, p)
		return l.stored(c, selected(p.outline()), lead, next), nil
	case l.allows(len(p.text)):
		return selected(p.text), nil
	case !l.ForAgent:
		return l.cutToFile(c, selected(p.text).Content), nil
	}
	if s.pattern != nil {
		if brief := s.chooseLines(p.source, true); l.allows(len(brief)) {
			next := Query{JQ: s.JQ, Outline: true}
			return l.stored(c, selected(brief), "Long lines are cut to their matches. For the rest", next), nil
		}
	}
	lead, next := l.nextAfter(c, s.Query, p)
	return l.stored(c, selected(l.standIn(p)), lead, next), nil
}

func (l Limit) allows(size int) bool { return l.MaxText == 0 || size <= l.MaxText }

// allowsCompact reports whether JSON values are within the limit once they are compact.
func (l Limit) allowsCompact(values []string) bool {
	size := 0
	for _, value := range values {
		for piece := range rawjson.CompactPieces(value) {
			if size += len(piece); !l.allows(size) {
				return false
			}
		}
	}
	return true
}

// whole is the view without a query.
func (l Limit) whole(c *Content) View {
	if !l.ForAgent {
		return l.cutToFile(c, c)
	}
	if isQuestion(c.JSON) {
		return View{Content: c}
	}
	p := part{values: c.jsonTexts()}
	// An excerpt and the page after it lie well within the ends of a long text.
	needsOnlyEnds := p.values == nil && l.MaxText > 0 && l.MaxText <= pieceSize/4
	if long := c.onlyLongText(); long != nil && needsOnlyEnds {
		p.text, p.skipped = long.ends()
	} else if p.values == nil || l.allowsCompact(p.values) {
		shown := c.compacted()
		if p.text = shown.text(); l.allows(len(p.text)) {
			return View{Content: shown}
		}
	}
	lead, next := l.nextAfter(c, Query{}, p)
	return l.stored(c, View{Content: c.withText(l.standIn(p))}, lead, next)
}

// cutToFile is Cut for what is shown of a result, which it stores too.
func (l Limit) cutToFile(c, shown *Content) View {
	cut, err := l.cut(shown)
	switch {
	case err != nil:
		return View{Content: shown, Warning: err.Error()}
	case cut == nil:
		return View{Content: shown}
	}
	view := View{Content: cut}
	if c.store(l.Owner) == nil { // Otherwise the file that the text names is enough.
		view.Note = l.note(c, "Cut. For its shape", Query{Outline: true})
	}
	return view
}

// standIn returns what takes the place of a part that is past the limit.
func (l Limit) standIn(p part) string {
	if p.asJSON() != "" {
		return p.outline()
	}
	shown := l.excerpt(p.text)
	shown.skipped = p.skipped
	return shown.String()
}

// excerpt takes half of a large limit, since the start and the end are seldom what was wanted.
func (l Limit) excerpt(text string) excerpt {
	const minSize = 2000
	return newExcerpt(text, min(l.MaxText, max(l.MaxText/2, minSize)))
}

// stored stores a result, and adds the note to a view that leaves some of it out.
func (l Limit) stored(c *Content, view View, lead string, next Query) View {
	if err := c.store(l.Owner); err != nil {
		return notStored(c, next, err)
	}
	view.Note = l.note(c, lead, next)
	return view
}

func (l Limit) note(c *Content, lead string, next Query) string {
	return lead + ": " + l.Command(Scheme+c.ID, next)
}

func notStored(c *Content, query Query, err error) View {
	view := View{Content: c, Warning: fmt.Sprintf("the result could not be stored, so it is given whole: %v", err)}
	if query.OfJSON || c.HasHiddenData() {
		view.Content = NewContent(protocol.TextResult(rawjson.Compact(rawjson.Text(c.JSON))).JSON())
	}
	return view
}

// failure stores a result on which a query failed, and explains that.
func (l Limit) failure(c *Content, query Query, cause error) (View, error) {
	code := fault.FilterFailed
	if errors.Is(cause, context.Canceled) {
		code = fault.Interrupted
	}
	if err := c.store(l.Owner); err != nil {
		return notStored(c, query, err), fault.New(code, "the call ran, but %v", cause)
	}
	next := Query{OfJSON: query.OfJSON, Outline: true}
	if list := outline.ListPath(c.Value()); errors.Is(cause, errNoTable) && list != "" && !query.OfJSON {
		next = Query{JQ: list, CSV: true}
	}
	return View{}, fault.New(code, "the call ran and is stored as %s%s, but %v", Scheme, c.ID, cause).
		Suggest("%s", l.Command(Scheme+c.ID, next))
}

// HiddenDataNote returns the line that tells of structuredContent which is not printed. For an agent, it stores
// the result, so that the data can be had without a second call.
func (l Limit) HiddenDataNote(c *Content) string {
	const note = "The result also has structured data, which --json prints"
	if !l.ForAgent && c.ID == "" || c.store(l.Owner) != nil {
		return note + "."
	}
	if c.jsonTexts() != nil { // A filter sees that text.
		return l.note(c, note, Query{OfJSON: true, JQ: ".structuredContent"})
	}
	return l.note(c, note, Query{JQ: "."})
}

// WithoutLargeData drops structuredContent that is past an agent's limit from a view, for a caller that gets every
// member of a result. If the text is other data, the result is stored.
func (l Limit) WithoutLargeData(c *Content, view View) View {
	members := rawjson.Members(view.JSON)
	if !l.ForAgent || view.Warning != "" || l.allows(len(members.Get("structuredContent"))) {
		return view
	}
	shorter := View{Content: view.withText(view.text())}
	if !c.HasHiddenData() {
		return shorter
	}
	if c.jsonTexts() != nil { // A filter would see the text, so the data is stored on its own.
		c = NewContent(rawjson.Object{}.With("structuredContent", members.Get("structuredContent")).JSON())
	}
	if err := c.store(l.Owner); err != nil {
		return View{Content: view.Content, Warning: notStored(c, Query{}, err).Warning}
	}
	shorter.Note = l.note(c, "Its structured data is left out. To get it", Query{JQ: "."})
	return shorter
}

// CutError keeps an agent's limit on the message of a server's error, whose whole it stores.
func (l Limit) CutError(err error) error {
	if !l.ForAgent || !fault.Is(err, fault.ServerError) || l.allows(len(err.Error())) {
		return err
	}
	failure := fault.From(err)
	view := l.whole(NewContent(protocol.TextResult(failure.Message).JSON()))
	failure.Message = strings.TrimSuffix(view.text(), "\n") + "\n" + view.Note + view.Warning
	return failure.Because(nil) // A gateway would pass on the server's own error, which is whole.
}

// WithRemarks returns the result of a view, with its note or its warning as a last block of text.
func (v View) WithRemarks() json.RawMessage {
	shown := v.JSON
	if v.IsSelected {
		shown = v.withText(strings.TrimSuffix(v.text(), "\n")).JSON
	}
	if remark := v.Note + v.Warning; remark != "" {
		return appendText(shown, remark)
	}
	return shown
}
