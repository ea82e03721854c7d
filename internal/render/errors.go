package render

import (
	"strings"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
)

// Error prints a failure with its details and suggestion.
func (s *Stream) Error(failure *fault.Error) {
	out := s.Paint(Red, "Error ["+string(failure.Code)+"]:") + " " + s.Safe(failure.Message) + "\n"
	if failure.Details != "" {
		out += "  Details: " + s.Safe(strings.ReplaceAll(failure.Details, "\n", "\n    ")) + "\n"
	}
	if failure.Suggestion != "" { // Not indented, since it may be a command to copy.
		out += "  Suggestion: " + s.Paint(Cyan, failure.Suggestion) + "\n"
	}
	s.Print(out)
}

// ErrorLine prints only the first line of a failure.
func (s *Stream) ErrorLine(failure *fault.Error) {
	line, _, _ := strings.Cut(failure.Message, "\n")
	s.Error(fault.New(failure.Code, "%s", line))
}

// ErrorJSON prints a failure for --json.
func (s *Stream) ErrorJSON(failure *fault.Error) {
	s.JSON(rawjson.Object{}.With("error", failure).JSON())
}

// Warning prints a problem that did not stop the command.
func (s *Stream) Warning(message string) {
	s.Print(s.Paint(Yellow, "Warning:") + " " + s.Safe(message) + "\n")
}

// Findings prints what a check found out about one thing, and then its faults.
func (s *Stream) Findings(name, facts string, faults []*fault.Error) {
	verdict := s.Paint(Cyan, "ok  ")
	if len(faults) > 0 {
		verdict = s.Paint(Red, "FAIL")
	}
	s.Print(verdict + " " + s.Paint(Bold, lineEndEscaper.Replace(name)) + ": ")
	s.Entry(facts, "")
	for _, failure := range faults {
		s.findingLine(string(failure.Code), failure.Message)
		s.findingLine("  Details", failure.Details)
		s.findingLine("  Fix", failure.Suggestion)
	}
}

// findingLine prints labelled text under a finding, unless the text is empty.
func (s *Stream) findingLine(label, untrusted string) {
	if untrusted != "" {
		s.Line("     " + label + ": " + strings.ReplaceAll(untrusted, "\n", "\n         "))
	}
}
