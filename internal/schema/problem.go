package schema

import (
	"cmp"
	"fmt"
	"strings"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/text"
)

// Problem is why arguments cannot be sent.
type Problem struct {
	// Path leads to the value at fault. Name, if set, is that path as the caller wrote it.
	Path Path
	Name string
	// Reason follows the name in a message, as in "is unknown". It is only for people to read.
	Reason string
	// Missing are the required members that the object at Path lacks.
	Missing []string
	// SuggestedName, or SuggestedValue in place of Value, would probably fix it.
	SuggestedName, Value, SuggestedValue string

	// isWrongType marks a value of the wrong type, or one outside an enum.
	isWrongType bool
	// isRuledOut marks the problem of a union's branch that the value is not meant for.
	isRuledOut bool
}

// Fault returns the problem as an error that shows the tool's signature.
func (p *Problem) Fault(tool Tool, settings []Setting) *fault.Error {
	message := p.explain(settings)
	if meant := cmp.Or(p.SuggestedName, p.SuggestedValue); meant != "" {
		message += fmt.Sprintf("; did you mean %s?", meant)
	}
	return fault.New(fault.InvalidArguments, "%s", message).Detail("%s", tool.Signature())
}

// explain names the argument as the settings spell it, and gives the reason.
func (p *Problem) explain(settings []Setting) string {
	name := p.typedName(settings)
	switch {
	case p.Name != "":
		name = p.Name
	case len(p.Missing) > 0:
		names := make([]string, len(p.Missing))
		for i, key := range p.Missing {
			names[i] = p.Path.member(key).String()
		}
		return "missing " + strings.Join(names, ", ")
	case name == "":
		name = "the object of arguments"
	}
	return text.Clip(name, 100) + " " + p.Reason
}

// typedName returns Path, with its start spelled as in the setting that covers the most of it.
func (p *Problem) typedName(settings []Setting) string {
	name := p.Path.String()
	covered := 0
	for _, setting := range settings {
		if len(setting.Path) > covered && p.Path.HasPrefix(setting.Path) {
			covered = len(setting.Path)
			name = append(Path{{Key: setting.Typed}}, p.Path[covered:]...).String()
		}
	}
	return name
}

// closeness scores how near a value came to fitting a branch of a union. It grows with how deep
// in the value the problem lies.
func (p *Problem) closeness() int {
	closeness := 4 * len(p.Path)
	if len(p.Missing) > 0 {
		closeness += 2
	}
	if p.isWrongType {
		closeness -= 3
	}
	if p.isRuledOut {
		closeness -= 1000
	}
	if p.SuggestedValue != "" {
		closeness++
	}
	return closeness
}
