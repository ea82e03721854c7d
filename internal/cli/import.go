package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcp-cli/internal/config"
	"mcp-cli/internal/config/dialect"
	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

func (c *command) importServers(ctx context.Context) error {
	path, err := c.configToEdit()
	if err != nil {
		return err
	}
	found, err := c.findImports(path)
	if err != nil {
		return err
	}
	isNew := make([]bool, len(found))
	err = c.edit(ctx, path, func(document *configfile.Document) error {
		imported := map[string]bool{}
		for _, name := range rawjson.Strings(document.Top().Get("imports")) {
			imported[configfile.Target(dialect.Resolve(filepath.Dir(path), name))] = true
		}
		for i, one := range found {
			target := configfile.Target(one.Path)
			isNew[i] = !imported[target]
			imported[target] = true
			if isNew[i] && !c.dryRun {
				document.AddImport(one.Import)
			}
		}
		return nil
	}, nil)
	if err != nil {
		return err
	}
	c.printImports(path, found, isNew)
	if !c.dryRun {
		c.warnOfHidden(path, found)
	}
	return nil
}

// findImports returns the readable files that the words name, or all that there are.
func (c *command) findImports(configPath string) (found []dialect.Found, _ error) {
	if len(c.words) == 0 {
		found = dialect.Discover(dialect.All()...)
	}
	for _, word := range c.words {
		named, err := namedImports(word, configPath)
		if err != nil {
			return nil, err
		}
		found = append(found, named...)
	}
	if len(found) == 0 {
		return nil, fault.New(fault.ConfigNotFound, "no other tool has servers, in this folder or for this user").
			Detail("looked for those of %s", strings.Join(dialect.Names(), ", ")).Suggest("mcp-cli import PATH, or %s", addForms)
	}
	if !slices.ContainsFunc(found, func(one dialect.Found) bool { return one.Err == nil }) {
		return nil, found[0].Err
	}
	return slices.DeleteFunc(found, func(one dialect.Found) bool {
		if one.Err != nil {
			c.warn("not imported: " + one.Err.Error())
		}
		return one.Err != nil
	}), nil
}

func namedImports(word, configPath string) ([]dialect.Found, error) {
	if d := dialect.Named(word); d != nil {
		if found := dialect.Discover(d); len(found) > 0 {
			return found, nil
		}
		return nil, fault.New(fault.ConfigNotFound, "%s has no servers, in this folder or in %s", word, d.UserFile()).Suggest("give its file: mcp-cli import PATH")
	}
	path := configfile.Absolute("", word)
	info, err := os.Stat(path)
	switch {
	case configfile.IsMissing(err):
		failure := fault.New(fault.ConfigNotFound, "%q is neither a tool's name nor a file", word).Detail("tools: %s", strings.Join(dialect.Names(), ", "))
		if nearest := text.Nearest(word, dialect.Names()); nearest != "" {
			return nil, failure.Because(&typo{word, nearest})
		}
		return nil, failure.Suggest("mcp-cli import --dry-run")
	case err == nil && !info.Mode().IsRegular(), configfile.Target(path) == configfile.Target(configPath):
		return nil, fault.New(fault.Usage, "%s is no plain file, or is the config itself", path).Suggest("mcp-cli import --dry-run")
	}
	_, err = config.Load(path)
	return []dialect.Found{dialect.Inspect(path)}, err
}

func (c *command) printImports(path string, found []dialect.Found, isNew []bool) {
	var views []json.RawMessage
	added := 0
	for i, one := range found {
		tool, state := cmp.Or(one.Tool, "mcp-cli"), " (already imported)"
		if isNew[i] {
			added, state = added+1, ""
		}
		views = append(views, rawjson.Object{}.With("import", one.Import).With("tool", tool).With("path", one.Path).With("servers", one.Servers).With("new", isNew[i]).JSON())
		if !c.json {
			c.out.Line(fmt.Sprintf("%s, %s%s: %s", tool, one.Path, state, strings.Join(one.Servers, ", ")))
		}
	}
	switch {
	case c.json:
		c.answer(rawjson.Object{}.With("config", path).With("imports", rawjson.Array(views)).JSON())
	case c.dryRun:
		c.out.Line(fmt.Sprintf("Would add %s to %s", counted(added, "import"), path))
	default:
		c.out.Line(fmt.Sprintf("Added %s to %s", counted(added, "import"), path))
	}
}

// warnOfHidden names the servers that lose to another of the same name.
func (c *command) warnOfHidden(path string, found []dialect.Found) {
	servers, err := config.Load(path)
	if err != nil {
		return
	}
	for _, one := range found {
		hidden := slices.DeleteFunc(slices.Clone(one.Servers), func(name string) bool {
			return configfile.Target(servers.Source(name)) == configfile.Target(one.Path)
		})
		if len(hidden) > 0 {
			c.warn(fmt.Sprintf("earlier entries of the same name win over %s in %s", text.JoinFirst(hidden), one.Path))
		}
	}
}
