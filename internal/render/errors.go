package render

import (
	"strings"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// Error prints a failure with its details and suggestion.
func (s *Stream) Error(failure *fault.Error) {
	out := s.styled(Red, "Error ["+string(failure.Code)+"]:") + " " + s.afterLabel(failure.Message, text.QuoteLabels) + "\n"
	if failure.Details != "" {
		out += "  Details: " + strings.ReplaceAll(s.afterLabel(failure.Details, text.QuoteLabels), "\n", "\n    ") + "\n"
	}
	if failure.Suggestion != "" { // Not indented, since it may be a command to copy.
		out += "  Suggestion: " + s.styled(Cyan, s.afterLabel(failure.Suggestion, text.QuoteLabelsInCommand)) + "\n"
	}
	s.Print(out)
}

// afterLabel prepares text that follows one of our labels, on any stream. Its later lines go through quote.
func (s *Stream) afterLabel(untrusted string, quote func(string) string) string {
	first, rest := text.CutLine(s.escape(untrusted))
	return text.EscapeRedraws(first) + quote(rest)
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
	s.Print(s.styled(Yellow, "Warning:") + " " + s.afterLabel(message, text.QuoteLabels) + "\n")
}

// Findings prints what a check found out about one thing, and then its faults and warnings.
func (s *Stream) Findings(name, facts string, faults, warnings []*fault.Error) {
	verdict := s.Paint(Cyan, "ok  ")
	if len(faults) > 0 {
		verdict = s.Paint(Red, "FAIL")
	} else if len(warnings) > 0 {
		verdict = s.Paint(Yellow, "warn")
	}
	s.Print(verdict + " " + s.Paint(Bold, lineEndEscaper.Replace(name)) + ": ")
	s.Entry(s.afterLabel(lineEndEscaper.Replace(facts), text.QuoteLabels), "")
	for _, failure := range faults {
		s.finding(string(failure.Code), failure)
	}
	for _, warning := range warnings {
		s.finding("Warning", warning)
	}
}

func (s *Stream) finding(label string, found *fault.Error) {
	s.findingLine(label, s.afterLabel(found.Message, text.QuoteLabels))
	s.findingLine("  Details", s.afterLabel(found.Details, text.QuoteLabels))
	s.findingLine("  Fix", s.afterLabel(found.Suggestion, text.QuoteLabelsInCommand))
}

// findingLine prints labelled text under a finding, unless the text is empty.
func (s *Stream) findingLine(label, prepared string) {
	if prepared != "" {
		s.Print("     " + label + ": " + strings.ReplaceAll(prepared, "\n", "\n         ") + "\n")
	}
}
