package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"mcp-cli/internal/config/dialect"
	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

func isAddress(word string) bool { return strings.Contains(word, "://") && !isPasted(word) }

func isPasted(word string) bool {
	word = strings.TrimSpace(word)
	return word == "-" || strings.IndexAny(word, "{[\"“@`") == 0 || strings.HasPrefix(word, "//")
}

// newEntry returns the entry that the line describes, for the config at path.
func (c *command) newEntry(ctx context.Context, path string) (rawjson.Object, error) {
	command := c.afterDashes()
	given := slices.DeleteFunc(append(slices.Clone(c.words[1:len(c.words)-len(command)]), c.url, c.stdio, c.openAPI), func(s string) bool { return s == "" })
	switch err := c.checkBaseURL(); {
	case err != nil:
		return nil, err
	case len(given)+min(len(command), 1) != 1:
	case c.openAPI != "":
		return c.openAPIEntry(path), nil
	case len(command) > 0:
		return commandEntry(command, path), nil
	case c.stdio != "":
		server, err := stdioServer(c.stdio)
		if err != nil {
			return nil, err
		}
		entry := commandEntry(append([]string{server.Command}, server.Args...), path)
		if len(server.Env) > 0 {
			entry = entry.With("env", server.Env)
		}
		return entry, nil
	case isPasted(given[0]):
		return c.pastedEntry(ctx, given[0])
	case c.url != "", isAddress(given[0]), strings.HasPrefix(given[0], "${"):
		return rawjson.Object{}.With("url", given[0]), nil
	}
	return nil, fault.New(fault.Usage, "add takes a name, and then one of: a URL with its scheme, -- and a command, JSON, or --openapi SPEC").Suggest(addForms)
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

func (c *command) pastedEntry(ctx context.Context, word string) (_ rawjson.Object, err error) {
	data := []byte(word)
	if file, isFile := strings.CutPrefix(word, "@"); isFile || word == "-" {
		if data, err = c.readFile(ctx, file); err != nil {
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
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name)
		if len(entries) > 1 && entry.Name != c.words[0] {
			continue
		}
		if entry.Refusal != "" {
			return nil, fault.New(fault.ConfigInvalid, "server %q: %s", c.words[0], entry.Refusal)
		}
		return rawjson.Members(json.RawMessage(entry.JSON)), nil
	}
	if len(entries) == 0 {
		return nil, fault.New(fault.Usage, "the JSON holds no server").Suggest(`mcp-cli add NAME '{"command": "PROGRAM", "args": []}'`)
	}
	return nil, fault.New(fault.Usage, "the JSON holds several servers, and none is called %q", c.words[0]).Suggest("use one of their names: %s", text.JoinFirst(names))
}

// withSettings adds those of -e and -H.
func (c *command) withSettings(entry rawjson.Object) (rawjson.Object, error) {
	switch {
	case len(c.env) > 0 && (entry.Get("url") != nil || entry.Get("openapi") != nil):
		return nil, fault.New(fault.Usage, "-e goes with a command, not with a URL").Suggest("send a header: -H 'Name: value'")
	case len(c.headers) > 0 && entry.Get("command") != nil:
		return nil, fault.New(fault.Usage, "-H goes with a URL, not with a command").Suggest("set a variable: -e NAME=value")
	}
	for _, variable := range c.env {
		name, value, found := strings.Cut(variable, "=")
		if !found || name == "" {
			return nil, fault.New(fault.Usage, "-e needs NAME=value").Suggest("to keep a secret out of the file: -e 'NAME=${NAME}'")
		}
		entry = entry.With("env", rawjson.Members(entry.Get("env")).With(name, value).JSON())
	}
	for _, header := range c.headers {
		name, value, err := splitHeader(header)
		if err != nil {
			return nil, err
		}
		entry = entry.With("headers", rawjson.Members(entry.Get("headers")).With(name, value).JSON())
	}
	return entry, nil
}
