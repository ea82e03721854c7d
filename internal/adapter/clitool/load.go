package clitool

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/config"
	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// loadedFile is a file whose tools are still JSON, since a call needs only one of them.
type loadedFile struct {
	File
	path        string
	definitions []gjson.Result
}

// load reads a file, and checks all but its tools.
func load(entry *config.Server) (loadedFile, error) {
	path := entry.CLI
	file := loadedFile{path: path}
	data, err := readJSON(entry)
	if err != nil {
		return file, err
	}
	invalid := func(format string, args ...any) error {
		return fault.New(fault.ConfigInvalid, "%s: %s", path, fmt.Sprintf(format, args...)).
			Suggest("correct it, or write it anew: mcp-cli scan COMMAND -o %s", text.Quote(path))
	}
	if version := rawjson.Get(data, "version"); version.Num > formatVersion {
		return file, invalid("its version is %s, and this mcp-cli reads up to %d", version.Raw, formatVersion)
	}
	data, file.definitions = takeTools(data)
	if err := decode(data, &file.File); err != nil {
		return file, invalid("%v", err)
	}
	file.Command = splitCommand(file.Command)
	if len(file.Command) == 0 || file.Tools == nil {
		return file, invalid(`it needs a "command" and a list of "tools"`)
	}
	for i, word := range file.Command {
		if strings.HasPrefix(word, "./") || strings.HasPrefix(word, "../") {
			file.Command[i] = filepath.Join(filepath.Dir(path), word)
		}
	}
	return file, nil
}

// takeTools returns a file with an empty list of tools, and the elements that the list had.
func takeTools(data []byte) (others []byte, definitions []gjson.Result) {
	members := rawjson.Members(data)
	for i, member := range members {
		if list := rawjson.Parse(member.Value); strings.EqualFold(member.Key, "tools") && list.IsArray() {
			members[i].Value = json.RawMessage("[]")
			others, definitions = members.JSON(), list.Array()
		}
	}
	if others == nil {
		return data, nil
	}
	return others, definitions
}

// tools returns the tools, with what they leave out filled in. A faulty one is skipped, with the reason in leftOut.
func (f loadedFile) tools() (tools []Tool, leftOut []string) {
	for _, definition := range f.definitions {
		if tool, err := f.decodeTool(definition); err != nil {
			leftOut = append(leftOut, fmt.Sprintf("the tool %q in %s: %v", tool.Name, f.path, err))
		} else {
			tools = append(tools, tool)
		}
	}
	return tools, leftOut
}

// tool returns the first of tools with that name.
func (f loadedFile) tool(name string) (Tool, bool) {
	for _, definition := range f.definitions {
		if shown := definition.Get("name"); shown.Exists() && shown.Str != name {
			continue
		}
		if tool, err := f.decodeTool(definition); err == nil && tool.Name == name {
			return tool, true
		}
	}
	return Tool{}, false
}

func (f loadedFile) decodeTool(definition gjson.Result) (tool Tool, _ error) {
	err := cmp.Or(decode(rawjson.Bytes(definition), &tool), tool.fillDefaults(programName(f.Command)))
	return tool, err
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
		return fmt.Errorf("%q cannot be a JSON %s", wrong.Field, wrong.Value)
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
		if arg.AfterOperands && t.EndOfOptions {
			return fmt.Errorf(`its argument %q has "afterOperands", which cannot go with "endOfOptions"`, arg.Name)
		}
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
	if !slices.Contains([]string{"", dashedNever, dashedNumbers, dashedSigned, dashedAny}, a.Dashed) {
		return fmt.Errorf(`has "dashed": %q, not never, numbers, signed or any`, a.Dashed)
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
