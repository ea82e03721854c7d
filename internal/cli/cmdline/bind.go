package cmdline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
)

// binding is the tool that a line's tail was read for.
type binding struct {
	tool schema.Tool
	// nameWords is how many words name the tool, starting with the address.
	nameWords int
}

// Bind reads the words after a tool's address, now that the tool is known. A flag there is the tool's if it has
// such a parameter and no JSON was given, and otherwise ours. nameWords is how many of the query's words were
// the tool's name. Like Parse, it returns the first mistake, but reads on.
func (c Command) Bind(tool schema.Tool, nameWords int) (Command, error) {
	c.binding = &binding{tool, nameWords}
	bound, mistake := c.readTail(false)
	if len(bound.Call.Params) > 0 || slices.ContainsFunc(bound.LooseWords(), isJSONWord) {
		bound, mistake = c.readTail(true)
	}
	refusal := cmp.Or(bound.checkAgent(bound.parts), bound.checkApproved(bound.parts))
	return bound, cmp.Or(refusal, mistake, bound.checkFlagsSuitVerb(), bound.checkLooseWords())
}

// Tool returns the tool of Bind, or the zero Tool before it.
func (c Command) Tool() schema.Tool {
	if c.binding == nil {
		return schema.Tool{}
	}
	return c.binding.tool
}

// Parameter returns what a name means to the bound tool. For one that its schema rules out, it also returns why.
func (c Command) Parameter(name string) (schema.Target, *schema.Problem) {
	tool := c.Tool()
	return tool.Parameters().Resolve(tool.ResolveFlag(name))
}

func (c Command) declares(name string) bool {
	target, _ := c.Parameter(name)
	return target.Declared
}

// tailReader builds a bound command from the words of a tail.
type tailReader struct {
	Command
	// hasJSON makes every flag ours.
	hasJSON bool
	// allowsAnyName is set by --no-validate, which counts wherever it stands.
	allowsAnyName bool
	mistake       error
}

func (c Command) readTail(hasJSON bool) (Command, error) {
	args := c.Tail()
	r := tailReader{Command: c, hasJSON: hasJSON, allowsAnyName: c.Call.NoValidate}
	r.Options, r.parts = new(*c.headOptions), slices.Clone(c.parts[:c.tailStart])
	for read, flagsEnded := 0, c.FlagsEnded; read < len(args); {
		var next part
		switch word := args[read]; {
		case read+1 < c.binding.nameWords:
			next = wordPart(roleUnread, word)
		case word == "--" && !flagsEnded:
			next, flagsEnded = wordPart(roleDashes, word), true
		case IsFlag(word) && !flagsEnded:
			next = r.readTailFlag(args[read:])
		default:
			next = r.readWord(word)
		}
		r.parts = append(r.parts, next)
		read += len(next.words)
	}
	return r.Command, r.mistake
}

func (r *tailReader) fail(err error) { r.mistake = cmp.Or(r.mistake, err) }

// readWord reads name=value, or a word on its own.
func (r *tailReader) readWord(word string) part {
	name, value, hasName := strings.Cut(word, "=")
	if !hasName || !r.isName(name) {
		return Argument{Value: word}.part()
	}
	target, problem := r.Parameter(name)
	setting := schema.Setting{Path: target.Path, Node: target.Node, Typed: name, Value: value}
	if path, hasAt := strings.CutPrefix(value, "@"); hasAt {
		setting.Value, setting.IsFile = path, !strings.HasPrefix(path, "@")
	}
	r.checkName(problem, "")
	return Argument{Name: name, Value: value, Setting: setting}.part()
}

// isName is false for the start of a bare URL or of code, unless the tool takes it.
func (r *tailReader) isName(name string) bool {
	if !schema.IsName(name) {
		return false
	}
	if !strings.ContainsAny(name, "?( ") || r.allowsAnyName {
		return true
	}
	_, problem := r.Parameter(name)
	return problem == nil || problem.SuggestedName != ""
}

// checkName refuses a name that the schema rules out, unless --no-validate lets it pass.
func (r *tailReader) checkName(problem *schema.Problem, dashes string) {
	if problem == nil || r.allowsAnyName {
		return
	}
	problem.Name = dashes + problem.Name
	if problem.SuggestedName != "" {
		problem.SuggestedName = dashes + problem.SuggestedName
	}
	r.refuse(problem)
}

func (r *tailReader) refuse(problem *schema.Problem) {
	if r.mistake == nil { // Each error renders the signature, and only the first is shown.
		r.mistake = problem.Fault(r.Tool(), nil).Because(&Mistake{Kind: BadArgument, Problem: problem})
	}
}

// readTailFlag gives the flag that args start with to the tool or to us.
func (r *tailReader) readTailFlag(args []string) part {
	name, _, _ := strings.Cut(args[0], "=")
	if !strings.HasPrefix(name, "--") {
		return r.readShortFlag(name, args)
	}
	argument, target, problem := r.asArgument(args[0])
	ours := LongFlagIn(name)
	switch {
	case target.Declared && !r.hasJSON:
	case ours != nil && r.passesOn(ours) && (problem == nil && !r.takesNothing() || r.allowsAnyName):
	case ours != nil && ours.ChoosesServer:
		r.fail(fault.New(fault.Usage, "%s must stand before the tool's address", name).
			Because(&Mistake{Kind: MisplacedFlag, Flag: name}))
		return r.guessTailFlag(args)
	case ours != nil && ours.Suits(r.Verb):
		read, err := r.readFlag(args)
		r.fail(err)
		return read
	case !target.Declared && (problem == nil || problem.SuggestedName == "") && isTypoOfOurs(name[2:]):
		r.fail(unknownFlag(name))
		return wordPart(roleFlag, args[0])
	}

	if !strings.Contains(args[0], "=") && argument.form != bare {
		argument = r.withValue(argument, target, args[1:])
	}
	if r.hasJSON && problem == nil {
		r.fail(fault.New(fault.Usage, "beside JSON, %s must be written as name=value", name).
			Because(&Mistake{Kind: FlagBesideJSON, Flag: name}))
	}
	r.checkName(problem, "--")
	return argument.part()
}

// passesOn reports whether a flag of ours goes to a tool that takes any name, as it did before we had that flag.
func (r *tailReader) passesOn(ours *Flag) bool {
	return ours.isRecent && !r.hasJSON && !r.Agent && !r.OnlyShows() && r.Tool().Kind != schema.Resources
}

// takesNothing reports whether the tool forbids every name. Parameter leaves that for validation to find.
func (r *tailReader) takesNothing() bool {
	input := r.Tool().Input()
	return input.Get("additionalProperties").Raw == "false" && !input.Get("patternProperties").Exists()
}

// readShortFlag reads a flag with one dash, which is never the tool's.
func (r *tailReader) readShortFlag(name string, args []string) part {
	read, err := r.readFlag(args)
	if err != nil && r.declares(name[1:]) {
		err = fault.New(fault.Usage, "%s needs two dashes, like every flag of a tool", name).
			Because(&Mistake{Kind: OneDash, Flag: name})
	}
	r.fail(err)
	return read
}

// asArgument returns what --name, --name=value or --no-name would mean to the tool.
func (r *tailReader) asArgument(word string) (Argument, schema.Target, *schema.Problem) {
	name, value, isJoined := strings.Cut(word, "=")
	argument := Argument{Name: name, Value: value, Setting: schema.Setting{Typed: name, Value: value}}
	target, problem := r.Parameter(name[2:])
	if positive, isNegated := strings.CutPrefix(name, "--no-"); isNegated && !isJoined && !target.Declared {
		if opposite, _ := r.Parameter(positive); opposite.IsSwitch() {
			argument, target, problem = argument.asSwitch("false"), opposite, nil
		}
	}
	argument.Setting.Path, argument.Setting.Node = target.Path, target.Node
	return argument, target, problem
}

func (a Argument) asSwitch(value string) Argument {
	a.form, a.Value = bare, value
	a.Setting.Value, a.Setting.IsJSON = value, true
	return a
}

// withValue completes a tool's flag that has no =, with the next word if that is its value.
func (r *tailReader) withValue(argument Argument, target schema.Target, rest []string) Argument {
	isLast := len(rest) == 0
	switch {
	case target.IsSwitch() && (isLast || !isValueOfSwitch(target, rest[0])):
		return argument.asSwitch("true")
	case !target.Declared && (isLast || IsFlag(rest[0])):
		return argument.asSwitch("true")
	case isLast:
		r.refuse(&schema.Problem{Name: argument.Name, Reason: "needs a value"})
		argument.form = bare
		return argument
	}
	argument.form, argument.Value, argument.Setting.Value = separate, rest[0], rest[0]
	return argument
}

// isValueOfSwitch reports whether the word after a flag that needs no value is its value all the same.
func isValueOfSwitch(target schema.Target, word string) bool {
	if _, err := strconv.ParseBool(word); err == nil {
		return true
	}
	types := strings.Trim(strings.ReplaceAll(target.Type(schema.DefaultDetail), "null", ""), "|")
	return types != "boolean" && !IsFlag(word) && !IsArgument(word)
}

func isTypoOfOurs(name string) bool {
	return slices.ContainsFunc(Flags, func(f *Flag) bool {
		return f.Suits(Verb{}) && !f.isRecent && f.Long != name && text.IsTypo(name, f.Long)
	})
}

// checkLooseWords refuses the words without a name, unless they are one word of JSON.
func (c Command) checkLooseWords() error {
	words := c.LooseWords()
	if _, isJSON := c.JSONWord(); isJSON || len(words) == 0 {
		return nil
	}
	if received := text.Clip(strings.Join(words, " "), 200); looksLikeObject(received) {
		return fault.New(fault.InvalidJSONArguments, "the arguments must be one word of JSON, but are %d words",
			len(words)).Detail("received: %s", received).Because(&Mistake{Kind: SplitJSON})
	}
	problem := &schema.Problem{Name: strconv.Quote(words[0]), Reason: "is neither JSON nor name=value"}
	return problem.Fault(c.Tool(), nil).Because(&Mistake{Kind: LooseWords, Problem: problem})
}
