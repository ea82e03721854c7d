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

	"github.com/adrg/xdg"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/suggest"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/config"
	"mcp-cli/internal/config/dialect"
	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
	"mcp-cli/internal/trust"
)

// foundImport is another tool's config that import has found.
type foundImport struct {
	dialect.Found
	// isNew is set if the config did not import it before.
	isNew bool
}

func runImport(ctx context.Context, cmd cmdline.Command, console *term.Console) error {
	path, err := configToEdit(cmd)
	if err != nil {
		return err
	}
	found, err := findImports(cmd, console, path)
	if err != nil {
		return err
	}
	for i, one := range found {
		found[i].Import = portableImport(one.Import, path)
	}
	edit := configEdit{path: path, change: func(document *configfile.Document) error {
		isImported := map[string]bool{}
		for _, name := range rawjson.Strings(document.Top().Get("imports")) {
			isImported[configfile.Target(dialect.Resolve(filepath.Dir(path), name))] = true
		}
		for i, one := range found {
			target := configfile.Target(one.Path)
			found[i].isNew = !isImported[target]
			isImported[target] = true
			if found[i].isNew && !cmd.DryRun {
				document.AddImport(one.Import)
			}
		}
		return nil
	}}
	edit.namedFiles = func() map[string]string {
		var named []string
		for _, one := range found { // A bare import does not vouch anew for a file that may have changed.
			if !cmd.DryRun && (one.isNew || len(cmd.Operands) > 0) {
				named = append(named, configfile.Target(one.Path))
			}
		}
		return filesOfImports(path, named)
	}
	if err := edit.apply(ctx, cmd, console); err != nil {
		return err
	}
	printImports(cmd, console, path, found)
	warnOfEnvironment(console, found)
	if !cmd.DryRun {
		warnOfShadowed(console, path, found)
	}
	return nil
}

// portableImport returns how a project's config names a file, so that a teammate's clone finds it: from the config's
// folder if it is in the project, and else from ~ if it is in the home folder.
func portableImport(nameOrPath, configPath string) string {
	if !filepath.IsAbs(nameOrPath) || !isProjectConfig(configPath) {
		return nameOrPath
	}
	path, dir := trust.RealPath(nameOrPath), filepath.Dir(trust.RealPath(configPath))
	isInside := func(folder string) (string, bool) {
		relative, err := filepath.Rel(folder, path)
		return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
	}
	project, _ := config.Project()
	relative, isInFolder := isInside(dir)
	if isInFolder {
		return "./" + relative
	}
	if _, isInProject := isInside(project); isInProject && strings.HasPrefix(dir, project) {
		return relative
	}
	if fromHome, isInHome := isInside(xdg.Home); isInHome {
		return "~/" + fromHome
	}
	return nameOrPath
}

// findImports returns the readable files that the operands name, or without any all that there are.
func findImports(cmd cmdline.Command, console *term.Console, configPath string) (readable []foundImport, _ error) {
	var found []dialect.Found
	if len(cmd.Operands) == 0 {
		found = dialect.Discover(dialect.All()...)
	}
	for nth := range cmd.Operands {
		named, err := namedImports(cmd, nth, configPath)
		if err != nil {
			return nil, err
		}
		found = append(found, named...)
	}
	if len(found) == 0 {
		return nil, fault.New(fault.ConfigNotFound, "no other tool has servers, in this folder or for this user").
			Detail("looked for those of %s", strings.Join(dialect.Names(), ", ")).
			Suggest("mcp-cli import PATH, or %s", addForms)
	}
	if !slices.ContainsFunc(found, func(one dialect.Found) bool { return one.Err == nil }) {
		return nil, found[0].Err
	}
	for _, one := range found {
		if one.Err != nil {
			console.Warn("not imported: " + one.Err.Error())
		} else {
			readable = append(readable, foundImport{Found: one})
		}
	}
	return readable, nil
}

// namedImports returns the files that the nth operand means, which is a tool's name or a path.
func namedImports(cmd cmdline.Command, nth int, configPath string) ([]dialect.Found, error) {
	word := cmd.Operands[nth]
	if tool := dialect.Named(word); tool != nil {
		if found := dialect.Discover(tool); len(found) > 0 {
			return found, nil
		}
		const format = "%s has no servers, in this folder or in %s"
		return nil, fault.New(fault.ConfigNotFound, format, word, tool.UserFile()).
			Suggest("give its file: mcp-cli import PATH")
	}

	path := configfile.Absolute("", word)
	info, err := os.Stat(path)
	if configfile.IsMissing(err) {
		failure := fault.New(fault.ConfigNotFound, "%q is neither a tool's name nor a file", word).
			Detail("tools: %s", strings.Join(dialect.Names(), ", "))
		if nearest := text.Nearest(word, dialect.Names()); nearest != "" {
			return nil, suggest.Correct(failure, cmd.WithOperand(nth, nearest))
		}
		return nil, failure.Suggest("mcp-cli import --dry-run")
	}
	if err == nil && !info.Mode().IsRegular() || configfile.Target(path) == configfile.Target(configPath) {
		return nil, fault.New(fault.Usage, "%s is no plain file, or is the config itself", path).
			Suggest("mcp-cli import --dry-run")
	}
	_, err = config.Load(path)
	return []dialect.Found{dialect.Inspect(path)}, err
}

func printImports(cmd cmdline.Command, console *term.Console, path string, found []foundImport) {
	var views []json.RawMessage
	var lines []string
	added := 0
	for _, one := range found {
		tool, state := cmp.Or(one.Tool, "mcp-cli"), " (already imported)"
		if one.isNew {
			added++
			state = ""
		}
		views = append(views, rawjson.Object{}.With("import", one.Import).With("tool", tool).With("path", one.Path).
			With("servers", one.Servers).With("new", one.isNew).JSON())
		lines = append(lines, fmt.Sprintf("%s, %s%s: %s", tool, one.Path, state, strings.Join(one.Servers, ", ")))
	}
	deed := "Added"
	if cmd.DryRun {
		deed = "Would add"
	}
	lines = append(lines, fmt.Sprintf("%s %s to %s", deed, counted(added, "import"), path))
	view := rawjson.Object{}.With("config", path).With("imports", rawjson.Array(views))
	console.AnswerOr(cmd.JSON, view.JSON(), strings.Join(lines, "\n"))
}

// warnOfEnvironment names the tools that would pass their servers fewer variables than we do.
func warnOfEnvironment(console *term.Console, found []foundImport) {
	var tools []string
	for _, one := range found {
		if d := dialect.Named(one.Tool); d != nil && d.LimitsEnv && !slices.Contains(tools, d.Name) {
			tools = append(tools, d.Name)
		}
	}
	if len(tools) > 0 {
		console.Warn(strings.Join(tools, " and ") + " would pass a server only part of your environment. " +
			`Here it gets all of it, secrets included, except under --agent or with "inheritEnv": false`)
	}
}

// warnOfShadowed names the imported servers that lose to another of the same name.
func warnOfShadowed(console *term.Console, path string, found []foundImport) {
	servers, err := config.Load(path)
	if err != nil {
		return
	}
	for _, one := range found {
		shadowed := slices.DeleteFunc(slices.Clone(one.Servers), func(name string) bool {
			return configfile.Target(servers.Source(name)) == configfile.Target(one.Path)
		})
		if len(shadowed) > 0 {
			names := text.JoinFirst(shadowed)
			console.Warn(fmt.Sprintf("earlier entries of the same name win over %s in %s", names, one.Path))
		}
	}
}
