package clitool

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mcp-cli/internal/config"
	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// load reads a file and fills in what it leaves out. A faulty tool is skipped, with the reason in
// leftOut.
func load(entry *config.Server) (file File, leftOut []string, err error) {
	path := entry.CLI
	data, err := readJSON(entry)
	if err != nil {
		return file, nil, err
	}
	invalid := func(format string, args ...any) error {
		return fault.New(fault.ConfigInvalid, "%s: %s", path, fmt.Sprintf(format, args...)).
			Suggest("correct it, or write it anew: mcp-cli scan COMMAND -o %s", text.Quote(path))
	}
	if version := rawjson.Get(data, "version"); version.Num > formatVersion {
		return file, nil, invalid("its version is %s, and this mcp-cli reads up to %d", version.Raw, formatVersion)
	}
	top := struct {
		*File
		Tools []json.RawMessage `json:"tools"`
	}{File: &file}
	if err := decode(data, &top); err != nil {
		return file, nil, invalid("%v", err)
	}
	file.Command = splitCommand(file.Command)
	if len(file.Command) == 0 || top.Tools == nil {
		return file, nil, invalid(`it needs a "command" and a list of "tools"`)
	}
	for i, word := range file.Command {
		if strings.HasPrefix(word, "./") || strings.HasPrefix(word, "../") {
			file.Command[i] = filepath.Join(filepath.Dir(path), word)
		}
	}
	program := programName(file.Command)
	for _, definition := range top.Tools {
		var tool Tool
		if err := cmp.Or(decode(definition, &tool), tool.fillDefaults(program)); err != nil {
			leftOut = append(leftOut, fmt.Sprintf("the tool %q in %s: %v", tool.Name, path, err))
		} else {
			file.Tools = append(file.Tools, tool)
		}
	}
	return file, leftOut, nil
}

// readJSON reads the file as a config is read, with advice of its own.
func readJSON(entry *config.Server) ([]byte, error) {
	path := entry.CLI
	data, err := entry.ReadFile(path)
	if fault.Is(err, fault.ConfigInvalid) {
		return nil, fault.From(err).Suggest(`correct "cli", or write it: mcp-cli scan COMMAND -o %s`, text.Quote(path))
	}
	if err != nil {
		return nil, err
	}
	top, err := configfile.Parse(path, data)
	if fault.Is(err, fault.ConfigInvalidJSON) {
		return nil, fault.From(err).
			Suggest(`"cli" names the JSON file that scan writes; look there for a missing comma, quote or bracket`)
	}
	return rawjson.Bytes(top), err
}

// decode is json.Unmarshal, with errors that name no Go types.
func decode(data []byte, target any) error {
	err := json.Unmarshal(data, target)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return fmt.Errorf("found a JSON %s where an object belongs", wrong.Value)
		}
		return fmt.Errorf("%q cannot be a JSON %s", strings.TrimPrefix(wrong.Field, "File."), wrong.Value)
	}
	return err
}

// fillDefaults checks a tool as its file has it, and sets what the file may leave out.
func (t *Tool) fillDefaults(program string) error {
	if t.Name == "" {
		return errors.New(`it needs a "name"`)
	}
	isProgram := strings.TrimSuffix(t.Name, filepath.Ext(t.Name)) == program
	if t.Subcommand == nil && !isProgram {
		t.Subcommand = strings.Fields(strings.ReplaceAll(t.Name, ".", " "))
	}
	seen := map[string]bool{}
	for i := range t.Args {
		arg := &t.Args[i]
		if err := arg.fillDefaults(); err != nil {
			return fmt.Errorf("its argument %q %w", arg.Name, err)
		}
		if seen[arg.Name] {
			return fmt.Errorf("its argument %q stands twice", arg.Name)
		}
		seen[arg.Name] = true
	}
	return nil
}

func (a *Arg) fillDefaults() error {
	a.Name = strings.TrimLeft(a.Name, "-")
	if a.Name == "" {
		return errors.New(`needs a "name"`)
	}
	defaultType := "string"
	switch {
	case a.Flag != "" || a.Stdin:
	case a.Name == operandsName:
		a.Flag = oneValue
		defaultType = "array"
	case len(a.Name) == 1:
		a.Flag = "-" + a.Name
	default:
		a.Flag = "--" + a.Name
	}
	a.Type = cmp.Or(a.Type, defaultType)
	if !slices.Contains([]string{"string", "integer", "number", "boolean", "array"}, a.Type) {
		return fmt.Errorf("has the type %q, not string, integer, number, boolean or array", a.Type)
	}
	if a.Dashed != "" && a.Dashed != dashedNumbers && a.Dashed != dashedNever {
		return fmt.Errorf(`has "dashed": %q, not numbers or never`, a.Dashed)
	}
	if a.Type != "boolean" && !a.Stdin && !strings.Contains(a.Flag, oneValue) {
		separator := " "
		if strings.HasPrefix(a.Flag, "--") {
			separator = "="
		}
		a.Flag = strings.TrimSuffix(a.Flag, "=") + separator + oneValue
	}
	return nil
}
