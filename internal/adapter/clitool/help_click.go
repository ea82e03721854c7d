package clitool

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// clickValues rewrites Click's and Typer's names of types as other help has them.
func clickValues(values []string) []string {
	whole := strings.Join(values, " ")
	inner := strings.Trim(whole, "<>[]")
	switch {
	case strings.HasSuffix(strings.ToLower(inner), " range"):
		return []string{firstWord(inner)}
	case !strings.Contains(inner, "|") || len(values) > 1:
		return values
	case strings.Contains(inner, "%") || inner != strings.ToLower(inner): // Formats of a date, or kinds of value.
		return []string{"TEXT"}
	default: // The brackets hold choices, and do not make the value optional.
		return []string{"(" + inner + ")"}
	}
}

// dashed returns which values of a page's options may start with a dash. Click
// reads even an attached one as an option if the value is optional, which its
// help does not show. nopt does so for any option that takes text.
func (p page) dashed() string {
	if p.style == nopt {
		return dashedNever
	}
	if p.style != click {
		return ""
	}
	// Beside an option such as -1, even a negative number may be read as one.
	isNumber := func(s spelling) bool { return negativeNumber().MatchString(s.flag) }
	for _, o := range p.options {
		if slices.ContainsFunc(o.spellings, isNumber) || negativeNumber().MatchString(o.opposite) {
			return dashedNever
		}
	}
	return dashedNumbers
}

var valueCount = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`requires ([2-9]|[1-9]\d) arguments`)
})

// probeValueCounts finds out how many values Click's "--point FLOAT..." takes. With
// a wrong count, values would become operands or operands values. Click names
// the count when the values are missing, before it runs the command.
func (s *Scanner) probeValueCounts(ctx context.Context, request []string, p page) {
	for i, o := range p.options {
		shown := o.primary()
		value, isSeveral := strings.CutSuffix(strings.Join(shown.values, " "), "...")
		if !isSeveral {
			continue
		}
		output, _, _ := s.capture(ctx, append(slices.Clip(request), shown.flag))
		match := valueCount().FindStringSubmatch(output)
		if match == nil {
			continue
		}
		count, _ := strconv.Atoi(match[1])
		shown.values = strings.Fields(strings.Trim(value, "<>"))
		if len(shown.values) != count {
			shown.values = slices.Repeat(clickValues([]string{value}), count)
		}
		p.options[i].spellings = append([]spelling{shown}, o.spellings...)
	}
}
