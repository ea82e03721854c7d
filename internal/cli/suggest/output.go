package suggest

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/jq"
	"mcp-cli/internal/schema"
)

// outputFlagFor returns our words for a flag with which other programs choose their output, or nil. It also
// reports whether the value leaves no doubt that the flag is about output.
func outputFlagFor(name, value string) (words []string, isSure bool) {
	switch name {
	case "--compact":
		return []string{"--jq", "."}, true
	case "--format":
		switch strings.ToLower(value) {
		case "json":
			return []string{"--json"}, true
		case "csv", "tsv", "table":
			return []string{"--csv"}, true
		case "raw", "text", "plain":
			return []string{"--raw"}, false
		}
		return []string{"--jq", "."}, false
	case "--query":
		if isFilter(value) {
			return []string{"--jq", value}, strings.IndexAny(value, ".[") == 0
		} else if isFilter("." + value) { // JMESPath has no dot at the start.
			return []string{"--jq", "." + value}, false
		}
		return []string{"--grep", value}, false
	}
	return nil, false
}

func isFilter(source string) bool {
	_, err := jq.Compile(source)
	return err == nil
}

// withOutputFlag corrects an unknown --format, --compact or --query that cannot be a tool's.
func withOutputFlag(cmd cmdline.Command, err error) (_ cmdline.Command, found bool) {
	mistake, _ := errors.AsType[*cmdline.Mistake](err)
	if mistake == nil || mistake.Kind != cmdline.UnknownFlag || !cmdline.LongFlagIn("--jq").Suits(cmd.Verb) {
		return cmd, false
	}
	if mistake.Flag == "--compact" {
		return cmd.WithFlagRenamed("--compact", "--jq=."), true
	}
	takesWords := cmd.Verb.Name == "search" || cmd.Verb.Name == "grep"
	corrected := cmd.ReplaceUnknownFlags(func(name, value string) ([]string, bool) {
		words, isSure := outputFlagFor(name, value)
		if name != mistake.Flag || words == nil {
			return nil, false
		}
		found = true
		if name == "--query" && takesWords && !isSure {
			return []string{value}, true
		}
		return words, true
	})
	return corrected, found
}

// withOutputFlagForArgument corrects the same flags after the address of a tool that does not have them. If one
// of the tool's parameters may have been meant, that wins, unless the value says otherwise.
func (c Call) withOutputFlagForArgument(problem *schema.Problem) (_ cmdline.Command, found bool) {
	arguments := c.Arguments()
	name := cmp.Or(problem.Name, "--"+problem.Path.String())
	at := slices.IndexFunc(arguments, func(a cmdline.Argument) bool { return a.Name == name })
	if at < 0 || c.declaresArgument(arguments[at]) || len(arguments) > maxGuessedNames {
		return c.Command, false
	}
	argument := arguments[at]
	words, isSure := outputFlagFor(argument.Name, argument.Value)
	if words == nil || !isSure && c.Tool().Parameters().GuessNames(c.givenNames())[c.settingIndex(at)] != "" {
		return c.Command, false
	}
	if argument.Name == "--compact" && cmdline.IsArgument(argument.Value) { // It took the next argument for its value.
		return c.WithArgument(argument.Replace("", argument.Value)).WithFlag(words[0], words[1:]...), true
	}
	return c.WithArguments(slices.Delete(arguments, at, at+1)).WithFlag(words[0], words[1:]...), true
}

// settingIndex returns the place of the nth argument among those that have a name.
func (c Call) settingIndex(nth int) (index int) {
	for _, argument := range c.Arguments()[:nth] {
		if argument.Name != "" {
			index++
		}
	}
	return index
}
