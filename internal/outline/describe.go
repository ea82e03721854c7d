package outline

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/text"
)

// detail is how much a line says of each member.
type detail int

const (
	names detail = iota
	types
	// choices adds the values of a member that has only a few short ones, such as a status.
	choices
	shortSamples
	longSamples
)

func (g *group) field(level detail) string {
	name := appendStep("", g.stepTo(g.key))
	if g.isOptional {
		name += "?"
	}
	if level > names {
		return name + ": " + g.describe(level)
	}
	if g.embedded() != nil {
		return name + ": JSON string"
	}
	return name
}

// describe spells each type that a group's values have.
func (g *group) describe(level detail) string {
	if g.depth > maxDepth {
		return "…"
	}
	var all []string
	if len(g.objects) > 0 {
		all = append(all, g.describeObjects(level))
	}
	if len(g.lists) > 0 {
		all = append(all, g.describeLists(level))
	}
	if g.strings.count > 0 {
		all = append(all, g.describeStrings(level))
	}
	if g.numbers.count > 0 {
		all = append(all, "number"+samples(g.numbers, level))
	}
	if g.booleans.count > 0 {
		all = append(all, "boolean"+samples(g.booleans, level))
	}
	if g.nulls > 0 {
		all = append(all, "null")
	}
	return strings.Join(all, " or ")
}

func (g *group) describeObjects(level detail) string {
	values := g.mapValues()
	switch {
	case len(g.members()) == 0:
		return "{}"
	case values == nil:
		return "object"
	case g.hidesValues:
		return "map of " + values.describe(level)
	}
	var keys []string
	for _, member := range g.members() {
		keys = append(keys, quote(member.key, maxKeyLength))
	}
	maxKeysSize := map[detail]int{types: 1, choices: 1, shortSamples: 100, longSamples: 500}[level]
	return fmt.Sprintf("map(%s) from %s to %s", g.mapLengths, joinWithin(keys, maxKeysSize), values.describe(level))
}

func (g *group) describeLists(level detail) string {
	const maxRowLength = 120
	elements := g.elements()
	switch {
	case elements.count() == 0:
		return "[]"
	case g.hidesValues:
		return "list of " + elements.describe(level)
	}
	// In rows such as [7,"a"], the place of a value says more than samples of each type.
	isRows := len(g.lists) > 1 && g.listLengths.low == g.listLengths.high && !shareOneType([]*group{elements})
	if isRows && level >= shortSamples {
		row := text.EscapeControls(text.OneLine(text.Clip(g.lists[0], maxRowLength)))
		return fmt.Sprintf("list(%s) of %s, like %s", g.listLengths, elements.describe(types), row)
	}
	return fmt.Sprintf("list(%s) of %s", g.listLengths, elements.describe(level))
}

func (g *group) describeStrings(level detail) string {
	const minLongLength = 60
	facts, kind := g.text, "string"
	switch {
	case g.hidesValues:
	case facts.maxLines > 1 && g.strings.count == 1:
		kind += fmt.Sprintf("(%s, %d lines)", facts.lengths, facts.maxLines)
	case facts.lengths.high >= minLongLength:
		kind += fmt.Sprintf("(%s)", facts.lengths)
	}
	embedded := g.embedded()
	switch {
	case embedded == nil:
		return kind + samples(g.strings, level)
	case embedded.count() < g.strings.count:
		return kind + samples(g.strings, level) + " or JSON string (fromjson?: " + embedded.describe(level) + ")"
	}
	return "JSON " + kind + " (fromjson: " + embedded.describe(level) + ")"
}

func (s span) String() string {
	if s.low == s.high {
		return strconv.Itoa(s.low)
	}
	return fmt.Sprintf("%d-%d", s.low, s.high)
}

// samples returns, after a space, every distinct value if they are few and short. Otherwise it returns the first.
func samples(values scalars, level detail) string {
	if level < choices {
		return ""
	}
	maxLength, maxChoicesSize := 24, 70
	if level == longSamples {
		maxLength, maxChoicesSize = 60, 160
	}
	shown, isAll := distinctSamples(values, maxLength)
	repeats := values.count >= 2*len(shown) || values.count == 1
	switch {
	case isAll && repeats && (level > choices || len(shown) <= maxChoices/2):
		return " " + joinWithin(shown, maxChoicesSize)
	case level == choices, level == shortSamples && strings.HasPrefix(shown[0], `"http`): // Its start says little.
		return ""
	case isAll && level == longSamples && len(strings.Join(shown, "|")) <= maxChoicesSize, len(shown) == 1:
		return " " + strings.Join(shown, "|")
	case shown[0] == `""`:
		return " " + shown[1] + "|…"
	}
	return " " + shown[0] + "|…"
}

// distinctSamples returns the first distinct values, and reports whether those are all and none is cut.
func distinctSamples(values scalars, maxLength int) (shown []string, isAll bool) {
	isAll = !values.hasMore
	for _, value := range values.distinct {
		shown = append(shown, sample(value, maxLength))
		isAll = isAll && !strings.Contains(shown[len(shown)-1], "…")
	}
	return shown, isAll
}

func sample(value string, maxLength int) string {
	const maxDigits = 40
	if value[0] != '"' {
		return text.Clip(value, maxDigits)
	}
	return quote(gjson.Parse(value).Str, maxLength)
}

// joinWithin joins the first choice and those that fit in maxSize, and marks that there are more.
func joinWithin(choices []string, maxSize int) string {
	joined := choices[0]
	for _, choice := range choices[1:] {
		if len(joined)+len(choice) >= maxSize {
			return joined + "|…"
		}
		joined += "|" + choice
	}
	return joined
}
