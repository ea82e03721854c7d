package batch

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
)

// separators are those with which spreadsheets save a table.
const separators = ",\t;"

// table is the header of CSV or TSV.
type table struct {
	tool      schema.Tool
	separator rune
	// isSpaced is set if the header has a space after a separator, as in "a, b". That is then no part of a cell.
	isSpaced bool
	// columns are settings without a value. One without a name, as spreadsheets add at the end, must stay empty.
	columns []schema.Setting
}

// readTable yields the rows of a table, if the input starts with a header. Otherwise it reports false.
func (r *reader) readTable(tool schema.Tool) bool {
	line, candidates := r.readContent(), separators
	declared, isDeclared := strings.CutPrefix(strings.Trim(string(line[:min(len(line), 16)]), "\"\r\n"), "sep=")
	if isDeclared && utf8.RuneCountInString(declared) == 1 { // Excel reads and writes such a first line.
		line, candidates = r.readContent(), declared
	}
	if line == nil {
		return true
	}
	header, unknown := findHeader(line, candidates, tool)
	switch {
	case header != nil:
		r.readRows(header)
		return true
	case unknown != "":
		r.emit(Item{Number: r.lines, Unit: Line, Err: fault.New(fault.InvalidJSONArguments,
			"this is neither JSON nor a table's header, since %.60q is no parameter", unknown).
			Detail("%s", tool.Signature()).Suggest("rename or remove that column")})
		line = r.readContent()
	}
	r.refuseRows(line, tool)
	return false
}

func startsJSON(line []byte) bool { return strings.IndexByte("{[", firstByte(line)) >= 0 }

// refuseRows refuses a line and those after it, up to the first that starts JSON. Rows get the same error, so that
// a long table without a header is reported as one range.
func (r *reader) refuseRows(line []byte, tool schema.Tool) {
	noHeader := fault.New(fault.InvalidJSONArguments, "this is no JSON, and the input does not start with a header").
		Detail("%s", tool.Signature()).Suggest("start a table with a line that names parameters")
	for ; line != nil; line = r.readContent() {
		if startsJSON(line) {
			r.giveBack(line)
			return
		}
		item := Item{Number: r.lines, Unit: Line}
		switch header, _ := findHeader(line, separators, tool); {
		case header != nil:
			item.Err = fault.New(fault.InvalidJSONArguments, "this is a table's header, but not the first line").
				Suggest("remove the lines above it")
		case bytes.ContainsAny(line, separators):
			item.Err = noHeader
		default:
			item.Text = line
		}
		r.emit(item)
	}
}

// findHeader is parseHeader with the first of some separators that fits.
func findHeader(line []byte, candidates string, tool schema.Tool) (_ *table, unknown string) {
	if startsJSON(line) {
		return nil, ""
	}
	for _, separator := range candidates {
		header, other := parseHeader(line, separator, tool)
		if header != nil {
			return header, ""
		}
		unknown = cmp.Or(other, unknown)
	}
	return nil, unknown
}

// parseHeader returns a table if each cell of a line names a parameter. If only some do, it returns the first
// cell that does not.
func parseHeader(line []byte, separator rune, tool schema.Tool) (_ *table, unknown string) {
	t := &table{tool: tool, separator: separator}
	t.isSpaced = separator != '\t' && bytes.Contains(line, []byte(string(separator)+" "))
	cells, _ := t.newReader(bytes.NewReader(line)).Read()
	declared := 0
	for _, cell := range cells {
		name := strings.TrimSpace(cell)
		target, _ := tool.Parameters().Resolve(tool.ResolveFlag(name))
		t.columns = append(t.columns, schema.Setting{Path: target.Path, Node: target.Node, Typed: name})
		if target.Declared && name != "" {
			declared++
		} else if unknown == "" {
			unknown = name
		}
	}
	if declared == 0 {
		return nil, ""
	} else if unknown != "" {
		return nil, unknown
	}
	return t, ""
}

func (t *table) newReader(in io.Reader) *csv.Reader {
	rows := csv.NewReader(in)
	rows.Comma, rows.FieldsPerRecord = t.separator, -1
	rows.TrimLeadingSpace = t.isSpaced
	return rows
}

func (r *reader) readRows(t *table) {
	source := &rowSource{reader: r}
	rows := t.newReader(source)
	for !r.isDone {
		source.firstLine, source.size = 0, 0
		cells, err := rows.Read()
		if errors.Is(err, csv.ErrBareQuote) && source.firstLine == r.lines { // Such as 5" in a hand-made table.
			lenient := t.newReader(bytes.NewReader(source.line))
			lenient.LazyQuotes = true
			cells, err = lenient.Read()
		}
		item := Item{Number: source.firstLine, Unit: Line}
		syntax, isSyntax := errors.AsType[*csv.ParseError](err)
		switch {
		case errors.Is(err, io.EOF), err == nil && !slices.ContainsFunc(cells, hasContent):
			continue
		case isSyntax:
			item.Err = fault.New(fault.InvalidArguments, "the row is not valid CSV: %v", syntax.Err).
				Detail("it was read up to line %d", r.lines).
				Suggest(`put a cell that has a " in quotes, and double that "`)
		case err != nil:
			item.Err, r.isDone = err, true
		default:
			item.Text, item.Err = t.arguments(cells)
		}
		r.emit(item)
	}
}

func hasContent(cell string) bool { return strings.TrimSpace(cell) != "" }

// rowSource gives package csv one line at a time, so that rows stream, are numbered, and have a bound.
type rowSource struct {
	*reader
	// line is the last one read, and rest is what csv has not taken of it.
	line, rest []byte
	// firstLine and size are those of the row so far.
	firstLine, size int
}

func (s *rowSource) Read(p []byte) (int, error) {
	if len(s.rest) == 0 {
		if s.firstLine == 0 {
			s.line = s.readContent()
			s.firstLine = s.lines
		} else {
			s.line = s.readLine()
		}
		s.rest = s.line
	}
	if s.size > rawjson.MaxMessage {
		return 0, rawjson.TooLarge("the row")
	} else if s.line == nil {
		return 0, io.EOF
	}
	count := copy(p, s.rest)
	s.rest, s.size = s.rest[count:], s.size+count
	return count, nil
}

// arguments returns a row as an object, with each cell typed as name=value is. An empty cell gives no argument,
// unless its parameter is required.
func (t *table) arguments(cells []string) (json.RawMessage, error) {
	if len(cells) != len(t.columns) {
		const mismatch = "the row has %d cells, and the header %d"
		return nil, fault.New(fault.InvalidArguments, mismatch, len(cells), len(t.columns)).
			Suggest("give every cell, and put one that has a %q in quotes", t.separator)
	}
	var settings []schema.Setting
	for i, setting := range t.columns {
		setting.Value = cells[i]
		switch {
		case !utf8.ValidString(setting.Value):
			return nil, fault.New(fault.InvalidArguments, "the row is not UTF-8 text").
				Suggest("save the table as CSV UTF-8, or convert it with iconv")
		case setting.Typed == "" && hasContent(setting.Value):
			return nil, fault.New(fault.InvalidArguments, "cell %d has a value, but its column has no name", i+1).
				Suggest("name the column in the header, or remove it")
		case setting.Typed != "" && (setting.Value != "" || t.isRequired(setting)):
			settings = append(settings, setting)
		}
	}
	object, problem := t.tool.Parameters().Assemble(json.RawMessage("{}"), settings, false)
	if problem != nil {
		return nil, problem.Fault(t.tool, settings)
	}
	return object, nil
}

func (t *table) isRequired(column schema.Setting) bool {
	return slices.ContainsFunc(t.tool.Parameters().Properties(), func(p schema.Property) bool {
		return p.Required && p.Name == column.Path.String()
	})
}
