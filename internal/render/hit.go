package render

import (
	"strings"
	"unicode/utf8"

	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
)

// These limit the parts of a hit, in characters.
const (
	maxHitParameters = 180 // Optional parameters are left out past this.
	maxHitRequired   = 300 // Even required ones are cut here.
	maxHitSentence   = 120
)

// Hit prints a tool that a search found on one short line: its address, as
// much of its signature as fits, whether it is destructive, and its first sentence.
func (s *Stream) Hit(address string, tool schema.Tool, isDestructive bool) {
	sentence := text.Clip(text.FirstSentence(tool.Description()), maxHitSentence)
	if tool.Kind == schema.Resources || tool.Kind == schema.Skills { // A URI shows its variables, and a skill has none.
		s.Entry(address, sentence)
		return
	}
	s.Print(s.Paint(Bold, lineEndEscaper.Replace(address)))
	signature := "(" + briefParameters(tool) + ")"
	if isDestructive {
		signature += " [destructive]"
	}
	s.Entry(signature, sentence)
}

// briefParameters returns the parameters that fit in a hit. Required ones get their room first,
// since no call can be made without them.
func briefParameters(tool schema.Tool) string {
	properties := tool.Parameters().Properties()
	fields := make([]string, len(properties))
	room := maxHitParameters
	for i, property := range properties {
		fields[i] = property.Field(schema.Detail{Depth: 2, Choices: 4, Fields: 6})
		if property.Required {
			room -= utf8.RuneCountInString(fields[i] + ", ")
		}
	}
	var shown []string
	for i, property := range properties {
		if !property.Required {
			room -= utf8.RuneCountInString(fields[i] + ", ")
		}
		if property.Required || room >= 0 {
			shown = append(shown, fields[i])
		}
	}
	if len(shown) < len(fields) {
		shown = append(shown, "…")
	}
	return text.Clip(strings.Join(shown, ", "), maxHitRequired)
}
