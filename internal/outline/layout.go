package outline

import (
	"fmt"
	"strings"
)

// line describes a group of objects by their members, or the whole value by its types.
type line struct {
	path string
	// parts are the members, or else the whole value.
	parts     []*group
	isRecords bool
	// isOuter is set for the first two levels of objects.
	isOuter bool

	// shown holds the text of the first parts. It is empty while the line is left out.
	shown []string
}

// explore returns a line for each group of objects, in the order of their depth.
func explore(value string, opts options) []*line {
	root := newGroup("", []string{value}, &opts)
	var lines []*line
	if !root.hasRecords() {
		lines = append(lines, &line{parts: []*group{root}, isOuter: true})
	}
	level := root.records(nil)
	for depth := 0; len(level) > 0 && len(lines) < maxLines; depth++ {
		var next []*group
		for _, records := range level[:min(len(level), maxLines-len(lines))] {
			members := records.members()
			lines = append(lines, &line{path: records.path, parts: members, isRecords: true, isOuter: depth < 2})
			for _, member := range members {
				next = member.records(next)
			}
		}
		level = next
	}
	return lines
}

func (l *line) String() string {
	switch {
	case len(l.shown) == 0:
		return ""
	case !l.isRecords:
		return ". " + l.shown[0] + "\n"
	}
	fields := strings.Join(l.shown, ", ")
	if rest := len(l.parts) - len(l.shown); rest > 0 {
		fields += fmt.Sprintf(", … %d more keys", rest)
	}
	return shownPath(l.path) + " {" + fields + "}\n"
}

func (l *line) describe(part *group, level detail) string {
	if l.isRecords {
		return part.field(level)
	}
	return part.describe(max(level, types))
}

// layout shares out the room of an outline among its lines.
type layout struct {
	lines []*line
	room  int
}

// layOut gives room to what a filter needs most: outer keys, their types, inner keys, and the values to compare
// with. Samples get what is left.
func layOut(lines []*line, room int, most detail) string {
	const omission, outer, inner = "… deeper keys are left out\n", true, false
	l := layout{lines, room - len(omission)}
	for _, step := range []struct {
		isOuter bool
		level   detail
	}{
		{outer, names}, {outer, types}, {inner, names}, {outer, choices}, {outer, shortSamples},
		{inner, types}, {inner, choices}, {inner, shortSamples}, {outer, longSamples},
	} {
		for _, one := range lines {
			switch {
			case one.isOuter != step.isOuter || step.level > most:
			case step.level == names:
				l.add(one)
			default:
				l.refine(one, step.level)
			}
		}
	}

	var out strings.Builder
	isWhole := len(lines) < maxLines
	for _, one := range lines {
		out.WriteString(one.String())
		isWhole = isWhole && len(one.shown) > 0 && one.parts[0].depth <= maxDepth
	}
	if !isWhole {
		out.WriteString(omission)
	}
	return out.String()
}

// add shows a line with as many names as fit.
func (l *layout) add(one *line) {
	const frame = len(". {, … 1000 more keys}\n")
	size := len(one.path) + frame
	for _, part := range one.parts {
		name := one.describe(part, names)
		if size += len(name) + len(", "); size > l.room {
			break
		}
		one.shown = append(one.shown, name)
	}
	l.room -= len(one.String())
}

// refine says more of each part of a line, as far as that fits.
func (l *layout) refine(one *line, level detail) {
	for i, before := range one.shown {
		if after := one.describe(one.parts[i], level); len(after)-len(before) <= l.room {
			l.room -= len(after) - len(before)
			one.shown[i] = after
		}
	}
}
