package clitool

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// args returns an option as typed arguments: one, and another if it has an opposite. An option
// that only asks for help gives none.
func (o option) args(from style) []Arg {
	s := o.primary()
	if s.flag == "--" || o.asksForHelp() {
		return nil
	}
	flag := strings.Replace(s.flag, "[no-]", "", 1)
	arg := Arg{
		Name:        strings.TrimLeft(flag, "-"),
		Type:        "boolean",
		Flag:        flag,
		Required:    o.required,
		Description: o.description,
	}
	if o.takesTrueOrFalse(from) {
		arg.Flag += "=" + oneValue
	} else if s.values != nil {
		if from == click {
			s.values = clickValues(s.values)
		}
		o.describeValues(&arg, s, from)
	}

	negated := cmp.Or(o.opposite, "--no-"+arg.Name)
	if o.opposite != "" || flag != s.flag || o.has(negated) {
		off := Arg{
			Name:        strings.TrimLeft(negated, "-"),
			Type:        "boolean",
			Flag:        negated,
			Description: "the opposite of " + arg.Name,
		}
		if !arg.isNegatedBy(off) {
			arg.Opposite = off.Name
		}
		return []Arg{arg, off}
	}
	isSwitch := arg.Flag == flag
	if isSwitch && !strings.HasPrefix(arg.Name, "no-") && o.isOnByDefault() {
		arg.Opposite = "no-" + arg.Name
	}
	return []Arg{arg}
}

func (o option) asksForHelp() bool {
	if o.has("--help") || o.has("-help") {
		return true
	}
	return o.primary().flag == "-h" && (o.usageOnly || o.mentions("help", "usage"))
}

// takesTrueOrFalse reports whether the option is a boolean that is written as --name=false.
func (o option) takesTrueOrFalse(from style) bool {
	s := o.primary()
	if s.values == nil {
		return from != gnu && o.mentions("(default true)")
	}
	if len(s.values) != 1 {
		return false
	}
	if s.values[0] == "true|false" {
		return s.separator == "="
	}
	return s.values[0] == "true" || s.values[0] == "false"
}

// describeValues sets the type and the flag's template of an argument whose option takes values.
func (o option) describeValues(arg *Arg, s spelling, from style) {
	value := s.values[0]
	last := s.values[len(s.values)-1]
	isGreedy := false
	if kind, _, hasDefault := strings.Cut(value, "[="); hasDefault && from == cobra { // as in string[="auto"]
		value = kind
		s.optional = true
	} else if word, isBracketed := bracketedWord(value); isBracketed && s.separator == " " { // as in --color [WHEN]
		value = word
		s.optional = true
		isGreedy = true
	}
	isList := (!s.optional || isGreedy) && isRepeated(last)

	if s.separator == " " {
		// Only attaching makes an optional value one, and keeps a list from taking the operands.
		mustAttach := s.optional || isList
		if s.isLong() && (mustAttach || from == argparse || from == cobra || from == goTool) {
			s.separator = "="
		} else if mustAttach {
			s.separator = ""
		}
	}
	switch {
	case o.endsAt != nil:
		arg.Type = "array"
		arg.Flag += " " + allValues + " " + o.endsAt[0]
		arg.EndsAt = o.endsAt
		arg.Dashed = dashedAny
	case o.isSigned:
		arg.Type = "string"
		arg.Flag += s.separator + oneValue
		arg.Dashed = dashedSigned
	case from == argparse && strings.HasSuffix(last, " ...]"):
		arg.Type = "array"
		arg.Flag += " " + allValues
	case len(s.values) > 1 && last != "...":
		arg.Type = "array"
		arg.Flag += strings.Repeat(" "+oneValue, len(s.values))
		arg.Description = strings.Join(s.values, " ") + ": " + arg.Description
	case s.optional && !isList:
		arg.Type = typeOf(value)
		arg.Flag += s.separator + oneValue
		arg.OptionalValue = true
		arg.Greedy = isGreedy
		if all := choices("(" + strings.Trim(value, "()") + ")"); slices.Contains(all, "false") {
			arg.Enum = all
		}
	case isList, o.mentions("multiple times", "more than once", "repeatable", "be repeated"):
		arg.Type = "array"
		arg.Flag += s.separator + oneValue
	default:
		arg.Type = typeOf(value)
		arg.Flag += s.separator + oneValue
		arg.Enum = choices(value)
		if arg.Type == "string" && arg.Enum == nil && from == argparse && o.hasNumericDefault() {
			arg.Type = "number"
		}
		isPlural := o.isRepeated || o.mentions(" "+arg.Name+"(s)")
		arg.Repeatable = isPlural && arg.Type == "string" && arg.Enum == nil
	}
	arg.CSV = slices.Contains([]string{"strings", "stringSlice", "stringToString"}, value) // These are pflag's types.
}

// bracketedWord returns WORD for [WORD].
func bracketedWord(value string) (string, bool) {
	word := strings.Trim(value, "[]")
	return word, value == "["+word+"]" && !strings.ContainsAny(word, "[] ")
}

// isRepeated is true of "FILE..." and "<file...>", but not of "<host[,host]...>", which is one value.
func isRepeated(value string) bool {
	if strings.HasSuffix(value, "...") {
		return true
	}
	return strings.HasSuffix(strings.TrimRight(value, ">]"), "...") && !strings.Contains(value, ",")
}

// typeOf guesses a type from the word that stands for a value.
func typeOf(value string) string {
	word := strings.ToLower(strings.Trim(value, "<>"))
	switch strings.TrimRight(word, "0123456789") {
	case "n", "num", "number", "count", "int", "uint", "integer":
		return "integer"
	case "float":
		return "number"
	case "strings", "stringarray", "stringslice", "stringtostring", "ints", "uints", "list", "[]":
		// These are pflag's types only as they stand here, and not as <list> or LIST.
		isTypeName := word == strings.ToLower(value) && value != strings.ToUpper(value)
		if isTypeName || value == "[]" {
			return "array"
		}
	}
	return "string"
}

func (o option) isOnByDefault() bool {
	saysOn := o.mentions("(default)", "default: true", "(on by default", "enabled by default", "is the default")
	return saysOn && !o.mentions("false", "not enabled")
}

func (o option) hasNumericDefault() bool {
	_, rest, _ := strings.Cut(o.description, "(default: ")
	value, _, _ := strings.Cut(rest, ")")
	number, err := strconv.ParseFloat(value, 64)
	return err == nil && strconv.FormatFloat(number, 'f', -1, 64) == strings.TrimSuffix(value, ".0")
}

// choices reads "{a,b}" and "(a|b)". It returns nil unless each choice is a plain value.
func choices(value string) []string {
	var all []string
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		all = strings.Split(value[1:len(value)-1], ",")
	} else if strings.HasPrefix(value, "(") && strings.HasSuffix(value, ")") && strings.Contains(value, "|") {
		all = strings.Split(value[1:len(value)-1], "|")
	}
	for _, choice := range all {
		if choice == "" || choice == "..." || strings.ContainsAny(choice, "<[{(|… ") {
			return nil
		}
	}
	return all
}

// restArg returns the operands that the usage puts after "--".
func restArg() Arg {
	return Arg{
		Name: restName, Type: "array", Flag: "-- " + allValues, Dashed: dashedAny, AfterOperands: true,
		Description: "The operands that follow --",
	}
}

// operandsArg returns the list of operands, explained by the usage.
func (p page) operandsArg() Arg {
	description := p.operands
	if len(p.usage) > 0 && p.style != argparse {
		description = append([]string{"as in: " + strings.Join(p.usage, "; ")}, description...)
	}
	sentence := strings.TrimSuffix("Operands, "+prose(strings.Join(description, "; ")), ", ")
	return Arg{Name: operandsName, Type: "array", Description: sentence}
}
