package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/registry"
	"mcp-cli/internal/registry/serverjson"
	"mcp-cli/internal/text"
)

func runInfoRegistry(ctx context.Context, cmd cmdline.Command, console *term.Console, source *registry.Registry) error {
	ctx, cancel := withRegistryTimeout(ctx, cmd)
	defer cancel()
	server, err := source.Lookup(ctx, cmd.Operands[0])
	if err != nil {
		return err
	}
	if cmd.JSON {
		console.Answer(registryInfoView(server))
		return nil
	}
	lines := append([]string{server.Name + " " + versionWord(server)}, serverFacts(server)...)
	for _, method := range server.Methods() {
		lines = append(lines, methodLines(method)...)
	}
	if len(server.Methods()) == 0 {
		lines = append(lines, "It cannot be added: it names no package and no remote")
	} else if len(usableKinds(server)) > 0 {
		lines = append(lines, "To add it: "+cmd.Related("add", "--registry", cmd.Operands[0]))
	}
	console.Out.Line(strings.Join(lines, "\n"))
	return nil
}

// serverFacts starts each line with a label of ours, so that a registry's text cannot pass for another line.
func serverFacts(server serverjson.Server) (lines []string) {
	add := func(label, fact string) {
		if fact != "" {
			lines = append(lines, label+": "+serverjson.Printable(fact))
		}
	}
	add("Publisher", server.Namespace()+" ("+server.Publisher()+")")
	if server.IsDeprecated() {
		add("Status", strings.TrimSuffix("deprecated: "+server.StatusMessage, ": "))
	}
	add("Description", server.Description)
	if server.Folder != "" {
		add("Source", server.Source+" in "+server.Folder)
	} else {
		add("Source", server.Source)
	}
	add("Website", server.Website)
	return lines
}

func methodLines(method serverjson.Method) []string {
	if method.Refusal != "" {
		return []string{"Not via " + method.Kind + ": " + serverjson.Printable(method.Refusal)}
	}
	plan, _ := method.Plan(serverjson.Values{}) // It has no refusal.
	lines := append([]string{"Via " + method.Kind + ":"}, launchLines(plan.Shown)...)
	for _, setting := range plan.Settings {
		lines = append(lines, "  setting "+describeSetting(setting))
	}
	return lines
}

// launchLines says what an entry runs or contacts. Nothing is cut or folded, so that nothing can hide.
func launchLines(entry rawjson.Object) (lines []string) {
	add := func(line string) { lines = append(lines, "  "+text.Inert(line)) }
	if command := rawjson.Parse(entry.Get("command")); command.Exists() {
		add("runs: " + command.Str + " " + text.Command(rawjson.Strings(rawjson.Parse(entry.Get("args")))...))
	} else {
		add("contacts: " + rawjson.Parse(entry.Get("url")).Str)
	}
	for name, value := range rawjson.Parse(entry.Get("env")).All() {
		add("variable: " + name.Str + "=" + value.Str)
	}
	for name, value := range rawjson.Parse(entry.Get("headers")).All() {
		add("header: " + name.Str + ": " + value.Str)
	}
	return lines
}

// describeSetting returns one line: the name, what is known of the value, and the publisher's words.
func describeSetting(setting serverjson.Setting) string {
	traits := []string{"optional"}
	if setting.IsRequired {
		traits[0] = "required"
	}
	if setting.IsSecret {
		traits = append(traits, "secret")
	}
	if setting.IsRepeated {
		traits = append(traits, "repeatable")
	}
	if slices.Contains([]string{"number", "boolean", "filepath"}, setting.Format) {
		traits = append(traits, setting.Format)
	}
	if setting.Choices != nil {
		traits = append(traits, strings.Join(setting.Choices, "|"))
	}
	if setting.Default != "" {
		traits = append(traits, "default "+setting.Default)
	}
	line := fmt.Sprintf("%s (%s) - %s", setting.Name, strings.Join(traits, ", "), setting.Description)
	return strings.TrimSuffix(serverjson.Printable(line), " -")
}

func registryInfoView(server serverjson.Server) json.RawMessage {
	var methods []json.RawMessage
	for _, method := range server.Methods() {
		view := rawjson.Object{}.With("via", method.Kind)
		if method.Refusal != "" {
			view = view.With("refusal", method.Refusal)
		} else {
			plan, _ := method.Plan(serverjson.Values{})
			settings := append([]serverjson.Setting{}, plan.Settings...) // It is never null.
			view = view.With("entry", plan.Shown.JSON()).With("settings", settings)
		}
		methods = append(methods, view.JSON())
	}
	return registryView(server).With("statusMessage", server.StatusMessage).With("publisher", server.Publisher()).
		With("source", server.Source).With("website", server.Website).With("methods", rawjson.Array(methods)).
		With("server", rawjson.Bytes(rawjson.Get(server.JSON, "server"))).JSON()
}
