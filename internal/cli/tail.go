package cli

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
)

// givenArguments are a tool's arguments as the command line has them.
type givenArguments struct {
	// json is JSON text, - or @FILE. It is nil if none was given.
	json *string
	// settings of a file hold its path until readGiven has run.
	settings []schema.Setting
}

func (g givenArguments) isEmpty() bool { return g.json == nil && len(g.settings) == 0 }

func isJSONWord(word string) bool {
	return word == "-" || strings.IndexAny(strings.TrimSpace(word), "{[@") == 0
}

// hasObject is true of JSON that quoting has spoilt, but not of code such as () => {}.
func hasObject(s string) bool {
	before, _, found := strings.Cut(s, "{")
	return found && !strings.Contains(before, "(")
}

// isArgument reports whether a word is no part of a tool's name.
func isArgument(word string) bool { return isJSONWord(word) || strings.Contains(word, "=") }

// tailReader reads the words after a tool's address.
type tailReader struct {
	*command
	tool schema.Tool
	// hasJSON leaves every flag to us.
	hasJSON bool

	settled  options
	settings []schema.Setting
	// others are the words that are neither flags nor settings.
	others  []string
	failure error
	// unknown is the failure's problem, if that is an unknown name.
	unknown *schema.Problem
}

// parseTail reads the words after a tool's address, and settles our flags.
func (c *command) parseTail(tool schema.Tool, tail []string) (givenArguments, error) {
	r := c.readTail(tool, tail, false)
	if len(r.settled.params) > 0 || slices.ContainsFunc(r.others, isJSONWord) {
		r = c.readTail(tool, tail, true)
	}
	c.options = r.settled
	if r.unknown != nil && !r.hasJSON && len(r.others) == 0 {
		r.guessName()
	}
	given, words := givenArguments{settings: r.settings}, slices.Concat(r.others, c.params)
	switch err := cmp.Or(r.failure, c.checkVerb(c.verb.name), c.settleHub()); {
	case err != nil || len(words) == 0:
		return given, err
	case len(words) == 1 && (isJSONWord(words[0]) || hasObject(words[0])):
		given.json = &words[0]
		return given, nil
	}
	return given, r.strayWords(words)
}

// readTail goes on after a mistake, so that a later --json shapes the error.
func (c *command) readTail(tool schema.Tool, tail []string, hasJSON bool) *tailReader {
	r := &tailReader{command: c, tool: tool, hasJSON: hasJSON, settled: c.beforeTail}
	for args, wordsOnly := tail, c.wordsOnly; len(args) > 0; {
		word, rest := args[0], args[1:]
		var err error
		switch name, value, isSetting := strings.Cut(word, "="); {
		case word == "--" && !wordsOnly:
			wordsOnly = true
		case isFlag(word) && !wordsOnly:
			rest, err = r.takeFlag(args)
		case isSetting && r.isName(name):
			err = r.takeSetting(name, value)
		default:
			r.others = append(r.others, word)
		}
		args, r.failure = rest, cmp.Or(r.failure, err)
	}
	return r
}

func (r *tailReader) resolve(name string) (schema.Target, *schema.Problem) {
	return r.tool.Parameters().Resolve(r.tool.ResolveFlag(name))
}

// isName is false for the start of a bare URL or of code, unless the tool takes it.
func (r *tailReader) isName(name string) bool {
	if !schema.IsName(name) || !strings.ContainsAny(name, "?( ") || r.noValidate {
		return schema.IsName(name)
	}
	_, problem := r.resolve(name)
	return problem == nil || problem.MeantName != ""
}

// guessName rewords the failure for an unknown name, now that the others are known.
func (r *tailReader) guessName() {
	const mostNames = 100
	at := slices.IndexFunc(r.settings, func(setting schema.Setting) bool { return setting.Typed == r.unknown.Name })
	if at < 0 || len(r.settings) > mostNames {
		return
	}
	setting, meant := r.settings[at], r.tool.Parameters().GuessNames(givenNames(r.tool, r.settings))[at]
	if !setting.IsFile && r.tool.Parameters().AreArguments([]byte(setting.Value)) {
		args := slices.DeleteFunc(r.replaced(setting.Typed+"="+setting.Value, setting.Value), func(word string) bool { return word == setting.Typed })
		r.unknown.MeantName = ""
		r.failure = correct(r.unknown.Fault(r.tool, nil), args)
		return
	}
	if target, _ := r.resolve(meant); meant == "" || (setting.Value == "true" || setting.Value == "false") && !target.IsSwitch() {
		return
	}
	if strings.HasPrefix(setting.Typed, "--") {
		meant = "--" + meant
	}
	r.unknown.MeantName = meant
	r.failure = r.invalid(r.tool, r.unknown, nil)
}

func (r *tailReader) takeSetting(name, value string) error {
	target, problem := r.resolve(name)
	setting := schema.Setting{Path: target.Path, Node: target.Node, Typed: name, Value: value}
	if path, found := strings.CutPrefix(value, "@"); found {
		setting.Value, setting.IsFile = path, !strings.HasPrefix(path, "@")
	}
	r.settings = append(r.settings, setting)
	return r.refuse(problem, "")
}

// refuse returns the error for an unknown name, unless --no-validate lets it pass.
func (r *tailReader) refuse(problem *schema.Problem, dashes string) error {
	if problem == nil || r.noValidate || r.failure != nil { // Only the first is shown.
		return r.failure
	}
	problem.Name = dashes + problem.Name
	if problem.MeantName != "" {
		problem.MeantName = dashes + problem.MeantName
	}
	r.unknown = problem
	return r.invalid(r.tool, problem, nil)
}

// takeFlag gives the flag in args[0] to the tool or to us, and returns the
// words after it and its value.
func (r *tailReader) takeFlag(args []string) ([]string, error) {
	long, isLong := strings.CutPrefix(args[0], "--")
	if !isLong {
		rest, err := r.settled.takeFlag(args)
		name, _, _ := strings.Cut(args[0], "=")
		if target, _ := r.resolve(name[1:]); err != nil && target.Declared {
			return rest, correct(fault.New(fault.Usage, "%s needs two dashes, like every flag of a tool", name), r.withTwoDashes())
		}
		return rest, err
	}
	name, value, hasValue := strings.Cut(long, "=")
	target, problem := r.resolve(name)
	setting, rest := schema.Setting{Typed: "--" + name, Value: value}, args[1:]
	if positive, isNegated := strings.CutPrefix(name, "no-"); isNegated && !target.Declared && !hasValue {
		if opposite, _ := r.resolve(positive); opposite.IsSwitch() {
			target, problem, hasValue, setting.Value, setting.IsJSON = opposite, nil, true, "false", true
		}
	}
	ours, isOurs := longFlag(name)
	switch isTools := target.Declared && !r.hasJSON; {
	case isTools:
	case ours.choosesServer:
		return rest, fault.New(fault.Usage, "--%s must stand before the tool's address", name).Suggest("%s", r.withServerFlagFirst())
	case isOurs && ours.suits(r.verb.name):
		return r.settled.takeFlag(args)
	case !target.Declared && (problem == nil || problem.MeantName == "") && isSlipOfOurs(name):
		return rest, unknownFlag("--" + name)
	}
	switch {
	case hasValue:
	case target.IsSwitch() && (len(rest) == 0 || !takesWord(target, rest[0])), !target.Declared && (len(rest) == 0 || isFlag(rest[0])):
		setting.Value, setting.IsJSON = "true", true
	case len(rest) == 0:
		return rest, r.invalid(r.tool, &schema.Problem{Name: setting.Typed, Reason: "needs a value"}, nil)
	default:
		setting.Value, rest = rest[0], rest[1:]
	}
	setting.Path, setting.Node = target.Path, target.Node
	r.settings = append(r.settings, setting)
	if r.hasJSON && problem == nil {
		return rest, r.besideJSON(setting, args[:len(args)-len(rest)])
	}
	return rest, r.refuse(problem, "--")
}

// takesWord reports whether the word after a flag that needs no value is its value.
func takesWord(target schema.Target, word string) bool {
	if _, err := strconv.ParseBool(word); err == nil {
		return true
	}
	return !isFlag(word) && !isArgument(word) && strings.Trim(strings.ReplaceAll(target.Type(schema.DefaultDetail), "null", ""), "|") != "boolean"
}

func isSlipOfOurs(name string) bool {
	return slices.ContainsFunc(flags, func(f flag) bool { return f.suits("call") && f.long != name && text.IsTypo(name, f.long) })
}

func (r *tailReader) besideJSON(setting schema.Setting, typed []string) error {
	word := setting.Path.String() + "=" + setting.Value
	if strings.HasPrefix(setting.Value, "@") {
		word = strings.Replace(word, "=", "=@", 1)
	}
	at := slices.Index(r.args, typed[0])
	return correct(fault.New(fault.Usage, "beside JSON, %s must be written as name=value", setting.Typed),
		slices.Concat(r.args[:at], []string{word}, r.args[at+len(typed):]))
}
