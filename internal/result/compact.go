package result

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// compacted returns the content with each block of JSON text made compact.
func (c *Content) compacted() *Content {
	blocks := c.blocks()
	if len(blocks) == 1 && blocks[0].kind == structured { // It is printed compact, and should be measured so.
		return NewContent(rawjson.Data(rawjson.Compact(rawjson.Text(c.JSON))))
	}
	compact := make([]string, len(blocks))
	hasChanged := false
	for i, b := range blocks {
		if b.kind == plain && b.mayBeJSON() {
			compact[i] = compactText(b.text())
			hasChanged = hasChanged || compact[i] != ""
		}
	}
	if !hasChanged {
		return c
	}
	members := rawjson.Members(c.JSON)
	for _, key := range []string{"content", "contents"} { // blocksOf reads them in this order.
		var elements []json.RawMessage
		for element := range blockElements(key, rawjson.Parse(members.Get(key))) {
			if compact[0] == "" {
				elements = append(elements, rawjson.Bytes(element))
			} else {
				elements = append(elements, withText(element, compact[0]))
			}
			compact = compact[1:]
		}
		if elements != nil {
			members = members.With(key, rawjson.Array(elements))
		}
	}
	return NewContent(members.JSON())
}

// blockElements yields the elements that blocksOf makes a block of.
func blockElements(key string, list gjson.Result) func(func(gjson.Result) bool) {
	if key == "contents" {
		return list.Values()
	}
	return rawjson.Elements(list)
}

// compactText returns JSON, or lines of it, without white space. It is "" for other text, and if that saves nothing.
func compactText(text string) string {
	values := jsonValues(text)
	for i, value := range values {
		values[i] = rawjson.Compact(value)
	}
	if compact := strings.Join(values, "\n"); len(compact) < len(strings.TrimSpace(text)) {
		return compact
	}
	return ""
}
