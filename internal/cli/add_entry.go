package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/config/dialect"
	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// newEntry returns the entry that the line describes, for the config at configPath.
func newEntry(ctx context.Context, cmd cmdline.Command, configPath string, in *input) (rawjson.Object, error) {
	servers, program := cmd.Servers, cmd.AfterDashes()
	if err := servers.CheckBaseURL(); err != nil {
		return nil, err
	}
	unclear := fault.New(fault.Usage, "add takes a name, and then one of: "+
		"a URL with its scheme, -- and a command, JSON, --openapi SPEC or --cli FILE").
		Suggest(addForms)
	words := cmd.Operands[1 : len(cmd.Operands)-len(program)]
	given := slices.Concat(words, []string{servers.URL, servers.Stdio, servers.OpenAPI, cmd.Edit.ScanFile})
	given = slices.DeleteFunc(given, func(word string) bool { return word == "" })

	switch {
	case len(program) > 0 && len(given) == 0:
		return commandEntry(program, commandBase(cmd, configPath)), nil
	case len(program) > 0 || len(given) != 1:
		return nil, unclear
	case servers.OpenAPI != "":
		return openAPIEntry(servers, configPath), nil
	case cmd.Edit.ScanFile != "":
		return rawjson.Object{}.With("cli", entryPath(cmd.Edit.ScanFile, configPath)), nil
	case servers.Stdio != "":
		return stdioEntry(servers, commandBase(cmd, configPath))
	case cmdline.IsPastedEntry(given[0]):
		return pastedEntry(ctx, cmd.Operands[0], given[0], in)
	case servers.URL != "", cmdline.IsURL(given[0]), strings.HasPrefix(given[0], "${"):
		return rawjson.Object{}.With("url", given[0]), nil
	}
	return nil, unclear
}

// commandBase returns the config's path for entryPath. With --cwd it returns none, since a relative program would
// then be looked for in that other folder.
func commandBase(cmd cmdline.Command, configPath string) string {
	if cmd.Edit.Dir != "" && configfile.Absolute("", cmd.Edit.Dir) != configfile.Absolute("", ".") {
		return ""
	}
	return configPath
}

// entryPath makes a typed path absolute, unless the config is in the working folder.
func entryPath(typed, configPath string) string {
	if strings.IndexAny(typed, "~$") == 0 || filepath.Dir(configPath) == configfile.Absolute("", ".") {
		return typed
	}
	return configfile.Absolute("", typed)
}

func commandEntry(words []string, configPath string) rawjson.Object {
	program := words[0]
	if program != filepath.Base(program) {
		program = entryPath(program, configPath)
	}
	entry := rawjson.Object{}.With("command", program)
	if len(words) > 1 {
		entry = entry.With("args", words[1:])
	}
	return entry
}

func stdioEntry(servers cmdline.ServerOptions, configPath string) (rawjson.Object, error) {
	server, err := servers.StdioEntry()
	if err != nil {
		return nil, err
	}
	entry := commandEntry(append([]string{server.Command}, server.Args...), configPath)
	if len(server.Env) > 0 {
		entry = entry.With("env", server.Env)
	}
	return entry, nil
}

func openAPIEntry(servers cmdline.ServerOptions, configPath string) rawjson.Object {
	location := servers.OpenAPI
	if !cmdline.IsURL(location) {
		location = entryPath(location, configPath)
	}
	entry := rawjson.Object{}.With("openapi", location)
	if servers.BaseURL != "" {
		entry = entry.With("baseUrl", servers.BaseURL)
	}
	return entry
}

// pastedEntry returns the only server in the JSON that a word stands for, or of several the named one.
func pastedEntry(ctx context.Context, name, word string, in *input) (_ rawjson.Object, err error) {
	data := []byte(word)
	if path, isFile := strings.CutPrefix(word, "@"); isFile || word == "-" {
		if data, err = in.readText(ctx, path); err != nil {
			return nil, err
		}
	}
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte(`"`)) { // READMEs also print "NAME": {…} alone.
		data = slices.Concat([]byte("{"), data, []byte("\n}"))
	}
	top, err := configfile.Parse("the server's JSON", data)
	if err != nil {
		return nil, err
	}
	entries := dialect.Pasted(top)
	if len(entries) == 0 {
		return nil, fault.New(fault.Usage, "the JSON holds no server").
			Suggest(`mcp-cli add NAME '{"command": "PROGRAM", "args": []}'`)
	}
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name)
		if len(entries) > 1 && entry.Name != name {
			continue
		}
		if entry.Refusal != "" {
			return nil, fault.New(fault.ConfigInvalid, "server %q: %s", name, entry.Refusal)
		}
		return rawjson.Members(json.RawMessage(entry.JSON)), nil
	}
	return nil, fault.New(fault.Usage, "the JSON holds several servers, and none is called %q", name).
		Suggest("use one of their names: %s", text.JoinFirst(names))
}

// withRunOptions adds the keys of --stateful and --cwd to an entry.
func withRunOptions(cmd cmdline.Command, entry rawjson.Object, configPath string) (rawjson.Object, error) {
	if cmd.Edit.Stateful {
		entry = entry.With("stateful", true)
	}
	switch {
	case cmd.Edit.Dir == "":
		return entry, nil
	case entry.Get("command") == nil && entry.Get("cli") == nil:
		return nil, fault.New(fault.Usage, "--cwd goes with a command, not with a URL").Suggest("leave it out")
	}
	return entry.With("cwd", entryPath(cmd.Edit.Dir, configPath)), nil
}

// withVariablesAndHeaders adds those of -e and -H to an entry.
func withVariablesAndHeaders(cmd cmdline.Command, entry rawjson.Object) (rawjson.Object, error) {
	if len(cmd.Edit.Env) > 0 && (entry.Get("url") != nil || entry.Get("openapi") != nil) {
		return nil, fault.New(fault.Usage, "-e goes with a command, not with a URL").
			Suggest("send a header: -H 'Name: value'")
	}
	if len(cmd.Servers.Headers) > 0 && (entry.Get("command") != nil || cmd.Edit.ScanFile != "") {
		return nil, fault.New(fault.Usage, "-H goes with a URL, not with a command").
			Suggest("set a variable: -e NAME=value")
	}
	set := func(table, name, value string) {
		entry = entry.With(table, rawjson.Members(entry.Get(table)).With(name, value).JSON())
	}
	variables, err := cmd.Edit.Variables()
	if err != nil {
		return nil, err
	}
	for _, variable := range variables {
		set("env", variable[0], variable[1])
	}
	headers, err := cmd.Servers.HeaderList()
	for _, header := range headers {
		set("headers", header[0], header[1])
	}
	return entry, err
}
