// Package clitool serves a command-line program as tools. It reads the
// program's help into a file that people review, and runs what that file allows.
package clitool

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"mcp-cli/internal/rawjson"
)

// formatVersion is the newest format that we read. See oldestVersion for the one that we write.
const formatVersion = 2

// These are the names of the arguments that are not options.
const (
	operandsName = "args"
	restName     = "rest"
	stdinName    = "stdin"
)

// These placeholders stand for an argument's values in its flag.
const (
	oneValue  = "{}"
	allValues = "{}..."
)

// These are the values of Arg.Dashed, which say what may start with a dash.
const (
	dashedNever   = "never"
	dashedNumbers = "numbers"
	dashedSigned  = "signed" // A digit must follow, as in -10M.
	dashedAny     = "any"
)

// File describes a program. docs/programs.md explains each key.
type File struct {
	Version     int    `json:"version"`
	Command     Words  `json:"command"`
	Description string `json:"description,omitempty"`
	Tools       []Tool `json:"tools,omitempty"`
}

// Tool is a subcommand, or a program that has none.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Subcommand is nil until it is taken from the name.
	Subcommand []string `json:"subcommand"`
	// EndOfOptions says that all after "--" is an operand, with its meaning unchanged.
	EndOfOptions bool  `json:"endOfOptions,omitempty"`
	ReadOnly     bool  `json:"readOnly,omitempty"`
	Args         []Arg `json:"args,omitempty"`
}

// Arg is an option, an operand or the standard input.
type Arg struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Required bool   `json:"required"`
	// Flag is how the argument is written, such as "--lines={}".
	Flag string `json:"flag,omitempty"`
	// OptionalValue lets true stand for the flag alone.
	OptionalValue bool `json:"optionalValue,omitempty"`
	// Greedy says that the flag alone would take the next word for its value.
	Greedy bool `json:"greedy,omitempty"`
	// Opposite names the switch that false stands for, if that is not the --no- form.
	Opposite string `json:"opposite,omitempty"`
	// Dashed says which values may start with a dash, whether or not they are attached.
	Dashed string `json:"dashed,omitempty"`
	// Repeatable lets a string be given several times. Unlike an array's, a single value never splits at commas.
	Repeatable bool `json:"repeatable,omitempty"`
	// AfterOperands puts the option behind the operands.
	AfterOperands bool `json:"afterOperands,omitempty"`
	// EndsAt has the words that would end a list of values early, and so are no values.
	EndsAt []string `json:"endsAt,omitempty"`
	// CSV says that the program splits each value at commas outside quotes.
	CSV  bool     `json:"csv,omitempty"`
	Enum []string `json:"enum,omitempty"`
	// Level is how many words of the subcommand precede the option. Nil means all.
	Level       *int   `json:"level,omitempty"`
	Stdin       bool   `json:"stdin,omitempty"`
	Description string `json:"description"`
}

func (a Arg) isOperand() bool { return a.Flag == oneValue }

// oldestVersion returns the oldest format that can hold the tools. A reader of version 1 ignores the keys that it
// does not know, and would run another command line than the file says.
func oldestVersion(tools []Tool) int {
	needsVersion2 := func(a Arg) bool {
		return a.AfterOperands || a.EndsAt != nil || a.Dashed == dashedSigned || a.Dashed == dashedAny
	}
	for _, tool := range tools {
		if slices.ContainsFunc(tool.Args, needsVersion2) {
			return 2
		}
	}
	return 1
}

// Words is a command. In JSON, one word is a string and several are a list.
type Words []string

// MarshalJSON implements json.Marshaler.
func (w Words) MarshalJSON() ([]byte, error) {
	if len(w) == 1 {
		return rawjson.Marshal(w[0]), nil
	}
	return rawjson.Marshal([]string(w)), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (w *Words) UnmarshalJSON(data []byte) error {
	if word := rawjson.Parse(data).Str; word != "" {
		*w = Words{word}
		return nil
	}
	return json.Unmarshal(data, (*[]string)(w))
}

// JSON lays the file out with one argument a line, to be read and pruned.
func (f File) JSON() []byte {
	tools := make([]string, len(f.Tools))
	for i, tool := range f.Tools {
		args := make([]string, len(tool.Args))
		for j, arg := range tool.Args {
			args[j] = string(rawjson.Marshal(arg))
		}
		tool.Args = nil
		tools[i] = withList(tool, "args", args, "    ")
	}
	f.Tools = nil
	return []byte(withList(f, "tools", tools, "") + "\n")
}

// withList writes an object with one key a line, and a list as its last key.
func withList(object any, key string, elements []string, indent string) string {
	var out strings.Builder
	out.WriteString("{\n")
	for _, member := range rawjson.Members(rawjson.Marshal(object)) {
		fmt.Fprintf(&out, "%s  %q: %s,\n", indent, member.Key, member.Value)
	}
	fmt.Fprintf(&out, "%s  %q: [", indent, key)
	separator := ""
	for _, element := range elements {
		fmt.Fprintf(&out, "%s\n%s    %s", separator, indent, element)
		separator = ","
	}
	fmt.Fprintf(&out, "\n%s  ]\n%[1]s}", indent)
	return out.String()
}
