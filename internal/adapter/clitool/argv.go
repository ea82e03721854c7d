package clitool

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// invocation is one run of the program.
type invocation struct {
	Argv  []string `json:"argv"`
	Stdin string   `json:"stdin,omitempty"`
}

// invocation writes arguments as a command line. It checks them itself, since validation can be
// turned off and the file is what a person has allowed.
func (t Tool) invocation(command []string, arguments json.RawMessage) (invocation, error) {
	given := rawjson.Parse(arguments).Map()
	if err := t.translateFalse(given); err != nil {
		return invocation{}, err
	}
	line := argvBuilder{tool: t, options: make([][]string, len(t.Subcommand)+1)}
	for _, arg := range t.Args {
		if err := line.add(arg, given[arg.Name]); err != nil {
			return invocation{}, err
		}
		delete(given, arg.Name)
	}
	for name := range given {
		return invocation{}, fault.New(fault.InvalidArguments, "%s has no argument %q", t.Name, name).
			Suggest(`to allow it, add it to the tool's "args" in the program's file`)
	}
	argv, err := line.argv(command)
	return invocation{Argv: argv, Stdin: line.stdin}, err
}

// argvBuilder sorts a call's arguments into the parts of a command line.
type argvBuilder struct {
	tool Tool
	// options[i] are the options that follow the first i words of the subcommand.
	options  [][]string
	operands []string
	// trailing are the options that follow the operands.
	trailing []string
	stdin    string
	// greedy is an option that would take the operands for its own values, or nil.
	greedy *Arg
	// needsEndOfOptions is set if the program might misread an operand unless "--" precedes it.
	needsEndOfOptions bool
}

func (b *argvBuilder) add(arg Arg, value gjson.Result) error {
	words, err := arg.words(value, b.tool.EndOfOptions)
	switch {
	case err != nil:
		return err
	case arg.Stdin:
		b.stdin = value.String()
	case arg.isOperand():
		return b.addOperands(arg, words)
	case arg.AfterOperands:
		b.trailing = append(b.trailing, words...)
	default:
		b.addOption(arg, value, words)
	}
	return nil
}

func (b *argvBuilder) addOperands(arg Arg, words []string) error {
	if i := slices.IndexFunc(words, isOperator); i >= 0 && b.tool.takesExpression() {
		return arg.refuse("holds %q, which the program could take for an operator", words[i]).
			Suggest("write a file as %s", text.Quote("./"+words[i]))
	}
	b.operands = append(b.operands, words...)
	if slices.ContainsFunc(words, looksLikeOption) {
		b.needsEndOfOptions = true
	}
	return nil
}

// isOperator reports whether a word changes the meaning of the options after it, as "!" does for find.
func isOperator(word string) bool { return slices.Contains([]string{"!", "(", ")", ","}, word) }

// takesExpression reports whether options may follow the tool's operands.
func (t Tool) takesExpression() bool {
	return slices.ContainsFunc(t.Args, func(arg Arg) bool { return arg.AfterOperands && arg.bareFlag() != "--" })
}

func (b *argvBuilder) addOption(arg Arg, value gjson.Result, words []string) {
	level := len(b.tool.Subcommand)
	if arg.Level != nil {
		level = min(max(*arg.Level, 0), level)
	}
	b.options[level] = append(b.options[level], words...)

	isBare := arg.OptionalValue && value.Type == gjson.True
	isOpenList := len(words) > 0 && strings.HasSuffix(arg.Flag, allValues)
	if isOpenList || isBare && arg.Greedy {
		b.greedy = &arg
	}
	if isOpenList || isBare {
		b.needsEndOfOptions = true
	}
}

func (b *argvBuilder) argv(command []string) ([]string, error) {
	hasOperands := len(b.operands) > 0
	if b.greedy != nil && hasOperands && !b.tool.EndOfOptions {
		return nil, b.greedy.refuse("would take the operand %q for its value", text.Clip(b.operands[0], 60)).
			Suggest(`if the program reads -- as the end of options, ` +
				`give the tool "endOfOptions": true in the program's file`)
	}
	argv := slices.Concat(command, b.options[0])
	for i, word := range b.tool.Subcommand {
		argv = append(argv, word)
		argv = append(argv, b.options[i+1]...)
	}
	if b.needsEndOfOptions && hasOperands && b.tool.EndOfOptions {
		argv = append(argv, "--")
	}
	return slices.Concat(argv, b.operands, b.trailing), nil
}

// translateFalse replaces each false in given by what says so, such as --no-color, since leaving an
// option out may leave it on. Only a switch with no sign of being on is left out.
func (t Tool) translateFalse(given map[string]gjson.Result) error {
	asGiven := maps.Clone(given)
	for _, arg := range t.Args {
		if asGiven[arg.Name].Type != gjson.False || !arg.allowsNoValue() {
			continue
		}
		// For --color, off is the index of --no-color. For --no-color, on is the index of --color.
		off := slices.IndexFunc(t.Args, arg.isNegatedBy)
		on := slices.IndexFunc(t.Args, func(other Arg) bool { return other.isNegatedBy(arg) })
		switch {
		case off >= 0:
			given[t.Args[off].Name] = gjson.Parse("true")
		case arg.OptionalValue && slices.Contains(arg.Enum, "false"):
			given[arg.Name] = gjson.Parse(`"false"`)
		case arg.OptionalValue:
			example := text.Quote(string(rawjson.Object{}.With(arg.Name, "VALUE").JSON()))
			return arg.refuse("has no form that means false").
				Suggest("leave it out for the program's default, or give its value as a JSON string: %s", example)
		case arg.Opposite != "":
			return arg.refuse("may be on by default, and %s has no %s to turn it off", t.Name, arg.Opposite).
				Suggest(`leave it out, or add the switch that does to the tool's "args" in the program's file`)
		case on >= 0 && asGiven[t.Args[on].Name].Type == gjson.Null:
			// A false should not turn on something like --force.
			return arg.refuse("is false, which may mean %s or the program's default", t.Args[on].Name).
				Suggest("give %s=true, or leave it out", t.Args[on].Name)
		}
	}
	return nil
}

func (a Arg) isNegatedBy(other Arg) bool {
	if a.Opposite != "" {
		return other.Name == a.Opposite
	}
	return other.Flag == "--no-"+strings.TrimPrefix(a.bareFlag(), "--")
}

// allowsNoValue reports whether the flag may be written without a value.
func (a Arg) allowsNoValue() bool { return a.OptionalValue || !strings.Contains(a.Flag, oneValue) }

// bareFlag returns the flag without its values, as in --lines.
func (a Arg) bareFlag() string {
	flag, _, _ := strings.Cut(a.Flag, oneValue)
	return strings.TrimRight(flag, "= ")
}

func looksLikeOption(word string) bool { return len(word) > 1 && word[0] == '-' }

var negativeNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^-\d+(\.\d+)?$`)
})

// words returns what an argument adds to the command line.
func (a Arg) words(value gjson.Result, endsOptions bool) ([]string, error) {
	switch {
	case value.Type == gjson.Null && a.Required:
		return nil, a.refuse("is required")
	case value.Type == gjson.Null, a.Stdin, value.Type == gjson.False && a.allowsNoValue():
		return nil, nil
	case value.Type == gjson.True && a.allowsNoValue():
		return strings.Fields(a.bareFlag()), nil
	case a.Type == "boolean" && !value.IsBool():
		return nil, a.refuse("must be true or false")
	}
	values, err := a.values(value)
	if err != nil || len(values) == 0 {
		return nil, err
	}
	template := strings.Fields(strings.Replace(a.Flag, allValues, strings.Repeat(oneValue+" ", len(values)), 1))
	groupSize := strings.Count(strings.Join(template, " "), oneValue)
	if len(values)%groupSize != 0 {
		return nil, a.refuse("takes %d values at a time, but got %d", groupSize, len(values))
	}
	// A value with a dash is safe after "--". Under Dashed, only those that it allows get this far.
	allowsDash := a.isOperand() && endsOptions || a.Dashed != ""
	// Otherwise it is safe only as --name=-value.
	canAttach := len(template) == 2 && strings.HasPrefix(template[0], "--") && groupSize == 1
	var words []string
	for group := range slices.Chunk(values, groupSize) {
		filled, dashed := fill(template, group)
		switch {
		case dashed == "" || allowsDash:
			words = append(words, filled...)
		case canAttach:
			words = append(words, strings.Join(filled, "="))
		default:
			return nil, a.refuseDashed(dashed)
		}
	}
	return words, nil
}

func (a Arg) refuseDashed(value string) error {
	value = text.Clip(value, 60)
	err := a.refuse("holds %q, which the program could take for an option", value)
	switch {
	case a.Dashed == dashedSigned:
		return err.Suggest("a dash must be a number's sign here, as in -7")
	case a.Dashed != "":
		return err.Suggest(`if %s always takes a value, delete its "dashed" in the program's file`, a.bareFlag())
	case a.isOperand():
		return err.Suggest("give an option by its name, and a file as %s", text.Quote("./"+value))
	case negativeNumber().MatchString(value):
		return err.Suggest(`if the program reads it as a number, `+
			`give %s "dashed": "numbers" in the program's file`, a.Name)
	case a.Flag == a.bareFlag()+" "+oneValue:
		return err.Suggest(`if the program reads an attached value, give %s the "flag" %q or %q in the program's file`,
			a.Name, a.bareFlag()+oneValue, a.bareFlag()+"="+oneValue)
	}
	return err.Suggest("the values of %s cannot start with a dash; write a file as %s",
		a.bareFlag(), text.Quote("./"+value))
}

// fill puts values in a template. It also returns a word that a value
// has made look like an option, or "".
func fill(template, values []string) (words []string, dashed string) {
	for _, part := range template {
		pieces := strings.Split(part, oneValue)
		word := pieces[0]
		for _, piece := range pieces[1:] {
			word += values[0] + piece
			values = values[1:]
		}
		words = append(words, word)
		if pieces[0] == "" && looksLikeOption(word) {
			dashed = word
		}
	}
	return words, dashed
}

// values returns the text of a value, or of each of its elements.
func (a Arg) values(value gjson.Result) ([]string, error) {
	if value.IsArray() && a.Type != "array" && !a.Repeatable {
		return nil, a.refuse("takes one value")
	}
	var values []string
	for _, element := range value.Array() {
		spelled := element.Raw
		if element.Type == gjson.String {
			spelled = element.Str
		}
		switch {
		case element.Type == gjson.JSON || element.Type == gjson.Null:
			return nil, a.refuse("must hold text")
		case strings.ContainsRune(spelled, 0):
			return nil, a.refuse("holds a NUL character, which no command line can carry")
		case a.Enum != nil && !slices.Contains(a.Enum, spelled):
			return nil, a.refuse("must be one of %s", text.JoinFirst(a.Enum))
		case slices.Contains(a.EndsAt, spelled):
			return nil, a.refuse("holds %q, which would end its values", spelled).
				Suggest("leave it out: the end is written for you")
		case a.forbidsDashed(spelled):
			return nil, a.refuseDashed(spelled)
		case spelled == "" && !a.isOperand() && a.Flag == a.bareFlag()+oneValue:
			return nil, a.refuse("cannot be empty, since %s would stand without a value", a.bareFlag())
		case a.CSV && strings.ContainsAny(spelled, "\"\r\n"): // pflag's lists and maps differ on how to escape them.
			return nil, a.refuse("holds a double quote or a line break, which the program would read as CSV").
				Suggest(`to write the CSV yourself, delete its "csv" in the program's file`)
		case a.CSV && (spelled == "" || strings.Contains(spelled, ",")):
			spelled = `"` + spelled + `"`
		}
		values = append(values, spelled)
	}
	return values, nil
}

// forbidsDashed reports whether the argument's Dashed rules a value out.
func (a Arg) forbidsDashed(value string) bool {
	if !looksLikeOption(value) {
		return false
	}
	switch a.Dashed {
	case dashedNumbers:
		return !negativeNumber().MatchString(value)
	case dashedSigned:
		return value[1] < '0' || value[1] > '9'
	}
	return a.Dashed == dashedNever
}

func (a Arg) refuse(format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidArguments, "%s "+format, append([]any{a.Name}, args...)...)
}
