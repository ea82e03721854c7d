package result

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
)

// Limit bounds the text of a result. The zero value is no limit.
type Limit struct {
	// MaxText is the most bytes of text that are shown.
	MaxText int
	// Dir is where the whole of a longer text is saved. Empty means a private temporary folder.
	Dir string
	// Owner names the gateway's client that alone can read what is stored, or is empty.
	Owner string
	// ForAgent makes JSON compact, and puts an outline or an excerpt in the place of a longer text.
	ForAgent bool
	// Command returns how the caller applies a query to the stored result of that name. View needs it.
	Command func(name string, query Query) string
}

// Cut returns a result whose text is within the limit. Longer text gives way to its start and a line that
// names a file with the whole. If that file cannot be written, Cut returns the result uncut with the error.
func (l Limit) Cut(result json.RawMessage) (json.RawMessage, error) {
	cut, err := l.cut(NewContent(result))
	if cut == nil {
		return result, err
	}
	return cut.JSON, nil
}

// cut is Cut, but returns nil for a result that stays as it is.
func (l Limit) cut(c *Content) (*Content, error) {
	if l.MaxText == 0 || isQuestion(c.JSON) {
		return nil, nil
	}
	whole := c.text()
	if len(whole) <= l.MaxText {
		return nil, nil
	}
	path, err := saveFile(rawjson.Data(whole), ".txt", l.Dir)
	if err != nil {
		return nil, err
	}
	start := strings.ToValidUTF8(whole[:l.MaxText], "")
	notice := fmt.Sprintf("… cut after %d of %d bytes. The whole is in %s", len(start), len(whole), path)
	return c.withText(strings.TrimSuffix(start, "\n") + "\n" + notice), nil
}

func isQuestion(result json.RawMessage) bool {
	const kind = "input_required"
	return bytes.Contains(result, []byte(kind)) && rawjson.Get(result, "resultType").Str == kind
}

// joinText returns the text of all blocks, each starting on a line of its own.
func joinText(blocks []block) string {
	var pieces []string
	for _, b := range blocks {
		if !b.isText() || b.text() == "" {
			continue
		}
		if len(pieces) > 0 && !strings.HasSuffix(pieces[len(pieces)-1], "\n") {
			pieces = append(pieces, "\n")
		}
		pieces = append(pieces, b.text())
	}
	return strings.Join(pieces, "")
}

// withText returns a result of the same form, with text in place of all its text and structuredContent.
func (c *Content) withText(text string) *Content {
	members := rawjson.Members(c.JSON)
	list := func(key string) gjson.Result { return rawjson.Parse(members.Get(key)) }
	content, contents, messages := list("content"), list("contents"), list("messages")
	if !slices.ContainsFunc(c.blocks(), func(b block) bool { return !b.isText() }) {
		content = gjson.Result{} // Nothing of it stays, and it may be large.
	}
	replaced := slices.DeleteFunc(members, func(member rawjson.Member) bool {
		return !slices.Contains([]string{"isError", "resultType", "description", "_meta"}, member.Key)
	})
	switch {
	case contents.IsArray():
		return NewContent(replaced.With("contents", replaceInResources(contents, text)).JSON())
	case messages.IsArray():
		return NewContent(replaced.With("messages", replaceInMessages(messages, text)).JSON())
	}
	blocks := append([]json.RawMessage{protocol.TextBlock(text)}, withoutText(content, contentBlock)...)
	return NewContent(replaced.With("content", rawjson.Array(blocks)).JSON())
}

func replaceInResources(resources gjson.Result, text string) json.RawMessage {
	first := rawjson.Object{}.With("uri", resources.Get("0.uri").Str).With("text", text)
	return rawjson.Array(append([]json.RawMessage{first.JSON()}, withoutText(resources, resourceBlock)...))
}

func replaceInMessages(messages gjson.Result, text string) json.RawMessage {
	message := func(role string, content json.RawMessage) json.RawMessage {
		return rawjson.Object{}.With("role", role).With("content", content).JSON()
	}
	replaced := []json.RawMessage{message("user", protocol.TextBlock(text))}
	for original := range messages.Values() {
		for _, content := range withoutText(original.Get("content"), contentBlock) {
			replaced = append(replaced, message(original.Get("role").Str, content))
		}
	}
	return rawjson.Array(replaced)
}

// withoutText returns the elements of a list that read does not take for text.
func withoutText(list gjson.Result, read func(gjson.Result) block) (others []json.RawMessage) {
	for element := range rawjson.Elements(list) {
		if !read(element).isText() {
			others = append(others, rawjson.Bytes(element))
		}
	}
	return others
}

// appendText returns a result of the same form, with one more block of text.
func appendText(result json.RawMessage, text string) json.RawMessage {
	key, added := "content", protocol.TextBlock(text)
	if contents := rawjson.Get(result, "contents"); contents.IsArray() {
		key = "contents"
		added = rawjson.Object{}.With("uri", contents.Get("0.uri").Str).With("text", text).JSON()
	} else if rawjson.Get(result, "messages").IsArray() {
		key = "messages"
		added = rawjson.Object{}.With("role", "user").With("content", added).JSON()
	}
	var elements []json.RawMessage
	for element := range rawjson.Elements(rawjson.Get(result, key)) {
		elements = append(elements, rawjson.Bytes(element))
	}
	return rawjson.Members(result).With(key, rawjson.Array(append(elements, added))).JSON()
}
