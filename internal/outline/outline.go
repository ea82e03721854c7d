// Package outline describes a value in a few lines, from which a reader can write a jq filter for it.
//
// Each line starts with the jq path of the objects that it describes, and the outer ones come first:
//
//	. {.total: number 2, .items: list(2) of object}
//	.items[] {.id: number 7|8, .body?: string(812) "It fails when…"}
package outline

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/text"
)

const (
	// MaxSize is the most bytes of an outline.
	MaxSize = 1500
	// maxDepth bounds how often a byte of the value is scanned, which keeps the time linear.
	maxDepth = 12
	// maxLines bounds the groups that are looked at. No more could fit.
	maxLines = 100
)

// Of returns the outline of valid JSON. Its first line, which names the subject, keeps it from parsing as JSON.
func Of(subject, value string) string {
	header := fmt.Sprintf("Outline of %s (%s), by jq path; ? is a key that some lack, … is more:\n",
		subject, text.Size(int64(len(value))))
	return header + layOut(explore(value, options{}), MaxSize-len(header), longSamples)
}

// Types returns the keys and types of valid JSON, and nothing of its values. It reads only the first elements
// of a list.
func Types(value string) string {
	const maxSize, maxElements = 1000, 100
	return layOut(explore(value, options{hidesValues: true, maxElements: maxElements}), maxSize, types)
}

// Example returns a short filter that works on valid JSON, and gives a small part of it.
func Example(value string) string {
	const maxSteps, smallSize = 4, 2000
	at := newGroup("", []string{value}, &options{})
	for step := 0; step < maxSteps && (step == 0 || len(value) > smallSize); step++ {
		path, part := at.largestPart()
		if part == "" {
			break
		}
		at, value = newGroup(path, []string{part}, at.options), part
		if strings.HasSuffix(path, "[0]") && len(value) <= 4*smallSize {
			break
		}
	}
	if strings.HasPrefix(value, `"`) && len(value) > smallSize {
		return appendStep(at.path, fmt.Sprintf("[:%d]", smallSize))
	}
	return shownPath(at.path)
}

// ListPath returns the path of the list of objects that is the largest part of valid JSON, or "".
func ListPath(value string) string {
	const maxSteps = 4
	path := ""
	for step := 0; step < maxSteps && strings.HasPrefix(value, "{"); step++ {
		path, value = newGroup(path, []string{value}, &options{}).largestPart()
	}
	if !strings.HasPrefix(value, "[") || !gjson.Get(value, "0").IsObject() {
		return ""
	}
	return path
}
