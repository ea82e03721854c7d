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

	agent agentRule
}

// Verbs are all the verbs. Their names and aliases are the reserved words.
var Verbs = []Verb{
	{Name: "list", Aliases: []string{"ls", "tools"}, TakesAddress: true, agent: allowed},
	{Name: "info", Aliases: []string{"describe"}, TakesAddress: true, agent: allowed},
	{Name: "call", TakesAddress: true, agent: allowed},
	{Name: "grep", agent: allowed},
	{Name: "search", agent: allowed},
	{Name: "resources", Kind: schema.Resources, agent: allowed},
	{Name: "read", Aliases: []string{"get"}, TakesAddress: true, Kind: schema.Resources, agent: allowed},
	{Name: "prompts", Kind: schema.Prompts, agent: allowed},
	{Name: "prompt", TakesAddress: true, Kind: schema.Prompts, agent: allowed},
	{Name: "complete", TakesAddress: true, Kind: schema.Prompts, agent: allowed},
	{Name: "jobs", agent: allowed},
	{Name: "ping", agent: allowed},
	{Name: "auth", agent: refused},
	{Name: "add", agent: refused},
	{Name: "remove", agent: refused},
	{Name: "import", agent: refused},
	{Name: "link", agent: refused},
	{Name: "doctor", agent: allowed},
	{Name: "serve", agent: allowed},
	{Name: "chat", agent: refused},
	{Name: "scan", agent: refused},
	{Name: "skill", agent: allowed},
	{Name: "completion", agent: refused},
	{Name: "ps", agent: allowed},
	{Name: "logs", agent: allowed},
	{Name: "stop", agent: allowed},
	{Name: "help", agent: allowed},
	{Name: "version", agent: allowed},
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
