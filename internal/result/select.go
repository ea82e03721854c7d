package result

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/outline"
	"mcp-cli/internal/rawjson"
)

// part is what is left of a result after some steps of a query.
type part struct {
	// text is what would be printed.
	text string
	// values are the JSON values that the text stands for, or nil.
	values []string
	// isFiltered is set if they are a filter's outputs.
	isFiltered bool
	// source is the text from which lines were chosen.
	source string
	// skipped is what the text lacks in its middle, which an excerpt leaves out anyway.
	skipped gap
}

// selectFrom applies the steps of the query, but for the outline.
func (s Selector) selectFrom(ctx context.Context, c *Content) (p part, err error) {
	if s.OfJSON {
		p.text = rawjson.Compact(rawjson.Text(c.JSON))
		p.values = []string{p.text}
	} else {
		p.text = c.text()
	}
	if s.NeedsValue() && !s.OfJSON {
		if value := c.Value(); value != "" {
			p.values = []string{value}
		}
	}
	if s.filter != nil {
		if p, err = s.applyFilter(ctx, p); err != nil {
			return p, fmt.Errorf("the filter failed: %w", err)
		}
	}
	if s.CSV {
		if p, err = p.asTable(); err != nil {
			return p, fmt.Errorf("--csv failed: %w", err)
		}
	}
	if s.choosesLines() {
		p = part{text: s.chooseLines(p.text, false), source: p.text}
	}
	return p, nil
}

func (s Selector) applyFilter(ctx context.Context, p part) (part, error) {
	if p.values == nil {
		p.values = []string{rawjson.Text(rawjson.Marshal(p.text))}
	}
	outputs, err := s.filter.Run(ctx, p.values[0])
	filtered := part{isFiltered: true}
	var text strings.Builder
	text.Grow(len(outputs))
	for line := range strings.Lines(outputs) {
		output := strings.TrimSuffix(line, "\n")
		filtered.values = append(filtered.values, output)
		if output[0] == '"' {
			output = gjson.Parse(output).Str
		}
		text.WriteString(output)
		text.WriteByte('\n')
	}
	filtered.text = text.String()
	return filtered, err
}

// asTable takes one list of objects, or the objects that a filter gave one by one.
func (p part) asTable() (part, error) {
	rows := p.values
	isList := len(rows) == 1 && rows[0][0] == '['
	if !isList && !p.isFiltered {
		return p, errNoTable
	}
	if isList {
		rows = nil
		for row := range gjson.Parse(p.values[0]).Values() {
			rows = append(rows, row.Raw)
		}
	}
	table, err := toCSV(rows)
	return part{text: table}, err
}

// isEmpty reports whether a part has nothing but nulls and empty values, as a filter with a wrong key gives.
func (p part) isEmpty() bool {
	if !p.isFiltered {
		return p.text == ""
	}
	return !slices.ContainsFunc(p.values, hasData)
}

// hasData reports whether compact JSON has a number, a boolean, or a string that is neither empty nor a key.
func hasData(value string) bool {
	for value != "" {
		switch value[0] {
		case '{', '}', '[', ']', ',', ':':
			value = value[1:]
		case 'n':
			value = value[len("null"):]
		case '"':
			token := gjson.Parse(value).Raw
			if value = value[len(token):]; token != `""` && !strings.HasPrefix(value, ":") {
				return true
			}
		default:
			return true
		}
	}
	return false
}

// asJSON returns the one value that the printed text stands for, or "" if that is other text.
func (p part) asJSON() string {
	isString := func(value string) bool { return value[0] == '"' }
	if p.isFiltered && !slices.ContainsFunc(p.values, func(value string) bool { return !isString(value) }) {
		if values := jsonValues(p.text); values != nil && strings.ContainsAny(values[0][:1], "{[") {
			return asOneValue(values) // Strings are printed bare, and these spell JSON.
		}
		return ""
	}
	if p.values == nil {
		return ""
	}
	return asOneValue(p.values)
}

func (p part) outline() string {
	subject := "the result"
	switch {
	case p.isFiltered && len(p.values) > 1:
		subject = fmt.Sprintf("the filter's %d outputs as one list", len(p.values))
	case p.isFiltered:
		subject = "the filter's output"
	}
	if value := p.asJSON(); value != "" {
		return outline.Of(subject, value)
	}
	return outline.OfText(strings.TrimSuffix(subject, " as one list"), p.text)
}
