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

// invoke writes arguments as a command line. It checks them itself, since
// validation can be turned off and the file is what a person has allowed.
func (t Tool) invoke(command []string, arguments json.RawMessage) (call invocation, err error) {
	given := rawjson.Parse(arguments).Map()
	if err := t.negate(given); err != nil {
		return call, err
	}
	// options holds those that follow each count of the subcommand's words.
	options := make([][]string, len(t.Subcommand)+1)
	var operands []string
	var greedy *Arg // It would take the operands for its own values.
	needsEnd := false
	for _, arg := range t.Args {
		value := given[arg.Name]
		delete(given, arg.Name)
		words, err := arg.words(value, t.EndOfOptions)
		switch level := len(t.Subcommand); {
		case err != nil:
			return call, err
		case arg.Stdin:
			call.Stdin = value.String()
		case arg.isOperand():
			operands, needsEnd = append(operands, words...), needsEnd || slices.ContainsFunc(words, looksLikeOption)
		default:
			if arg.Level != nil {
				level = min(max(*arg.Level, 0), level)
			}
			options[level] = append(options[level], words...)
			isBare := arg.OptionalValue && value.Type == gjson.True
			if len(words) > 0 && strings.HasSuffix(arg.Flag, slots) || isBare && arg.Greedy {
				greedy = &arg
			}
			needsEnd = needsEnd || isBare || greedy != nil
		}
	}
	for name := range given {
		return call, fault.New(fault.InvalidArguments, "%s has no argument %q", t.Name, name).Suggest(`to allow it, add it to the tool's "args" in the program's file`)
	}
	if greedy != nil && len(operands) > 0 && !t.EndOfOptions {
		return call, greedy.refuse("would take the operand %q for its value", text.Clip(operands[0], 60)).
			Suggest(`if the program reads -- as the end of options, give the tool "endOfOptions": true in the program's file`)
	}
	call.Argv = slices.Concat(command, options[0])
	for i, word := range t.Subcommand {
		call.Argv = append(append(call.Argv, word), options[i+1]...)
	}
	if needsEnd && t.EndOfOptions && len(operands) > 0 {
		call.Argv = append(call.Argv, "--")
	}
	call.Argv = append(call.Argv, operands...)
	return call, nil
}

// negate turns each false into what says so, since leaving an option out may
// leave it on. Only a switch with no sign of being on is left out.
func (t Tool) negate(given map[string]gjson.Result) error {
	asGiven := maps.Clone(given)
	for _, arg := range t.Args {
		if asGiven[arg.Name].Type != gjson.False || !arg.standsAlone() {
			continue
		}
		off, on := slices.IndexFunc(t.Args, arg.isUndoneBy), slices.IndexFunc(t.Args, func(other Arg) bool { return other.isUndoneBy(arg) })
		switch {
		case off >= 0:
			given[t.Args[off].Name] = gjson.Parse("true")
		case arg.OptionalValue && slices.Contains(arg.Enum, "false"):
			given[arg.Name] = gjson.Parse(`"false"`)
		case arg.OptionalValue:
			return arg.refuse("has no form that means false").
				Suggest("leave it out for the program's default, or give its value as a JSON string: %s", text.Quote(string(rawjson.Object{}.With(arg.Name, "VALUE").JSON())))
		case arg.Opposite != "":
			return arg.refuse("may be on by default, and %s has no %s to turn it off", t.Name, arg.Opposite).
				Suggest(`leave it out, or add the switch that does to the tool's "args" in the program's file`)
		case on >= 0 && asGiven[t.Args[on].Name].Type == gjson.Null: // A false should not turn on something like --force.
			return arg.refuse("is false, which may mean %s or the program's default", t.Args[on].Name).
				Suggest("give %s=true, or leave it out", t.Args[on].Name)
		}
	}
	return nil
}

func (a Arg) isUndoneBy(other Arg) bool {
	if a.Opposite != "" {
		return other.Name == a.Opposite
	}
	return other.Flag == "--no-"+strings.TrimPrefix(a.bareFlag(), "--")
}

// standsAlone reports whether the flag may be written without a value.
func (a Arg) standsAlone() bool { return a.OptionalValue || !strings.Contains(a.Flag, slot) }

func (a Arg) bareFlag() string {
	flag, _, _ := strings.Cut(a.Flag, slot)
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
	case value.Type == gjson.Null, a.Stdin, value.Type == gjson.False && a.standsAlone():
		return nil, nil
	case value.Type == gjson.True && a.standsAlone():
		return strings.Fields(a.bareFlag()), nil
	case a.Type == "boolean" && !value.IsBool():
		return nil, a.refuse("must be true or false")
	}
	values, err := a.values(value)
	if err != nil || len(values) == 0 {
		return nil, err
	}
	template := strings.Fields(strings.Replace(a.Flag, slots, strings.Repeat(slot+" ", len(values)), 1))
	atOnce := strings.Count(strings.Join(template, " "), slot)
	if len(values)%atOnce != 0 {
		return nil, a.refuse("takes %d values at a time, but got %d", atOnce, len(values))
	}
	var words []string
	for group := range slices.Chunk(values, atOnce) {
		filled, dashed := fill(template, group)
		switch {
		case dashed == "", a.isOperand() && endsOptions, a.Dashed == dashedNumbers:
			words = append(words, filled...)
		case len(template) == 2 && strings.HasPrefix(template[0], "--") && atOnce == 1:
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
	case a.Dashed != "":
		return err.Suggest(`if %s always takes a value, delete its "dashed" in the program's file`, a.bareFlag())
	case a.isOperand():
		return err.Suggest("give an option by its name, and a file as %s", text.Quote("./"+value))
	case negativeNumber().MatchString(value):
		return err.Suggest(`if the program reads it as a number, give %s "dashed": "numbers" in the program's file`, a.Name)
	case a.Flag == a.bareFlag()+" "+slot:
		return err.Suggest(`if the program reads an attached value, give %s the "flag" %q or %q in the program's file`, a.Name, a.bareFlag()+slot, a.bareFlag()+"="+slot)
	}
	return err.Suggest("the values of %s cannot start with a dash; write a file as %s", a.bareFlag(), text.Quote("./"+value))
}

// fill puts values in a template's slots. It also returns a word that a value
// has made look like an option, or "".
func fill(template, values []string) (words []string, dashed string) {
	for _, part := range template {
		pieces := strings.Split(part, slot)
		word := pieces[0]
		for _, piece := range pieces[1:] {
			word, values = word+values[0]+piece, values[1:]
		}
		words = append(words, word)
		if pieces[0] == "" && looksLikeOption(word) {
			dashed = word
		}
	}
	return words, dashed
}

func (a Arg) values(value gjson.Result) ([]string, error) {
	if value.IsArray() && a.Type != "array" {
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
		case a.Dashed != "" && looksLikeOption(spelled) && (a.Dashed == dashedNever || !negativeNumber().MatchString(spelled)):
			return nil, a.refuseDashed(spelled)
		case spelled == "" && !a.isOperand() && a.Flag == a.bareFlag()+slot:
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

func (a Arg) refuse(format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidArguments, "%s "+format, append([]any{a.Name}, args...)...)
}
