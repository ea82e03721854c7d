package chat

import (
	"cmp"
	"encoding/json"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/wire"
)

const maxReasoningBlocks = 100_000

// reasoning is what a model has thought before a reply. It is never shown, but its endpoint wants it back.
type reasoning struct {
	// content is the reasoning_content of DeepSeek and Kimi, which may be present and empty.
	content    wire.Buffer
	hasContent bool
	// blocks are OpenRouter's reasoning_details.
	blocks []*reasoningBlock
}

// reasoningBlock is one element of reasoning_details. A signature covers its whole text, so the fragments
// in which that is streamed must be joined.
type reasoningBlock struct {
	// first is the JSON of its first fragment.
	first           json.RawMessage
	kind, index, id string
	text            wire.Buffer
	signature       string
}

// add takes in a message, or a delta of one.
func (r *reasoning) add(message gjson.Result, isDelta bool) error {
	if content := message.Get("reasoning_content"); content.Type == gjson.String {
		r.content.Append([]byte(content.Str))
		r.hasContent = true
	}
	for _, fragment := range message.Get("reasoning_details").Array() {
		if !isDelta || len(r.blocks) == 0 || !r.blocks[len(r.blocks)-1].isContinuedBy(fragment) {
			r.blocks = append(r.blocks, &reasoningBlock{first: json.RawMessage(fragment.Raw)})
		}
		if len(r.blocks) > maxReasoningBlocks {
			const format = "%s is over the limit of %d blocks of reasoning"
			return fault.New(fault.TooLarge, format, modelsAnswer, maxReasoningBlocks)
		}
		r.blocks[len(r.blocks)-1].add(fragment)
	}
	return nil
}

func (b *reasoningBlock) add(fragment gjson.Result) {
	b.kind = fragment.Get("type").Str
	b.index = fragment.Get("index").String()
	b.id = cmp.Or(b.id, fragment.Get("id").Str)
	b.signature = fragment.Get("signature").Str
	if key := b.textKey(); key != "" {
		b.text.Append([]byte(fragment.Get(key).Str))
	}
}

// textKey returns the member whose value is streamed in fragments, or "" for a block that comes whole.
func (b *reasoningBlock) textKey() string {
	switch b.kind {
	case "reasoning.text":
		return "text"
	case "reasoning.summary":
		return "summary"
	}
	return ""
}

// isContinuedBy reports whether a fragment belongs to this block. A signature ends a block.
func (b *reasoningBlock) isContinuedBy(fragment gjson.Result) bool {
	if b.textKey() == "" || b.index == "" || b.signature != "" {
		return false
	}
	if id := fragment.Get("id").Str; id != "" && b.id != "" && id != b.id {
		return false
	}
	return fragment.Get("type").Str == b.kind && fragment.Get("index").String() == b.index
}

func (b *reasoningBlock) encode() json.RawMessage {
	if b.textKey() == "" {
		return b.first
	}
	block := rawjson.Members(b.first)
	if b.text.Len() > 0 {
		block = block.With(b.textKey(), b.text.String())
	}
	if b.id != "" {
		block = block.With("id", b.id)
	}
	if b.signature != "" {
		block = block.With("signature", b.signature)
	}
	return block.JSON()
}

// addTo returns an assistant's message with the members that came, and no others.
func (r *reasoning) addTo(message rawjson.Object) rawjson.Object {
	if r.hasContent {
		message = message.With("reasoning_content", r.content.String())
	}
	var blocks []json.RawMessage
	for _, block := range r.blocks {
		blocks = append(blocks, block.encode())
	}
	if blocks != nil {
		message = message.With("reasoning_details", rawjson.Array(blocks))
	}
	return message
}
