package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
)

// reshape corrects a refusal of JSON that has the right values in the wrong
// place: one parameter's value for the whole, or nested fields at the top.
func (c *command) reshape(ctx context.Context, err error, tool schema.Tool, given givenArguments) error {
	_, isCorrected := errors.AsType[*correction](err)
	if isCorrected || !fault.Is(err, fault.InvalidArguments) && !fault.Is(err, fault.InvalidJSONArguments) {
		return err
	}
	failure := fault.From(err)
	for _, setting := range given.settings {
		if word := setting.Typed + "=@"; setting.IsFile && given.json == nil && setting.Node.TakesObjects() && len(rawjson.Members([]byte(setting.Value)).Get(setting.Path.String())) > 0 {
			if at := slices.IndexFunc(c.args, func(arg string) bool { return strings.HasPrefix(arg, word) }); at >= 0 {
				return correct(failure, c.replaced(c.args[at], c.args[at][len(word)-1:]))
			}
		}
	}
	data, source := c.piped(), "@-"
	if given.json != nil {
		data, _ = c.readJSON(ctx, *given.json)
		if *given.json != "-" {
			source = *given.json
		}
	}
	switch holder := tool.Parameters().ParameterFor(string(data)); {
	case holder != "" && given.json == nil:
		return correct(failure, append(slices.Clone(c.args), holder+"="+source))
	case holder != "" && len(c.params) == 0:
		return correct(failure, c.replaced(*given.json, holder+"="+source))
	case failure.Code == fault.InvalidArguments && !strings.HasPrefix(source, "@") && isMisnamed(tool, data, given.settings):
		if renamed := tool.Parameters().Renamed(data, givenNames(tool, given.settings)); renamed != nil {
			return correct(failure, c.replaced(source, string(renamed)))
		}
	}
	return err
}

// isMisnamed reports whether the first fault of an object is that a name at
// its top is unknown or missing.
func isMisnamed(tool schema.Tool, object []byte, settings []schema.Setting) bool {
	arguments, _ := tool.Parameters().Assemble(object, settings, false)
	problem := tool.Parameters().Validate(arguments)
	if problem == nil || len(problem.Path) > 1 {
		return false
	}
	target, _ := tool.Parameters().Resolve(problem.Path.String())
	return !target.Declared
}

// givenNames returns the names of settings, without dashes and in the schema's own words.
func givenNames(tool schema.Tool, settings []schema.Setting) []string {
	names := make([]string, len(settings))
	for i, setting := range settings {
		names[i] = tool.ResolveFlag(strings.TrimPrefix(setting.Typed, "--"))
	}
	return names
}
