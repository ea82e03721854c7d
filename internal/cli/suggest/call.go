package suggest

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/pretty"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/toolbox"
)

// Call is a command that is bound to its tool, with what it has read.
type Call struct {
	cmdline.Command
	Server string
	// Object is the text that was given as the JSON of the arguments, from any source.
	Object []byte
	// IsPiped is set if that came from stdin unasked. An argument on the line would then make the command ignore it.
	IsPiped bool
	// Read are the line's settings, with the content of each file as its value.
	Read []schema.Setting
}

// With returns the command that calls the same tool with other arguments.
func (c Call) With(arguments ...string) string {
	words := []string{c.AddressOf(c.Server, c.Tool())}
	if c.Verb.Kind != schema.Tools {
		words = append([]string{c.Verb.Name}, c.Operands...)
	} else if _, isVerb := cmdline.FindVerb(words[0]); isVerb {
		words = []string{"call", words[0]}
	}
	if c.DryRun && !slices.Contains(arguments, "--help") {
		words = append([]string{"--dry-run"}, words...)
	}
	return c.Related(append(words, arguments...)...)
}

// Example returns a call of the tool with a placeholder for each required argument.
func (c Call) Example() string { return c.With(c.Tool().Parameters().ExampleWords()...) }

// For adds a suggestion to an error from binding the command, or from reading or validating its arguments.
// It returns other errors as they are.
func (c Call) For(err error) error {
	if mistake, found := errors.AsType[*cmdline.Mistake](err); found {
		return c.forMistake(err, mistake)
	}
	if fault.Is(err, fault.ApprovalRequired) && c.CanBeApproved() {
		return c.forApproval(fault.From(err))
	}
	return c.forArguments(err)
}

// forApproval suggests the same call behind --approved. Nothing of it is cut, since a person approves what is shown.
func (c Call) forApproval(failure *fault.Error) error {
	cmd := c.Command
	if word, _ := c.JSONWord(); c.IsPiped || word == "-" && !c.Call.Each {
		cmd = cmd.WithJSON(string(pretty.Ugly(c.Object)))
	}
	readsStdin := func(setting schema.Setting) bool { return setting.IsFile && setting.Value == "-" }
	if c.Call.Each || slices.ContainsFunc(c.Settings(), readsStdin) {
		failure.Detail("give it the same stdin")
	}
	return failure.Suggest("%s", cmd.WithApproval().Whole())
}

func (c Call) forMistake(err error, mistake *cmdline.Mistake) error {
	switch failure := fault.From(err); mistake.Kind {
	case cmdline.MisplacedFlag:
		moved, _ := c.WithServerFlagsFirst()
		return failure.Suggest("%s", moved)
	case cmdline.OneDash:
		return Correct(failure, c.WithTwoDashes())
	case cmdline.FlagBesideJSON:
		if corrected, found := c.withOutputFlagForArgument(&schema.Problem{Name: mistake.Flag}); found {
			return Correct(failure, corrected)
		}
		return Correct(failure, c.withoutDashes(mistake.Flag))
	case cmdline.BadArgument:
		return c.forBadName(mistake.Problem)
	case cmdline.LooseWords:
		return c.forLooseWords(failure)
	case cmdline.SplitJSON:
		return failure.Suggest("put the JSON in single quotes, or write: %s", c.Example())
	}
	return err
}

// withoutDashes writes a tool's flag as name=value.
func (c Call) withoutDashes(flag string) cmdline.Command {
	arguments := c.Arguments()
	argument := arguments[slices.IndexFunc(arguments, func(a cmdline.Argument) bool { return a.Name == flag })]
	value := argument.Value
	if strings.HasPrefix(value, "@") {
		value = "@" + value
	}
	return c.WithArgument(argument.Replace(argument.Setting.Path.String(), value))
}

func (c Call) forArguments(err error) error {
	if invalid, found := errors.AsType[*toolbox.InvalidArguments](err); found {
		err = c.forInvalid(fault.From(err), invalid)
	} else if errors.Is(err, ErrNoObject) {
		err = c.forBadJSON(fault.From(err))
	}
	if _, isCorrected := correctionOf(err); isCorrected {
		return err
	}
	if fault.Is(err, fault.InvalidArguments) || fault.Is(err, fault.InvalidJSONArguments) {
		if moved, found := c.withValuesMoved(fault.Is(err, fault.InvalidArguments)); found {
			return Correct(err, moved)
		}
	}
	return err
}

// ForLine adds a suggestion to the refusal of one line of --each.
func (c Call) ForLine(content []byte, err error) *fault.Error {
	failure := fault.From(err)
	if invalid, found := errors.AsType[*toolbox.InvalidArguments](err); found {
		failure = c.forInvalid(failure, invalid)
	} else {
		failure.Suggest("give JSON objects, an array of them, or CSV whose header names parameters")
	}
	line := string(bytes.TrimSpace(content))
	if parameter := c.Tool().Parameters().ParameterFor(line); parameter != "" { // All of stdin is one list.
		once := c.WithArguments(c.argumentsWithout("-")).WithoutFlag("parallel")
		return failure.Suggest("%s", once.WithArgumentForFlag("each", cmdline.Argument{Name: parameter, Value: "@-"}))
	}
	if corrected, found := correctionOf(failure); found {
		return failure.Suggest("%s", corrected)
	}
	return failure
}

// argumentsWithout returns the arguments, less a word that stands on its own.
func (c Call) argumentsWithout(word string) []cmdline.Argument {
	return slices.DeleteFunc(c.Arguments(), func(a cmdline.Argument) bool { return a.Name == "" && a.Value == word })
}

// WithAnswers returns the command less some answers to a server's questions, and with others or "--yes" added.
func (c Call) WithAnswers(added, removed []string) string {
	cmd := c.Command
	for _, answer := range removed {
		cmd = cmd.WithFlagValue("answer", answer, "")
	}
	if c.IsPiped { // Without its arguments the command would only inspect.
		object := string(pretty.Ugly(c.Object))
		if len(object) > cmdline.MaxWordLength {
			object = "-"
		}
		cmd = cmd.WithJSON(object)
	}
	for _, answer := range added {
		if answer == "--yes" {
			cmd = cmd.WithFlag("-y")
		} else {
			cmd = cmd.WithFlag("--answer", answer)
		}
	}
	if cmd.Agent && !cmd.CanBeApproved() {
		return "ask a person to answer"
	} else if cmd.Agent {
		cmd = cmd.WithApproval()
	}
	return cmd.String()
}
