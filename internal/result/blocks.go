package result

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

type kind int

const (
	plain      kind = iota // body is text
	structured             // body is JSON
	binary                 // body is base64
	link                   // body is a line that names a resource or a speaker
	unknown                // body is a warning
)

// block is one piece of a result's content.
type block struct {
	kind      kind
	body      string
	mediaType string
	// long is set in place of the body of a long plain block.
	long *longText
}

// text returns the body, wherever it is held.
func (b block) text() string {
	if b.long != nil {
		return b.long.whole()
	}
	return b.body
}

func (b block) equals(other block) bool {
	return b.kind == other.kind && b.mediaType == other.mediaType && b.text() == other.text()
}

// mayBeJSON is false of a long text that is certainly no JSON.
func (b block) mayBeJSON() bool { return b.long == nil || b.long.mayBeJSON() }

func (b block) isText() bool { return b.kind == plain || b.kind == structured }

// blocksOf returns the content, then structuredContent if it adds to that. A
// result with neither is one block of JSON, unless it is empty.
func blocksOf(result json.RawMessage) []block {
	fields := rawjson.Parse(result).Map()
	var blocks []block
	for _, element := range fields["content"].Array() {
		blocks = append(blocks, readBlock(element, contentBlock))
	}
	for resource := range fields["contents"].Values() {
		blocks = append(blocks, readBlock(resource, resourceBlock))
	}
	blocks = append(blocks, messageBlocks(fields["messages"].Array())...)
	if data := fields["structuredContent"]; data.Type != gjson.Null && !covers(blocks, data.Raw) {
		return append(blocks, block{kind: structured, body: data.Raw})
	}
	hasContent := fields["content"].Exists() || fields["contents"].IsArray() || fields["messages"].IsArray()
	if whole := rawjson.Parse(result); !hasContent && !isEmpty(whole) {
		return append(blocks, block{kind: structured, body: whole.Raw})
	}
	return blocks
}

// covers reports whether blocks stand for structuredContent: any text does, and
// so does a binary block whose base64 it repeats.
func covers(blocks []block, structuredContent string) bool {
	return slices.ContainsFunc(blocks, func(b block) bool {
		if b.kind == binary {
			return b.body != "" && strings.Contains(structuredContent, b.body)
		}
		return b.kind == plain
	})
}

// messageBlocks returns a prompt. It names the speakers unless all is the user's.
func messageBlocks(messages []gjson.Result) (blocks []block) {
	isDialogue := slices.ContainsFunc(messages, func(message gjson.Result) bool {
		return message.Get("role").Str != "user"
	})
	for _, message := range messages {
		if isDialogue {
			blocks = append(blocks, block{kind: link, body: "[" + text.OneLine(message.Get("role").Str) + "]"})
		}
		for _, element := range message.Get("content").Array() {
			blocks = append(blocks, contentBlock(element))
		}
	}
	return blocks
}

// isEmpty reports whether a result without content has nothing else to print.
func isEmpty(result gjson.Result) bool {
	for key := range result.Map() {
		if key != "_meta" && key != "isError" && key != "resultType" && key != "structuredContent" {
			return false
		}
	}
	return result.IsObject() || result.Type == gjson.Null
}

func contentBlock(element gjson.Result) block {
	if element.Type == gjson.String {
		return block{kind: plain, body: element.Str}
	}
	fields := element.Map()
	switch name := fields["type"].Str; {
	case name == "text" && fields["text"].Exists():
		return block{kind: plain, body: fields["text"].String()}
	case (name == "image" || name == "audio") && fields["data"].Type == gjson.String:
		return block{kind: binary, body: fields["data"].Str, mediaType: cmp.Or(fields["mimeType"].Str, name)}
	case name == "resource":
		return resourceBlock(fields["resource"])
	case name == "resource_link":
		line := "Resource: " + fields["uri"].Str
		if about := strings.TrimSpace(fields["name"].Str + " " + fields["mimeType"].Str); about != "" {
			line += " (" + about + ")"
		}
		return block{kind: link, body: text.OneLine(line)}
	default:
		return unprintable(name)
	}
}

func resourceBlock(resource gjson.Result) block {
	switch fields := resource.Map(); {
	case fields["text"].Type == gjson.String:
		return block{kind: plain, body: fields["text"].Str}
	case fields["blob"].Type == gjson.String:
		mediaType := cmp.Or(fields["mimeType"].Str, "application/octet-stream")
		return block{kind: binary, body: fields["blob"].Str, mediaType: mediaType}
	}
	return unprintable("resource")
}

func unprintable(name string) block {
	warning := fmt.Sprintf("the result has a block of type %q that only --json can show", text.Clip(name, 60))
	return block{kind: unknown, body: warning}
}

func (b block) decode() ([]byte, error) {
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(b.body, "=\r\n"))
	if err != nil {
		mediaType := text.Clip(b.mediaType, 60)
		return nil, fault.New(fault.ServerError, "the call ran, but its %s content is not valid base64", mediaType).
			Suggest("--json shows a result as it was sent")
	}
	return data, nil
}
