package cli

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/store"
)

// assemble writes the settings over a JSON object, and checks the outcome.
func (c *command) assemble(tool schema.Tool, object json.RawMessage, settings []schema.Setting) (json.RawMessage, error) {
	arguments, problem := tool.Parameters().Assemble(tool.ResolveFlags(object), settings, !c.noValidate)
	if problem != nil {
		failure := c.invalid(tool, problem, settings)
		if word := retyped(tool, arguments, problem); word != "" && !c.each && len(c.piped()) == 0 && !isSet(settings, problem.Path) {
			failure = correct(failure, append(slices.Clone(c.args), word))
		}
		return nil, failure
	}
	return arguments, nil
}

// isSet reports whether a setting holds the value at a path.
func isSet(settings []schema.Setting, path schema.Path) bool {
	return slices.ContainsFunc(settings, func(setting schema.Setting) bool { return path.HasPrefix(setting.Path) })
}

// retyped returns the name=value that mends a value of the wrong type in JSON,
// such as "1" for 1, or "".
func retyped(tool schema.Tool, arguments json.RawMessage, problem *schema.Problem) string {
	name := problem.Path.String()
	target, _ := tool.Parameters().Resolve(name)
	value := rawjson.Get(arguments, name)
	if !target.Declared || !value.Exists() || strings.HasPrefix(value.String(), "@") {
		return ""
	}
	mended, flaw := schema.Assign(arguments, []schema.Setting{{Path: target.Path, Node: target.Node, Typed: name, Value: value.String()}})
	if flaw != nil {
		return ""
	} else if next := tool.Parameters().Validate(mended); next != nil && next.Path.HasPrefix(problem.Path) {
		return ""
	}
	return name + "=" + value.String()
}

// invalid returns the error for a problem, with the command that mends it.
func (c *command) invalid(tool schema.Tool, problem *schema.Problem, settings []schema.Setting) *fault.Error {
	failure := problem.Fault(tool, settings).Suggest("%s", c.callWith(tool, "--help"))
	if len(problem.Missing) > 0 && len(problem.Path) == 0 && !c.each && len(c.piped()) == 0 {
		isGiven := func(member rawjson.Member) bool { return !slices.Contains(problem.Missing, member.Key) }
		if lacking := slices.DeleteFunc(rawjson.Members(tool.Parameters().Example()), isGiven); len(lacking) > 0 {
			typed := slices.DeleteFunc(slices.Clone(c.args), func(word string) bool { return word == "{}" && len(c.params) == 0 })
			return failure.Suggest("%s", c.spell(append(typed, tool.Parameters().Words(lacking.JSON())...)))
		}
	}
	for i := len(c.args) - 1; i >= len(c.args)-len(c.tail); i-- {
		if word := mendedWord(c.args[i-1], c.args[i], problem, settings); word != c.args[i] {
			return correct(failure, slices.Concat(c.args[:i], []string{word}, c.args[i+1:]))
		}
	}
	return failure
}

// mendedWord returns a word of the tail without the problem, if it lies there.
func mendedWord(before, word string, problem *schema.Problem, settings []schema.Setting) string {
	if problem.Name != "" {
		if name, _, _ := strings.Cut(word, "="); name == problem.Name && problem.MeantName != "" {
			return problem.MeantName + word[len(name):]
		}
		return word
	}
	for _, setting := range settings {
		prefix, holdsValue := strings.CutSuffix(word, setting.Value)
		if !holdsValue || prefix != setting.Typed+"=" && (prefix != "" || before != setting.Typed) || !problem.Path.HasPrefix(setting.Path) {
			continue
		}
		if pieces := strings.Split(setting.Value, ","); problem.MeantValue != "" && setting.Value == problem.Value {
			return prefix + problem.MeantValue
		} else if at := slices.Index(pieces, problem.Value); problem.MeantValue != "" && at >= 0 {
			pieces[at] = problem.MeantValue
			return prefix + strings.Join(pieces, ",")
		} else if setting.Node.TakesObjects() && !strings.HasPrefix(setting.Typed, "--") && store.IsFile(setting.Value) {
			return prefix + "@" + setting.Value
		}
		return prefix + mendedJSON(setting.Value, problem.Path[len(setting.Path):], problem)
	}
	return mendedJSON(word, problem.Path, problem)
}

// mendedJSON changes the name or value at a path, and no other byte.
func mendedJSON(object string, path schema.Path, problem *schema.Problem) string {
	if len(path) == 0 || !gjson.Valid(object) {
		return object
	}
	parent := gjson.Parse(object)
	if parent.IsObject() && path[0].IsIndex { // One element may stand for its list.
		return mendedJSON(object, path[1:], problem)
	}
	for key, value := range parent.All() {
		if key.String() != path[0].Key {
			continue
		}
		part, meant := value, mendedJSON(value.Raw, path[1:], problem)
		if len(path) == 1 && problem.MeantName != "" {
			part, meant = key, string(rawjson.Marshal(problem.MeantName))
		} else if len(path) == 1 && problem.MeantValue != "" {
			meant = string(rawjson.Marshal(problem.MeantValue))
		}
		return object[:part.Index] + meant + object[part.Index+len(part.Raw):]
	}
	return object
}
