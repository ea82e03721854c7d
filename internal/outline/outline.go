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
	const maxSize, maxElements = 1000, 20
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

// line describes a group of objects, or the whole value.
type line struct {
	group *group
	// isOuter is set for the first two levels of objects.
	isOuter bool
	// shown is empty while the line is left out.
	shown string
}

// explore returns a line for each group of objects, in the order of their depth.
func explore(value string, opts options) []*line {
	root := newGroup("", []string{value}, &opts)
	var lines []*line
	if !root.isOnlyRecords() {
		lines = append(lines, &line{group: root, isOuter: true})
	}
	level := root.records(nil)
	for depth := 0; len(level) > 0 && len(lines) < maxLines; depth++ {
		var next []*group
		for _, records := range level[:min(len(level), maxLines-len(lines))] {
			lines = append(lines, &line{group: records.asRecords(), isOuter: depth < 2})
			for _, member := range records.members()[:min(len(records.members()), maxLines*2)] {
				next = member.records(next)
			}
		}
		level = next
	}
	return lines
}

// layOut spends room on names before types, and on types before samples. Outer lines get each before inner ones.
func layOut(lines []*line, room int, most detail) string {
	const omission = "… deeper keys are left out\n"
	room -= len(omission)
	show := func(isOuter bool, level detail) {
		for _, l := range lines {
			if l.isOuter != isOuter || level > most || level > names && l.shown == "" {
				continue
			}
			if shown, isWhole := l.group.line(level, MaxSize); isWhole && len(shown)-len(l.shown) <= room {
				room -= len(shown) - len(l.shown)
				l.shown = shown
			}
		}
	}
	for _, l := range lines { // An outer line that is too long gets as many names as fit.
		if shown, _ := l.group.line(names, room); l.isOuter && len(shown) <= room {
			room -= len(shown)
			l.shown = shown
		}
	}
	show(true, types)
	show(false, names)
	show(true, shortSamples)
	show(false, types)
	show(false, shortSamples)
	show(true, longSamples)

	var out strings.Builder
	isWhole := len(lines) < maxLines
	for _, l := range lines {
		out.WriteString(l.shown)
		isWhole = isWhole && l.shown != "" && l.group.depth < maxDepth
	}
	if !isWhole {
		out.WriteString(omission)
	}
	return out.String()
}
