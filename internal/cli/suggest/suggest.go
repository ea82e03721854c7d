// Package suggest gives an error the command that was probably meant. It changes a cmdline.Command, and never
// runs one. It offers no command that would do another deed than the one asked for.
package suggest

import (
	"errors"
	"slices"
	"strings"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/fault"
)

// correction is the cause of an error that another command would fix. That has no placeholder, so it can be
// checked for further mistakes.
type correction struct{ command cmdline.Command }

func (*correction) Error() string { return "a mistake that another command corrects" }

// Correct returns a failure with the command that fixes it, which Finish then prints.
func Correct(failure error, command cmdline.Command) *fault.Error {
	return fault.From(failure).Because(&correction{command})
}

func correctionOf(err error) (cmdline.Command, bool) {
	if fix, found := errors.AsType[*correction](err); found {
		return fix.command, true
	}
	return cmdline.Command{}, false
}

// Finish returns the error of a command with its final suggestion. Check returns the error that a corrected
// command would have, without acting, so that one suggestion corrects many mistakes.
func Finish(cmd cmdline.Command, err error, check func(cmdline.Command) error) *fault.Error {
	failure := fault.From(err)
	if suggestion := bestSuggestion(cmd, failure, check); suggestion != "" {
		failure.Suggestion = suggestion
	}
	failure.Suggestion = cmd.KeepingAgent(failure.Suggestion)
	hasMasks := strings.Contains(failure.Suggestion, "***") || strings.Contains(failure.Suggestion, "${")
	if hasMasks && cmd.Servers.HasSecrets() {
		const note = "the suggestion masks values that may be secret: put them back"
		failure.Details = strings.TrimSpace(failure.Details + "\n" + note)
	}
	return failure
}

// bestSuggestion returns "" if the failure's own is the best.
func bestSuggestion(cmd cmdline.Command, failure *fault.Error, check func(cmdline.Command) error) string {
	if cmd.Verb.Name == "add" && failure.Code == fault.Usage {
		if advice := forAdd(cmd, failure); advice != "" {
			return advice
		}
	}
	if corrected, found := correctionOf(forUnknownFlag(cmd, failure)); found {
		return correctFurther(corrected, check).String()
	}
	if failure.Code == fault.ConfigNotFound || failure.Code == fault.ServerNotFound {
		if moved, hasMoved := cmd.WithServerFlagsFirst(); hasMoved {
			return moved.String()
		}
	}
	return ""
}

func correctFurther(cmd cmdline.Command, check func(cmdline.Command) error) cmdline.Command {
	const maxMistakes = 64
	for range maxMistakes {
		reread, err := cmd.Reparse()
		if err == nil {
			err = check(reread)
		}
		next, found := correctionOf(forUnknownFlag(cmd, err))
		if !found || slices.Equal(next.Words(), cmd.Words()) {
			break
		}
		cmd = next
	}
	return cmd
}
