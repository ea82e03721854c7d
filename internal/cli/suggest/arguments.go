package suggest

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/store"
	"mcp-cli/internal/toolbox"
)

// maxGuessedNames bounds guessing, which compares every name with every parameter.
const maxGuessedNames = 100

// forBadName explains an argument whose name the tool does not have, or that lacks its value.
func (c Call) forBadName(problem *schema.Problem) error {
	if corrected, found := c.withOutputFlagForArgument(problem); found {
		problem.SuggestedName = ""
		return Correct(problem.Fault(c.Tool(), nil), corrected)
	}
	arguments := c.Arguments()
	at := slices.IndexFunc(arguments, func(a cmdline.Argument) bool { return a.Name == problem.Name })
	if at < 0 || c.declaresArgument(arguments[at]) || len(c.LooseWords()) > 0 || len(arguments) > maxGuessedNames {
		return c.forProblem(problem.Fault(c.Tool(), nil), problem)
	}
	argument, parameters := arguments[at], c.Tool().Parameters()
	if !argument.Setting.IsFile && parameters.AreArguments([]byte(argument.Value)) { // as in --input '{…}'
		problem.SuggestedName = ""
		return Correct(problem.Fault(c.Tool(), nil), c.WithArgument(argument.Replace("", argument.Value)))
	}
	meant := parameters.GuessNames(c.givenNames())[at]
	target, _ := c.Parameter(meant)
	isBoolean := argument.Value == "true" || argument.Value == "false"
	if meant != "" && (!isBoolean || target.IsSwitch()) {
		problem.SuggestedName = meant
		if argument.IsFlag() {
			problem.SuggestedName = "--" + meant
		}
	}
	return c.forProblem(problem.Fault(c.Tool(), nil), problem)
}

func (c Call) declaresArgument(argument cmdline.Argument) bool {
	target, _ := c.Parameter(strings.TrimPrefix(argument.Name, "--"))
	return target.Declared
}

// givenNames returns the names of the line's settings, without dashes and in the schema's own words.
func (c Call) givenNames() (names []string) {
	for _, setting := range c.Settings() {
		names = append(names, c.Tool().ResolveFlag(strings.TrimPrefix(setting.Typed, "--")))
	}
	return names
}

// takesMoreArguments is false where the arguments come from stdin, so that one more on the line would not help.
func (c Call) takesMoreArguments() bool { return !c.IsPiped && !c.Call.Each }

func (c Call) forInvalid(failure *fault.Error, invalid *toolbox.InvalidArguments) *fault.Error {
	isSet := slices.ContainsFunc(c.Read, func(s schema.Setting) bool { return invalid.Problem.Path.HasPrefix(s.Path) })
	if corrected, found := c.withOutputFlagForArgument(invalid.Problem); found {
		return Correct(failure, corrected)
	}
	if c.takesMoreArguments() && !isSet {
		if argument, found := retyped(c.Tool(), invalid); found {
			return Correct(failure, c.WithArgument(argument))
		}
	}
	return c.forProblem(failure, invalid.Problem)
}

// retyped returns the name=value that overrides a value of the wrong type in JSON, such as "1" for 1.
func retyped(tool schema.Tool, invalid *toolbox.InvalidArguments) (_ cmdline.Argument, found bool) {
	name := invalid.Problem.Path.String()
	target, _ := tool.Parameters().Resolve(name)
	value := rawjson.Get(invalid.Assembled, name)
	if !target.Declared || !value.Exists() || strings.HasPrefix(value.String(), "@") {
		return cmdline.Argument{}, false
	}
	setting := schema.Setting{Path: target.Path, Node: target.Node, Typed: name, Value: value.String()}
	object, problem := schema.Assign(invalid.Assembled, []schema.Setting{setting})
	if problem != nil {
		return cmdline.Argument{}, false
	}
	next := tool.Parameters().Validate(object)
	return cmdline.Argument{Name: name, Value: setting.Value}, next == nil || !next.Path.HasPrefix(invalid.Problem.Path)
}

// forProblem suggests the command without the problem, or else the tool's help.
func (c Call) forProblem(failure *fault.Error, problem *schema.Problem) *fault.Error {
	failure.Suggest("%s", c.With("--help"))
	if completed, found := c.withMissing(problem); found { // Its values are placeholders, so it is no correction.
		return failure.Suggest("%s", completed)
	}
	for _, argument := range slices.Backward(c.Arguments()) {
		if fixed := withoutProblem(argument, problem); fixed.Name != argument.Name || fixed.Value != argument.Value {
			return Correct(failure, c.WithArgument(fixed))
		}
	}
	if word, hasJSON := c.JSONWord(); hasJSON && problem.Name == "" {
		if fixed := correctInJSON(word, problem.Path, problem); fixed != word {
			return Correct(failure, c.WithJSON(fixed))
		}
	}
	return failure
}

// withMissing adds an example of each required argument that the call lacks.
func (c Call) withMissing(problem *schema.Problem) (_ cmdline.Command, found bool) {
	if len(problem.Missing) == 0 || len(problem.Path) > 0 || !c.takesMoreArguments() {
		return c.Command, false
	}
	parameters := c.Tool().Parameters()
	missing := slices.DeleteFunc(rawjson.Members(parameters.Example()), func(member rawjson.Member) bool {
		return !slices.Contains(problem.Missing, member.Key)
	})
	arguments := c.argumentsWithout("{}")
	for _, word := range parameters.Words(missing.JSON()) {
		arguments = append(arguments, cmdline.Argument{Value: word})
	}
	return c.WithArguments(arguments), len(missing) > 0
}

// withoutProblem corrects an argument's name or value, if the problem lies there.
func withoutProblem(argument cmdline.Argument, problem *schema.Problem) cmdline.Argument {
	setting := argument.Setting
	if problem.Name != "" {
		if argument.Name == problem.Name && problem.SuggestedName != "" {
			argument.Name = problem.SuggestedName
		}
		return argument
	}
	isLiteral := argument.Name != "" && argument.HasValue() && argument.Value == setting.Value
	if !isLiteral || !problem.Path.HasPrefix(setting.Path) {
		return argument
	}
	elements := strings.Split(argument.Value, ",")
	at := slices.Index(elements, problem.Value)
	switch {
	case problem.SuggestedValue != "" && argument.Value == problem.Value:
		argument.Value = problem.SuggestedValue
	case problem.SuggestedValue != "" && at >= 0:
		elements[at] = problem.SuggestedValue
		argument.Value = strings.Join(elements, ",")
	case setting.Node.TakesObjects() && !argument.IsFlag() && store.IsFile(argument.Value):
		argument.Value = "@" + argument.Value
	default:
		argument.Value = correctInJSON(argument.Value, problem.Path[len(setting.Path):], problem)
	}
	return argument
}

// correctInJSON changes the name or the value at a path to the one that was meant, and no other byte.
func correctInJSON(object string, path schema.Path, problem *schema.Problem) string {
	if len(path) == 0 || !gjson.Valid(object) {
		return object
	}
	parent := gjson.Parse(object)
	if parent.IsObject() && path[0].IsIndex { // One element may stand for its list.
		return correctInJSON(object, path[1:], problem)
	}
	for key, value := range parent.All() {
		if key.String() != path[0].Key {
			continue
		}
		old, meant := value, correctInJSON(value.Raw, path[1:], problem)
		if len(path) == 1 && problem.SuggestedName != "" {
			old, meant = key, string(rawjson.Marshal(problem.SuggestedName))
		} else if len(path) == 1 && problem.SuggestedValue != "" {
			meant = string(rawjson.Marshal(problem.SuggestedValue))
		}
		return object[:old.Index] + meant + object[old.Index+len(old.Raw):]
	}
	return object
}
