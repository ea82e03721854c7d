package hub

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mcp-cli/internal/catalog"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
)

// The bounds on the details of one warning.
const (
	maxExamples      = 10
	maxExampleLength = 200
)

// warnings are what mcp-cli puts up with in a server, and other clients do not.
type warnings []*fault.Error

// add makes one warning of all the examples of a problem, if there are any.
func (w *warnings) add(examples []string, problem, effect, fix string) {
	if len(examples) == 0 {
		return
	}
	var lines []string
	for _, example := range examples[:min(len(examples), maxExamples)] {
		lines = append(lines, text.Clip(example, maxExampleLength))
	}
	if more := len(examples) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	warning := fault.New(fault.ServerError, "%s. %s", problem, effect)
	*w = append(*w, warning.Detail("%s", strings.Join(lines, "\n")).Suggest("its author should %s", fix))
}

func noiseWarnings(noise string) (w warnings) {
	var lines []string
	for line := range strings.Lines(noise) {
		if line = strings.TrimSpace(line); line != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	w.add(lines, "it prints lines on stdout that are not JSON-RPC",
		"Other clients report a parse error for each, lose an answer on the same line, or disconnect",
		"log to stderr")
	return w
}

func listWarnings(kind schema.Kind, list catalog.Record) (w warnings) {
	var malformed []string
	for _, tool := range list.Tools {
		_, problems := schema.Repair(tool)
		if hasIllegalOutput(tool, list) {
			problems = append(problems, `outputSchema.type is not "object"`)
		}
		malformed = appendAbout(malformed, tool, problems)
	}
	w.add(malformed, fmt.Sprintf("some %v do not fit MCP's schema", kind),
		"Clients on the TypeScript SDK reject the whole list", "correct or remove those members")
	if kind == schema.Tools {
		w.checkNames(list)
		w.checkSchemas(list.Tools)
	}
	return w
}

// hasIllegalOutput reports whether a tool declares a result that is no object, in a revision that has only those.
func hasIllegalOutput(tool schema.Tool, list catalog.Record) bool {
	output := tool.Get("outputSchema")
	return output.IsObject() && output.Get("type").Str != "object" && !list.Handshake.IsModern()
}

func (w *warnings) checkNames(list catalog.Record) {
	duplicates := slices.Compact(slices.Sorted(slices.Values(list.Duplicates)))
	w.add(duplicates, "it lists duplicate tool names",
		"mcp-cli uses the first of each; other clients use the last, or the model's API refuses every request",
		"give each tool a name of its own")

	legalName := regexp.MustCompile(`^[A-Za-z0-9_.-]{1,128}$`)
	w.add(slices.DeleteFunc(schema.Names(list.Tools), legalName.MatchString), "it lists illegal tool names",
		"Other clients rename or drop such a tool, or the model's API refuses every request",
		"use at most 128 of A-Z, a-z, 0-9, _, - and .")
}

func (w *warnings) checkSchemas(tools []schema.Tool) {
	var invalid, unportable []string
	for _, tool := range tools {
		for _, key := range []string{"inputSchema", "outputSchema"} {
			if !tool.Get(key).IsObject() {
				continue
			}
			findings := schema.Lint(key, tool.Get(key))
			invalid = appendAbout(invalid, tool, findings.Invalid)
			if key == "inputSchema" { // A model is not sent the other.
				unportable = appendAbout(unportable, tool, findings.Unportable)
			}
		}
	}
	w.add(invalid, "some schemas are not valid JSON Schema",
		"Other clients drop the tool, or the model's API refuses every request; "+
			"for an outputSchema, clients on the TypeScript SDK reject the whole list",
		"correct those keywords")
	w.add(unportable, "some input schemas are valid, but not portable",
		"Where other clients pass them on, OpenAI's or Gemini's API refuses every request",
		"make the top a plain object, give each array its items, and declare each required property")
}

func appendAbout(examples []string, tool schema.Tool, problems []string) []string {
	for _, problem := range problems {
		examples = append(examples, text.Clip(tool.Name, maxExampleLength/2)+": "+problem)
	}
	return examples
}
