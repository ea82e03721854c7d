package rawjson

import (
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// Document follows JSON pointers. It caches the members of each value on a
// pointer's way, so that later pointers do not scan the text again.
type Document struct {
	Root     gjson.Result
	children sync.Map // pointer → map[string]gjson.Result
}

// At returns the value at a pointer, which may not exist.
func (d *Document) At(pointer string) gjson.Result {
	steps := strings.Split(pointer, "/")
	if steps[0] != "" {
		return gjson.Result{}
	}
	current, passed := d.Root, 0
	for _, step := range steps[1:] {
		children, isKnown := d.children.Load(pointer[:passed])
		if !isKnown {
			children = childrenOf(current)
			d.children.Store(pointer[:passed], children)
		}
		key := strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
		current = children.(map[string]gjson.Result)[key]
		if !current.Exists() {
			break
		}
		passed += 1 + len(step)
	}
	return current
}

func childrenOf(value gjson.Result) map[string]gjson.Result {
	if !value.IsArray() {
		return value.Map()
	}
	children := map[string]gjson.Result{}
	for i, element := range value.Array() {
		children[strconv.Itoa(i)] = element
	}
	return children
}
