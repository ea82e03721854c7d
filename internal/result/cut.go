package result

import (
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
}

// Cut returns a result whose text is within the limit. Longer text gives way to its start and a line that
// names a file with the whole. If that file cannot be written, Cut returns the result uncut with the error.
func (l Limit) Cut(result json.RawMessage) (json.RawMessage, error) {
	if l.MaxText == 0 || rawjson.Get(result, "resultType").Str == "input_required" {
		return result, nil
	}
	whole := joinText(blocksOf(result))
	if len(whole) <= l.MaxText {
		return result, nil
	}
	path, err := saveFile(whole, ".txt", l.Dir)
	if err != nil {
		return result, err
	}
	start := strings.ToValidUTF8(string(whole[:l.MaxText]), "")
	notice := fmt.Sprintf("… cut after %d of %d bytes. The whole is in %s", len(start), len(whole), path)
	return replaceText(result, strings.TrimSuffix(start, "\n")+"\n"+notice), nil
}

// joinText returns the text of all blocks, each starting on a line of its own.
func joinText(blocks []block) (whole []byte) {
	for _, b := range blocks {
		if !b.isText() {
			continue
		}
		if len(whole) > 0 && whole[len(whole)-1] != '\n' {
			whole = append(whole, '\n')
		}
		whole = append(whole, b.body...)
	}
	return whole
}

// replaceText returns a result of the same form, with text in place of all its text and structuredContent.
func replaceText(result json.RawMessage, text string) json.RawMessage {
	fields := rawjson.Parse(result).Map()
	replaced := slices.DeleteFunc(rawjson.Members(result), func(member rawjson.Member) bool {
		return !slices.Contains([]string{"isError", "resultType", "description", "_meta"}, member.Key)
	})
	switch {
	case fields["contents"].IsArray():
		return replaced.With("contents", replaceInResources(fields["contents"], text)).JSON()
	case fields["messages"].IsArray():
		return replaced.With("messages", replaceInMessages(fields["messages"], text)).JSON()
	}
	content := append([]json.RawMessage{protocol.TextBlock(text)}, withoutText(fields["content"], contentBlock)...)
	return replaced.With("content", rawjson.Array(content)).JSON()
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
