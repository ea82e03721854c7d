package result

import (
	"encoding/json"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// Content is a result, with what has been read of it. A large one is so unescaped and checked only once.
type Content struct {
	// JSON is the whole result.
	JSON json.RawMessage
	// ID is set once the result is stored.
	ID string

	blocks func() []block
	// jsonTexts returns the JSON values that the text consists of, or nil if it is other text.
	jsonTexts func() []string
}

// NewContent returns the content of a result. It reads nothing yet.
func NewContent(result json.RawMessage) *Content {
	c := &Content{JSON: result}
	c.blocks = sync.OnceValue(func() []block { return blocksOf(result) })
	c.jsonTexts = sync.OnceValue(func() []string { return jsonValuesIn(c.blocks()) })
	return c
}

// text returns the text of all blocks, each starting on a line of its own.
func (c *Content) text() string { return joinText(c.blocks()) }

// onlyLongText returns the content's one block if that is a long text, and otherwise nil.
func (c *Content) onlyLongText() *longText {
	if blocks := c.blocks(); len(blocks) == 1 {
		return blocks[0].long
	}
	return nil
}

// jsonValuesIn returns the value of each block of text, or of each of its lines. It is nil if any is no JSON.
func jsonValuesIn(blocks []block) (values []string) {
	for _, b := range blocks {
		if !b.isText() {
			continue
		}
		if !b.mayBeJSON() {
			return nil
		}
		inBlock := jsonValues(b.text())
		if inBlock == nil && strings.TrimSpace(b.text()) != "" {
			return nil
		}
		values = append(values, inBlock...)
	}
	return values
}

// jsonValues returns the one value that text is, or that of each line. It is nil for other text.
func jsonValues(text string) (values []string) {
	if rawjson.IsValid(text) {
		return []string{strings.TrimSpace(text)}
	}
	for line := range strings.Lines(text) {
		if rawjson.IsValid(line) {
			values = append(values, strings.TrimSpace(line))
		} else if strings.TrimSpace(line) != "" {
			return nil
		}
	}
	return values
}

// asOneValue makes a list of several values.
func asOneValue(values []string) string {
	if len(values) == 1 {
		return values[0]
	}
	return "[" + strings.Join(values, ",") + "]"
}

// Value returns the JSON that a filter sees: the text if that is JSON, or else structuredContent unless that only
// wraps the text. It is "" if a filter sees the text as a string.
func (c *Content) Value() string {
	if values := c.jsonTexts(); values != nil {
		return asOneValue(values)
	}
	return c.hiddenData()
}

// HasHiddenData reports whether structuredContent holds data that is not printed, since the text stands for it.
func (c *Content) HasHiddenData() bool { return c.hiddenData() != "" }

// hiddenData returns structuredContent if the printed content is not the same data, and otherwise "".
func (c *Content) hiddenData() string {
	if !strings.Contains(rawjson.Text(c.JSON), `"structuredContent"`) {
		return ""
	}
	data := rawjson.Get(c.JSON, "structuredContent")
	if long := c.onlyLongText(); long != nil && long.isAllOf(data) {
		return ""
	}
	isPlain := func(b block) bool { return b.kind == plain }
	if data.Type == gjson.Null || !slices.ContainsFunc(c.blocks(), isPlain) || c.isPrinted(data) {
		return ""
	}
	members := rawjson.Members(rawjson.Bytes(data))
	if data.IsObject() && len(members) == 0 || len(members) == 1 && c.isPrinted(rawjson.Parse(members[0].Value)) {
		return ""
	}
	return data.Raw
}

// isPrinted reports whether a value is the text as a string, the same data as the text, or the list of blocks.
func (c *Content) isPrinted(value gjson.Result) bool {
	if value.Type == gjson.String && strings.TrimSpace(value.Str) == strings.TrimSpace(c.text()) {
		return true
	}
	values := c.jsonTexts()
	if values != nil && isSameData(asOneValue(values), value.Raw) {
		return true
	}
	if !value.IsArray() {
		return false
	}
	if len(values) == 1 && isSameData("["+values[0]+"]", value.Raw) { // A list of one is one block.
		return true
	}
	var blocks []block
	for element := range value.Values() {
		b := contentBlock(element)
		if b.kind == unknown {
			return false
		}
		blocks = append(blocks, b)
	}
	return slices.EqualFunc(blocks, c.blocks(), block.equals)
}

// isSameData compares two JSON values, whatever their spacing, their escapes and the order of their keys.
func isSameData(a, b string) bool {
	if a == b || rawjson.Compact(a) == rawjson.Compact(b) {
		return true
	}
	seed := maphash.MakeSeed()
	return hashData(seed, gjson.Parse(a), 0) == hashData(seed, gjson.Parse(b), 0)
}

func hashData(seed maphash.Seed, value gjson.Result, depth int) (sum uint64) {
	const maxDepth = 32 // Each level scans its part again.
	switch {
	case value.Type == gjson.String:
		return maphash.String(seed, value.Str) + 1
	case value.Type == gjson.Number: // Python writes 1.0 where JavaScript writes 1.
		return maphash.String(seed, strconv.FormatFloat(value.Num, 'g', -1, 64))
	case value.Type != gjson.JSON || depth == maxDepth:
		return maphash.String(seed, rawjson.Compact(value.Raw))
	}
	for key, inner := range value.ForEach {
		sum += maphash.Comparable(seed, [2]uint64{hashData(seed, key, 0), hashData(seed, inner, depth+1)})
	}
	return sum
}
