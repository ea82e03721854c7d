package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/pretty"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/suggest"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
	"mcp-cli/internal/toolbox"
)

// givenArguments are a call's arguments, once they have been read.
type givenArguments struct {
	toolbox.Arguments
	// text is the JSON as it was given, even if it is invalid. It is nil if none was.
	text []byte
	// isPiped is set if that came from stdin unasked.
	isPiped bool
}

// readArguments returns what a bound command calls its tool with, or nil if the tool is only to be inspected.
// With an error, it returns what it had read.
func readArguments(ctx context.Context, cmd cmdline.Command, in *input) (given *givenArguments, err error) {
	given = &givenArguments{}
	given.JSON, given.SkipValidation = json.RawMessage("{}"), cmd.Call.NoValidate
	switch {
	case cmd.HasArguments() || cmd.Call.Each:
		return given, given.readLine(ctx, cmd, in)
	case cmd.Tool().Kind != schema.Tools && cmd.Verb.Name != "": // These read stdin only when it is named.
		return given, nil
	}

	piped, err := in.unaskedStdin(ctx, "Waiting for the tool's JSON arguments on stdin. "+
		"To skip this, pass '{}' to call with none, or use info to inspect.")
	isLeftOpen := errors.Is(err, errLeftOpen)
	switch {
	case err != nil && !isLeftOpen:
		return nil, err
	case len(bytes.TrimSpace(piped)) > 0:
		given.text, given.isPiped = piped, true
		given.JSON, err = parseObject(piped)
		return given, err
	case cmd.CallsByName(): // Like any program, it does not mind a stdin that was left open.
	case !callsWithoutArguments(cmd):
		return nil, nil
	case isLeftOpen && len(cmd.Tool().Parameters().Properties()) > 0:
		return nil, fault.New(fault.Usage, "no arguments were given, and stdin is open but silent").
			Suggest("add '{}' to call with none, or - to wait for stdin: %s", cmd.WithJSON("{}"))
	}
	return given, nil
}

// callsWithoutArguments reports whether the verb or a flag makes no sense for an inspection.
func callsWithoutArguments(cmd cmdline.Command) bool {
	answersQuestions := cmd.Listen.AcceptDefaults || len(cmd.Listen.Answers) > 0
	return cmd.Verb.Name == "call" || cmd.DryRun || cmd.Call.Background || answersQuestions
}

// readLine reads the arguments of the command line, with the files that they name.
func (g *givenArguments) readLine(ctx context.Context, cmd cmdline.Command, in *input) (err error) {
	for _, argument := range cmd.Arguments() {
		if argument.Name == "" {
			continue
		}
		setting, err := readSetting(ctx, cmd, argument, in)
		if err != nil {
			return err
		}
		g.Settings = append(g.Settings, setting)
	}
	word, hasJSON := cmd.JSONWord()
	if !hasJSON || cmd.Call.Each && word == "-" {
		return nil
	}
	if g.text, err = readJSONWord(ctx, cmd, word, in); err == nil {
		g.JSON, err = parseObject(g.text)
	}
	return err
}

// readSetting returns what name=value means, with the content of a file in place of its path.
func readSetting(
	ctx context.Context, cmd cmdline.Command, argument cmdline.Argument, in *input,
) (schema.Setting, error) {
	setting := argument.Setting
	if path := setting.Value; setting.IsFile {
		read := in.readText
		if setting.Node.TakesFiles() {
			read = in.readAsURL
		}
		if err := checkStdinIsFree(cmd, path); err != nil {
			return setting, err
		}
		data, err := read(ctx, path)
		if fault.Is(err, fault.Usage) && path != "-" {
			argument.Value = "@" + argument.Value
			return setting, fault.From(err).Suggest("for a literal @, double it: %s", cmd.WithArgument(argument))
		} else if err != nil {
			return setting, err
		}
		setting.Value = string(data)
	}
	if !utf8.ValidString(setting.Value) {
		return setting, fault.New(fault.InvalidArguments, "%s is not UTF-8 text, and JSON can carry nothing else",
			setting.Typed).Suggest("convert it with iconv, or encode it with base64 if the tool takes that")
	}
	return setting, nil
}

func checkStdinIsFree(cmd cmdline.Command, path string) error {
	if path == "-" && cmd.Call.Each {
		return fault.New(fault.Usage, "--each takes its lines from stdin, so @- cannot read it").Suggest("use @FILE")
	}
	return nil
}

// readJSONWord returns the text that JSON, @FILE or - stands for.
func readJSONWord(ctx context.Context, cmd cmdline.Command, word string, in *input) ([]byte, error) {
	path, isFile := strings.CutPrefix(word, "@")
	if !isFile && word != "-" {
		return readAllText(strings.NewReader(word), "the arguments")
	}
	if err := checkStdinIsFree(cmd, path); err != nil {
		return nil, err
	}
	data, err := in.readText(ctx, path)
	if err == nil && len(data) == 0 && path == "-" {
		return nil, fault.New(fault.InvalidJSONArguments, "- reads stdin, which is empty").
			Suggest("pipe the arguments in, or pass '{}'")
	}
	return data, err
}

// parseObject returns data as one compact JSON object.
func parseObject(data []byte) (json.RawMessage, error) {
	err := rawjson.Check("the JSON of the arguments", data)
	syntax, isSyntax := errors.AsType[*rawjson.SyntaxError](err)
	message := "the arguments must be a JSON object"
	switch {
	case isSyntax:
		message = "the arguments are not valid JSON: " + syntax.Error()
	case err != nil:
		return nil, err
	case !utf8.Valid(data):
		return nil, fault.New(fault.InvalidJSONArguments, "the arguments are not UTF-8 text").
			Suggest("save them as UTF-8, or convert them with iconv")
	case rawjson.Parse(data).IsObject():
		return pretty.Ugly(data), nil
	}
	const shown = 200
	start := string(data[:min(len(data), utf8.UTFMax*(shown+1))])
	return nil, fault.New(fault.InvalidJSONArguments, "%s", message).
		Detail("received: %s", text.Clip(strings.TrimSpace(start), shown)).Because(suggest.ErrNoObject)
}
