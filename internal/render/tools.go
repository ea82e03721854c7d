package render

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
)

// lineEndEscaper keeps a name from starting a line of its own.
var lineEndEscaper = strings.NewReplacer("\n", `\n`, "\r", `\r`)

// Names prints one server of a listing, with its tools' names.
func (s *Stream) Names(server, description string, tools []schema.Tool) {
	var out strings.Builder
	out.WriteString(s.heading(server, description))
	column := s.Width // On a terminal, the first name starts a new line.
	for _, tool := range tools {
		name := lineEndEscaper.Replace(text.Quote(tool.Name))
		gap := " "
		if s.Terminal {
			width := 2 + utf8.RuneCountInString(name)
			gap = "  "
			column += width
			if column > s.Width {
				gap = "\n  "
				column = width
			}
		}
		out.WriteString(gap)
		out.WriteString(s.Safe(name))
	}
	if len(tools) == 0 {
		out.WriteString(" (no tools)")
	}
	s.Print(out.String() + "\n")
}

// Summaries is Names with a line for each tool.
func (s *Stream) Summaries(server, description string, tools []schema.Tool) {
	s.Print(s.heading(server, description) + "\n")
	for _, tool := range tools {
		s.Print("  ")
		s.Entry(tool.Name, text.FirstSentence(tool.Description()))
	}
}

func (s *Stream) heading(server, description string) string {
	heading := s.Paint(Bold, lineEndEscaper.Replace(server))
	if description != "" {
		heading += " " + s.Paint(Dim, "("+text.OneLine(description)+")")
	}
	return heading + ":"
}

// Entry prints a name on one line, with a remark if there is one.
func (s *Stream) Entry(name, remark string) {
	if remark != "" {
		remark = " - " + remark
	}
	s.Print(s.Safe(lineEndEscaper.Replace(name)) + s.Paint(Dim, remark) + "\n")
}

// Signature prints how to call the tool at address, with a remark if there is one.
func (s *Stream) Signature(address string, tool schema.Tool, detail schema.Detail, remark string) {
	s.Print(s.Paint(Bold, lineEndEscaper.Replace(address)))
	s.Entry("("+tool.Parameters().Fields(detail)+")", remark)
}

// Tool prints a tool's description and whole input schema, and what it returns if that is known.
func (s *Stream) Tool(address string, tool schema.Tool, returns string) {
	s.toolHeader(address, tool)
	s.Print("Input schema: ")
	s.JSON([]byte(cmp.Or(tool.Input().Raw, "{}")))
	if returns != "" {
		s.Line(returns)
	}
}

// ToolHelp prints a tool's description, each of its parameters, and a command.
func (s *Stream) ToolHelp(address string, tool schema.Tool, example string) {
	s.toolHeader(address, tool)
	s.Print("\n")
	for _, parameter := range tool.Parameters().Outline() {
		s.Print("  " + s.Paint(Bold, lineEndEscaper.Replace(parameter.Name)) + ": ")
		s.Entry(parameter.Type, text.OneLine(parameter.Description))
	}
	for _, flag := range slices.Sorted(maps.Keys(tool.Flags)) {
		s.Entry("  "+flag+": the same as "+tool.Flags[flag], "")
	}
	s.Print("Example: " + s.Paint(Cyan, example) + "\n")
}

func (s *Stream) toolHeader(address string, tool schema.Tool) {
	s.Print(s.Paint(Bold, address) + s.Paint(Dim, effectLabel(tool)) + "\n")
	if description := strings.TrimSpace(tool.Description()); description != "" {
		s.Line(description)
	}
}

func effectLabel(tool schema.Tool) string {
	switch {
	case tool.IsReadOnly():
		return " (read-only)"
	case tool.Get("annotations.destructiveHint").Bool():
		return " (destructive)"
	}
	return ""
}
