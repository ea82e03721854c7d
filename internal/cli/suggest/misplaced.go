package suggest

import (
	"strings"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/rawjson"
)

// withValuesMoved corrects JSON that has the right values in the wrong place: all the arguments as one
// parameter's value, one parameter's value as all the arguments, or nested fields at the top.
func (c Call) withValuesMoved(isObject bool) (_ cmdline.Command, found bool) {
	word, hasJSON := c.JSONWord()
	if argument, found := c.fileOfAllArguments(); found && !hasJSON {
		return c.WithArgument(argument.Replace("", argument.Value)), true
	}
	source := word
	if !hasJSON || word == "-" {
		source = "@-"
	}
	parameters := c.Tool().Parameters()
	if name := parameters.ParameterFor(string(c.Object)); name != "" && len(c.Call.Params) == 0 {
		place := cmdline.Argument{}
		if hasJSON {
			place = c.looseArguments()[0]
		}
		return c.WithArgument(place.Replace(name, source)), true
	}
	if isObject && !strings.HasPrefix(source, "@") && c.hasWrongNameAtTop() {
		if renamed := parameters.Renamed(c.Object, c.givenNames()); renamed != nil {
			return c.WithJSON(string(renamed)), true
		}
	}
	return c.Command, false
}

// fileOfAllArguments finds name=@FILE where the file is an object that has that name as a key.
func (c Call) fileOfAllArguments() (_ cmdline.Argument, found bool) {
	for _, setting := range c.Read {
		if !setting.IsFile || !setting.Node.TakesObjects() {
			continue
		}
		if rawjson.Members([]byte(setting.Value)).Get(setting.Path.String()) == nil {
			continue
		}
		for _, argument := range c.Arguments() {
			if argument.Name == setting.Typed && argument.Setting.IsFile {
				return argument, true
			}
		}
	}
	return cmdline.Argument{}, false
}

// hasWrongNameAtTop reports whether the first problem of the arguments is an unknown or missing name at their top.
func (c Call) hasWrongNameAtTop() bool {
	parameters := c.Tool().Parameters()
	arguments, _ := parameters.Assemble(c.Object, c.Read, false)
	problem := parameters.Validate(arguments)
	if problem == nil || len(problem.Path) > 1 {
		return false
	}
	target, _ := parameters.Resolve(problem.Path.String())
	return !target.Declared
}
