package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/registry"
	"mcp-cli/internal/registry/serverjson"
	"mcp-cli/internal/search"
	"mcp-cli/internal/text"
)

// runRegistry is search, info and add with --registry.
func runRegistry(ctx context.Context, cmd cmdline.Command, console *term.Console) error {
	switch verb := cmd.Verb.Name; {
	case cmd.HasSingleServer(), cmd.Edit.ScanFile != "":
		return fault.New(fault.Usage, "--registry is about the registry's servers, but one server is in view").
			Suggest("mcp-cli help registry")
	case len(cmd.Operands) > 0 && cmdline.IsURL(cmd.Operands[0]) && !strings.Contains(cmd.Operands[0], " "):
		return fault.New(fault.Usage, "--registry takes no URL").
			Suggest("to use another registry, set MCP_REGISTRY_URL")
	case verb != "search" && len(cmd.Operands) != 1:
		return fault.New(fault.Usage, "%s --registry takes one name, as search --registry prints it", verb).
			Suggest("mcp-cli help registry")
	}
	source, err := openRegistry(cmd, console)
	if err != nil {
		return err
	}
	defer console.ClearStatus()
	switch cmd.Verb.Name {
	case "search":
		return runSearchRegistry(ctx, cmd, console, source)
	case "info":
		return runInfoRegistry(ctx, cmd, console, source)
	}
	return runAddRegistry(ctx, cmd, console, source)
}

func openRegistry(cmd cmdline.Command, console *term.Console) (*registry.Registry, error) {
	retry, err := retryVariables()
	if err != nil {
		return nil, err
	}
	return registry.New(registry.Options{
		URL: os.Getenv("MCP_REGISTRY_URL"), Refresh: cmd.Servers.Refresh,
		Retries: retry.Times, RetryDelay: retry.Delay,
		Progress: downloadProgress(console), Warn: console.Warn,
	})
}

// downloadProgress counts on a terminal. Elsewhere it prints a line at the start, and then one now and then.
func downloadProgress(console *term.Console) func(servers int) {
	const interval = 10 * time.Second
	var printed time.Time
	return func(servers int) {
		line := "Downloading the registry, which is done only once"
		if servers > 0 {
			line += fmt.Sprintf(": %d servers so far", servers)
		}
		if console.ShowsStatus() {
			console.Status(line)
		} else if time.Since(printed) > interval {
			console.Notef("%s", line)
			printed = time.Now()
		}
	}
}

// withRegistryTimeout applies --timeout. Without it only each request is limited, since a first download is long.
func withRegistryTimeout(ctx context.Context, cmd cmdline.Command) (context.Context, context.CancelFunc) {
	return withTimeLimit(ctx, cmd, 0, func(limit time.Duration) error {
		return fault.New(fault.Timeout, "the registry took over %v", limit).Suggest("try again, or raise --timeout")
	})
}

func runSearchRegistry(
	ctx context.Context, cmd cmdline.Command, console *term.Console, source *registry.Registry,
) error {
	task := strings.Join(cmd.Operands, " ")
	switch {
	case strings.TrimSpace(task) == "":
		return fault.New(fault.Usage, "search needs a task, in plain words").
			Suggest("%s", cmd.Related("search", "--registry", "weather", "forecast"))
	case cmd.Search.Prompts || cmd.Search.Resources:
		return fault.New(fault.Usage, "the registry lists servers, and not their prompts or resources").
			Suggest("%s", cmd.WithoutFlag("prompts").WithoutFlag("resources"))
	}
	ctx, cancel := withRegistryTimeout(ctx, cmd)
	defer cancel()
	servers, err := source.Search(ctx, task, cmp.Or(cmd.Search.Limit, search.DefaultLimit))
	if err != nil {
		return err
	}
	console.ClearStatus()
	printRegistryHits(cmd, console, servers)
	if len(servers) == 0 {
		console.Notef("No server in the registry matches %q. Try other words.", task)
	}
	return nil
}

func printRegistryHits(cmd cmdline.Command, console *term.Console, servers []serverjson.Server) {
	const maxSentence = 120
	if cmd.JSON {
		views := make([]json.RawMessage, len(servers))
		for i, server := range servers {
			views[i] = registryView(server).With("via", usableKinds(server)).JSON()
		}
		console.Answer(rawjson.Array(views))
		return
	}
	defer console.Out.Buffer()()
	for _, server := range servers {
		kinds := cmp.Or(strings.Join(usableKinds(server), ", "), "cannot be added")
		if server.IsDeprecated() {
			kinds = "deprecated; " + kinds
		}
		console.Out.Entry(server.Name+" "+versionWord(server)+" ("+kinds+")",
			serverjson.Printable(text.Clip(cmp.Or(server.Description, server.Title), maxSentence)))
	}
}

// versionWord returns a version as one word, since it is free text too.
func versionWord(server serverjson.Server) string {
	const maxLength = 60
	return text.Quote(serverjson.Printable(text.Clip(server.Version, maxLength)))
}

// usableKinds returns the values of --via that give an entry, the default first.
func usableKinds(server serverjson.Server) []string {
	kinds := []string{}
	for _, method := range server.Methods() {
		if method.Refusal == "" && !slices.Contains(kinds, method.Kind) {
			kinds = append(kinds, method.Kind)
		}
	}
	return kinds
}

// registryView is what --json has of a server, for search and info alike.
func registryView(server serverjson.Server) rawjson.Object {
	return rawjson.Object{}.With("name", server.Name).With("version", server.Version).
		With("description", server.Description).With("namespace", server.Namespace()).With("status", server.Status)
}
