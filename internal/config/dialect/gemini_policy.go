package dialect

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// verdict is what one rule of Gemini CLI's policies says of a tool.
type verdict struct {
	isDenial bool
	priority float64
	file     string
}

// beats reports whether a verdict wins over another, which may be nil. Of two equals, a denial does.
func (v *verdict) beats(other *verdict) bool {
	return other == nil || v.priority > other.priority || v.priority == other.priority && v.isDenial
}

// policyRules reads the [[rule]] tables of Gemini CLI's policies.
func policyRules(found []setting, servers []rawEntry) {
	for _, server := range servers {
		byTool := map[string]*verdict{}
		var tools []string
		for _, rules := range found {
			for _, rule := range rules.Array() {
				given := verdictOf(rule, rules.file)
				if given == nil {
					continue
				}
				for _, tool := range ruleTools(rule, server.Name) {
					tools = append(tools, tool)
					if given.beats(byTool[tool]) {
						byTool[tool] = given
					}
				}
			}
		}
		slices.Sort(tools)
		server.applyVerdicts(slices.Compact(tools), byTool)
	}
}

// applyVerdicts takes the winning verdict on each of the tools, where "*" stands for all.
func (e *Entry) applyVerdicts(tools []string, byTool map[string]*verdict) {
	all := byTool["*"]
	exceptions := []string{}
	for _, tool := range tools {
		if tool == "*" || !byTool[tool].beats(all) {
			continue
		}
		if byTool[tool].isDenial {
			e.deniedTools = append(e.deniedTools, toolGlobs(tool, "")...)
		} else {
			exceptions = append(exceptions, tool)
		}
	}
	switch {
	case all == nil || !all.isDenial:
	case len(exceptions) == 0:
		e.DisabledIn = all.file
	default:
		e.allowOnly(exceptions)
	}
}

// verdictOf returns nil for a rule that is for another mode, a subagent or the shell. We do not test a call's
// arguments or a tool's annotations, so a denial that depends on those always holds, and a permission never.
func verdictOf(rule gjson.Result, file string) *verdict {
	has := func(key string) bool { return rule.Get(key).Exists() }
	modes := rawjson.Strings(rule.Get("modes"))
	if len(modes) > 0 && !slices.Contains(modes, "default") {
		return nil
	}
	if slices.ContainsFunc([]string{"subagent", "commandPrefix", "commandRegex"}, has) {
		return nil
	}
	isDenial := rule.Get("decision").Str == "deny"
	if !isDenial && slices.ContainsFunc([]string{"argsPattern", "toolAnnotations", "interactive"}, has) {
		return nil
	}
	return &verdict{isDenial: isDenial, priority: rule.Get("priority").Num, file: file}
}

// ruleTools returns the server's tools that a rule names, with "*" for all.
func ruleTools(rule gjson.Result, server string) (tools []string) {
	names := rawjson.Strings(rule.Get("toolName"))
	switch rule.Get("mcpName").Str {
	case "":
		for _, name := range names {
			if tool := toolOfFullName(name, server); tool != "" {
				tools = append(tools, tool)
			}
		}
		return tools
	case "*", server:
		if len(names) == 0 {
			return []string{"*"}
		}
		return names
	}
	return nil
}

// toolOfFullName returns the server's tool that a name means, "*" for all, or "". The name is mcp_SERVER_TOOL,
// or in older releases SERVER__TOOL.
func toolOfFullName(name, server string) string {
	if name == "*" || name == "mcp_*" {
		return "*"
	}
	for _, spelling := range []string{server, identifier(server), "*"} {
		if tool, found := strings.CutPrefix(name, "mcp_"+spelling+"_"); found {
			return tool
		}
		if tool, found := strings.CutPrefix(name, spelling+"__"); found {
			return tool
		}
	}
	return ""
}
