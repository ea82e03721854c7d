package result

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/jq"
)

// Query says which part of a result is wanted, as a caller wrote it. Its steps apply in the order of the fields.
type Query struct {
	// OfJSON starts from the whole result as JSON, and not from its content.
	OfJSON bool
	JQ     string
	CSV    bool
	// Lines is a range such as 5-20, and Grep a regular expression. A line must pass both.
	Lines, Grep string
	Outline     bool
}

// Selects reports whether the query has any step.
func (q Query) Selects() bool { return q.NeedsValue() || q.choosesLines() }

// NeedsValue reports whether a step works on JSON, rather than on lines.
func (q Query) NeedsValue() bool { return q.JQ != "" || q.CSV || q.Outline }

func (q Query) choosesLines() bool { return q.Lines != "" || q.Grep != "" }

// Flags returns the query as words of a command line.
func (q Query) Flags() (words []string) {
	add := func(isSet bool, flag ...string) {
		if isSet {
			words = append(words, flag...)
		}
	}
	add(q.OfJSON, "--json")
	add(q.JQ != "", "--jq", q.JQ)
	add(q.CSV, "--csv")
	add(q.Grep != "", "--grep", q.Grep)
	add(q.Lines != "", "--lines", q.Lines)
	add(q.Outline, "--outline")
	return words
}

// Selector is a valid query. The zero value selects nothing. It is for one goroutine, which closes it.
type Selector struct {
	Query
	filter      *jq.Filter
	pattern     *regexp.Regexp
	first, last int
}

// Compile checks a query, so that a bad one is refused before any call.
func (q Query) Compile() (_ Selector, err error) {
	s := Selector{Query: q}
	if q.JQ != "" {
		if s.filter, err = jq.Compile(q.JQ); err != nil {
			return s, fault.New(fault.Usage, "the jq filter is not valid, so nothing was sent: %v", err).
				Suggest(`write it as for jq, such as '.items[] | {id, name}', with an odd key as ."a-b"`)
		}
	}
	if q.Grep != "" {
		if s.pattern, err = regexp.Compile(q.Grep); err != nil {
			return s, fault.New(fault.Usage, "the grep pattern is not valid, so nothing was sent: %v", err).
				Suggest(`write it as for grep -E, with \ before a literal ( or [, and (?i) first to ignore case`)
		}
	}
	if s.first, s.last, err = parseRange(q.Lines); err != nil {
		return s, fault.New(fault.Usage, "the lines must be a range from 1, but are %.40q", q.Lines).
			Suggest("write 10-20, or 10 for one line, or 10- for all from there")
	}
	return s, nil
}

// Close ends the process of the filter, if it has one.
func (s Selector) Close() { s.filter.Close() }

// parseRange reads A-B, A- or A. An empty range is every line.
func parseRange(lines string) (first, last int, err error) {
	if lines == "" {
		return 1, math.MaxInt, nil
	}
	from, to, isRange := strings.Cut(lines, "-")
	first, err = strconv.Atoi(from)
	switch {
	case err != nil:
	case !isRange:
		last = first
	case to == "":
		last = math.MaxInt
	default:
		last, err = strconv.Atoi(to)
	}
	if err == nil && (first < 1 || last < first) {
		err = errors.New("the range is empty")
	}
	return first, last, err
}

func formatRange(first, last int) string { return fmt.Sprintf("%d-%d", first, last) }
