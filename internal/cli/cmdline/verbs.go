package cmdline

import (
	"slices"

	"mcp-cli/internal/schema"
)

// Verb is what a command line asks for.
type Verb struct {
	Name    string
	Aliases []string
	// TakesAddress is set if a tool's address and its arguments may follow.
	TakesAddress bool
	// Kind is what the verb lists or addresses.
	Kind schema.Kind
}

// Verbs are all the verbs. Their names and aliases are the reserved words.
var Verbs = []Verb{
	{Name: "list", Aliases: []string{"ls", "tools"}, TakesAddress: true},
	{Name: "info", Aliases: []string{"describe"}, TakesAddress: true},
	{Name: "call", TakesAddress: true},
	{Name: "grep"},
	{Name: "search"},
	{Name: "resources", Kind: schema.Resources},
	{Name: "read", Aliases: []string{"get"}, TakesAddress: true, Kind: schema.Resources},
	{Name: "prompts", Kind: schema.Prompts},
	{Name: "prompt", TakesAddress: true, Kind: schema.Prompts},
	{Name: "complete", TakesAddress: true, Kind: schema.Prompts},
	{Name: "jobs"},
	{Name: "ping"},
	{Name: "auth"},
	{Name: "add"},
	{Name: "remove"},
	{Name: "import"},
	{Name: "link"},
	{Name: "doctor"},
	{Name: "serve"},
	{Name: "chat"},
	{Name: "scan"},
	{Name: "skill"},
	{Name: "completion"},
	{Name: "ps"},
	{Name: "logs"},
	{Name: "stop"},
	{Name: "help"},
	{Name: "version"},
}

// VerbNames returns the name of each verb.
func VerbNames() (names []string) {
	for _, verb := range Verbs {
		names = append(names, verb.Name)
	}
	return names
}

// FindVerb returns the verb that has a word as its name or as an alias.
func FindVerb(word string) (Verb, bool) {
	for _, verb := range Verbs {
		if verb.Name == word || slices.Contains(verb.Aliases, word) {
			return verb, true
		}
	}
	return Verb{}, false
}

// ServerWord returns the operand that means a server and nothing else, even if its name is a verb's.
func ServerWord(name string) string {
	if _, isVerb := FindVerb(name); isVerb {
		return name + "/"
	}
	return name
}
