package clitool

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// args returns an option as typed arguments: one, and another for its opposite.
func (o option) args(from style) []Arg {
	s := o.main()
	if s.flag == "--" || o.has("--help") || o.has("-help") || s.flag == "-h" && (o.usageOnly || o.mentions("help", "usage")) {
		return nil
	}
	flag := strings.Replace(s.flag, "[no-]", "", 1)
	arg := Arg{Name: strings.TrimLeft(flag, "-"), Type: "boolean", Flag: flag, Required: o.required, Description: o.description}
	switch {
	case len(s.values) == 1 && (s.values[0] == "true" || s.values[0] == "false" || s.values[0] == "true|false" && s.joint == "="),
		s.values == nil && from != gnu && o.mentions("(default true)"):
		arg.Flag += "=" + slot
	case s.values != nil:
		if from == click {
			s.values = clickValues(s.values)
		}
		o.takeValues(&arg, s, from)
	}
	if negated := cmp.Or(o.opposite, "--no-"+arg.Name); o.opposite != "" || flag != s.flag || o.has(negated) {
		off := Arg{Name: strings.TrimLeft(negated, "-"), Type: "boolean", Flag: negated, Description: "the opposite of " + arg.Name}
		if !arg.isUndoneBy(off) {
			arg.Opposite = off.Name
		}
		return []Arg{arg, off}
	}
	if arg.Flag == flag && !strings.HasPrefix(arg.Name, "no-") && o.isOnByDefault() {
		arg.Opposite = "no-" + arg.Name
	}
	return []Arg{arg}
}

func (o option) takeValues(arg *Arg, s spelling, from style) {
	value, isLong, isGreedy := s.values[0], len(s.flag) > 2, false
	if kind, _, hasDefault := strings.Cut(value, "[="); hasDefault && from == cobra {
		value, s.optional = kind, true
	} else if inner := strings.Trim(value, "[]"); s.joint == " " && value == "["+inner+"]" && !strings.ContainsAny(inner, "[] ") {
		value, s.optional, isGreedy = inner, true, true
	}
	last := s.values[len(s.values)-1]
	// As in "FILE..." and "<file...>", but not in "<host[,host]...>", which is one value.
	isList := (!s.optional || isGreedy) && (strings.HasSuffix(last, "...") || strings.HasSuffix(strings.TrimRight(last, ">]"), "...") && !strings.Contains(last, ","))
	// Only attaching makes an optional value one, and keeps a list from taking the operands.
	if s.joint == " " && isLong && (s.optional || isList || from == argparse || from == cobra) {
		s.joint = "="
	} else if s.joint == " " && (s.optional || isList) {
		s.joint = ""
	}
	switch {
	case from == argparse && strings.HasSuffix(last, " ...]"):
		arg.Type, arg.Flag = "array", arg.Flag+" "+slots
	case len(s.values) > 1 && last != "...":
		arg.Type, arg.Flag = "array", arg.Flag+strings.Repeat(" "+slot, len(s.values))
		arg.Description = strings.Join(s.values, " ") + ": " + arg.Description
	case s.optional && !isList:
		arg.Type, arg.Flag, arg.OptionalValue, arg.Greedy = typeOf(value), arg.Flag+s.joint+slot, true, isGreedy
		if all := choices("(" + strings.Trim(value, "()") + ")"); slices.Contains(all, "false") {
			arg.Enum = all
		}
	case isList, o.mentions("multiple times", "more than once", "repeatable", "be repeated"):
		arg.Type, arg.Flag = "array", arg.Flag+s.joint+slot
	default:
		arg.Type, arg.Flag, arg.Enum = typeOf(value), arg.Flag+s.joint+slot, choices(value)
		if arg.Type == "string" && arg.Enum == nil && from == argparse && o.hasNumericDefault() {
			arg.Type = "number"
		}
	}
	arg.CSV = slices.Contains([]string{"strings", "stringSlice", "stringToString"}, value) // pflag's
}

// typeOf guesses a type from the word that stands for a value.
func typeOf(value string) string {
	switch word := strings.ToLower(strings.Trim(value, "<>")); strings.TrimRight(word, "0123456789") {
	case "n", "num", "number", "count", "int", "uint", "integer":
		return "integer"
	case "float":
		return "number"
	case "strings", "stringarray", "stringslice", "stringtostring", "ints", "uints", "list", "[]":
		if word == strings.ToLower(value) && value != strings.ToUpper(value) || value == "[]" { // pflag's types, not <list> or LIST
			return "array"
		}
	}
	return "string"
}

func (o option) isOnByDefault() bool {
	return o.mentions("(default)", "default: true", "(on by default", "enabled by default", "is the default") && !o.mentions("false", "not enabled")
}

func (o option) hasNumericDefault() bool {
	_, rest, _ := strings.Cut(o.description, "(default: ")
	value, _, _ := strings.Cut(rest, ")")
	number, err := strconv.ParseFloat(value, 64)
	return err == nil && strconv.FormatFloat(number, 'f', -1, 64) == strings.TrimSuffix(value, ".0")
}

// choices reads "{a,b}" and "(a|b)".
func choices(value string) []string {
	var all []string
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		all = strings.Split(value[1:len(value)-1], ",")
	} else if strings.HasPrefix(value, "(") && strings.HasSuffix(value, ")") && strings.Contains(value, "|") {
		all = strings.Split(value[1:len(value)-1], "|")
	}
	if slices.ContainsFunc(all, func(choice string) bool {
		return choice == "" || strings.ContainsAny(choice, "<[{(|… ") || choice == "..."
	}) {
		return nil
	}
	return all
}

// operandsArg returns the list of operands, explained by the usage.
func (p page) operandsArg() Arg {
	description := p.operands
	if len(p.usage) > 0 && p.style != argparse {
		description = append([]string{"as in: " + strings.Join(p.usage, "; ")}, description...)
	}
	return Arg{Name: operandsName, Type: "array", Description: strings.TrimSuffix("Operands, "+prose(strings.Join(description, "; ")), ", ")}
}
