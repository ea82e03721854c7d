package result

import (
	"encoding/csv"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// maxCells bounds a table, whose size is a product if its rows have different keys.
const maxCells = 50_000_000

var errNoTable = errors.New("it needs a list of objects")

// toCSV returns objects as a table, with a column for each key in the order of first use.
func toCSV(objects []string) (string, error) {
	var header []string
	columns := map[string]int{}
	for _, object := range objects {
		if object[0] != '{' {
			return "", errNoTable
		}
		for key := range gjson.Parse(object).All() {
			if _, isKnown := columns[key.Str]; !isKnown {
				columns[key.Str] = len(header)
				header = append(header, asInertText(key.Str))
			}
		}
	}
	if len(header) == 0 {
		return "", nil
	}
	if len(objects) > maxCells/len(header) {
		return "", errors.New("the table is over the limit of 50 million cells")
	}

	var out strings.Builder
	table := csv.NewWriter(&out)
	write := func(row []string) {
		if len(row) == 1 && row[0] == "" { // Readers skip an empty line.
			table.Flush()
			out.WriteString("\"\"\n")
			return
		}
		_ = table.Write(row)
	}
	write(header)
	row := make([]string, len(header))
	for _, object := range objects {
		clear(row)
		for key, value := range gjson.Parse(object).All() {
			row[columns[key.Str]] = cellOf(value)
		}
		write(row)
	}
	table.Flush()
	return out.String(), nil
}

func cellOf(value gjson.Result) string {
	switch value.Type {
	case gjson.Null:
		return ""
	case gjson.String:
		return asInertText(value.Str)
	}
	return rawjson.Compact(value.Raw)
}

// asInertText puts an apostrophe before a string that a spreadsheet would take for a formula.
func asInertText(s string) string {
	start := strings.TrimLeft(s, " \n")
	if start != "" && strings.ContainsAny(start[:1], "=+-@\t\r") {
		return "'" + s
	}
	return s
}
