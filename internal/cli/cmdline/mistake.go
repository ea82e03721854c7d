package cmdline

import (
	"mcp-cli/internal/fault"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
)

// Mistake is the cause of an error of Parse or Bind that package suggest may be able to correct.
type Mistake struct {
	Kind MistakeKind
	// Flag is the flag at fault as it was typed, without its value.
	Flag string
	// Problem is set for BadArgument and LooseWords.
	Problem *schema.Problem
}

// MistakeKind says what is wrong with a command line.
type MistakeKind int

// The kinds of mistake.
const (
	UnknownFlag    MistakeKind = iota
	MisplacedFlag              // A flag that chooses the servers follows a tool's address.
	OneDash                    // A tool's flag has one dash.
	FlagBesideJSON             // A tool's flag stands beside JSON, which makes every flag ours.
	BadArgument                // An argument has an unknown name, or no value.
	LooseWords                 // Some words are neither JSON nor name=value.
	SplitJSON                  // The JSON is several words, as its quotes are missing.
)

func (*Mistake) Error() string { return "a mistake on the command line" }

func unknownFlag(name string) error {
	return fault.New(fault.Usage, "unknown flag %s", text.Clip(name, 60)).
		Suggest("mcp-cli help flags").Because(&Mistake{Kind: UnknownFlag, Flag: name})
}
