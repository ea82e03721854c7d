package toolbox

import (
	"fmt"
	"maps"
	"slices"

	"mcp-cli/internal/config"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
)

// withAliases returns a listing's tools with the entry's "aliases" and "flags". An alias never takes the name
// of a tool.
func withAliases(listing hub.Listing) []schema.Tool {
	entry := listing.Entry
	if listing.Kind != schema.Tools || len(entry.Aliases)+len(entry.Flags) == 0 {
		return listing.Tools
	}
	byFoldedName, isTaken := map[string][]schema.Tool{}, map[string]bool{}
	for _, tool := range listing.Tools {
		folded := text.Fold(tool.Name)
		byFoldedName[folded] = append(byFoldedName[folded], tool)
		isTaken[tool.Name] = true
	}
	tools := slices.Clone(listing.Tools)
	for _, alias := range entry.Aliases {
		target, found := schema.Find(byFoldedName[text.Fold(alias.Tool)], []string{alias.Tool})
		if found > 0 && !isTaken[alias.Name] {
			tools = append(tools, target.Alias(alias.Name))
			isTaken[alias.Name] = true
		}
	}
	for i, tool := range tools {
		tools[i].Flags = flagsOf(entry, tool)
	}
	return tools
}

// flagsOf returns a tool's extra names for parameters. An alias has its own, and those of its tool.
func flagsOf(entry *config.Server, tool schema.Tool) map[string]string {
	if tool.AliasOf == "" {
		return entry.Flags[tool.Name]
	}
	flags := map[string]string{}
	maps.Copy(flags, entry.Flags[tool.AliasOf])
	maps.Copy(flags, entry.Flags[tool.Name])
	return flags
}

// aliasProblems says which of an entry's aliases and flags have no effect on a listing of tools.
func aliasProblems(listing hub.Listing) (problems []string) {
	const maxGuesses = 20 // Each guess compares every name.
	addMissing := func(where, name string, candidates []string) {
		problem := fmt.Sprintf("%s names %q, which does not exist", where, name)
		if len(problems) < maxGuesses {
			if meant := text.Nearest(name, candidates); meant != "" {
				problem += fmt.Sprintf("; did you mean %q?", meant)
			}
		}
		problems = append(problems, problem)
	}
	entry, tools := listing.Entry, withAliases(listing)
	names, ownNames := schema.Names(tools), schema.Names(listing.Tools)
	byName := map[string]schema.Tool{}
	for _, tool := range tools {
		byName[tool.Name] = tool
	}

	for _, alias := range entry.Aliases {
		if tool, found := byName[alias.Name]; !found {
			addMissing(fmt.Sprintf("the alias %q", alias.Name), alias.Tool, ownNames)
		} else if tool.AliasOf == "" {
			problems = append(problems, fmt.Sprintf("the alias %q is the name of a tool, which wins", alias.Name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(entry.Flags)) {
		tool, found := byName[name]
		if !found {
			addMissing(`"flags"`, name, names)
			continue
		}
		for _, parameter := range slices.Sorted(maps.Values(entry.Flags[name])) {
			if target, problem := tool.Parameters().Resolve(parameter); !target.Declared && problem != nil {
				addMissing("a flag of "+name, parameter, []string{problem.SuggestedName})
			}
		}
	}
	return problems
}
