package suggest

import (
	"slices"
	"strings"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/schema"
)

// forLooseWords explains words that are neither one JSON value nor name=value. They are often names apart from
// their values, values in the order of the signature, or one value without its quotes.
func (c Call) forLooseWords(failure *fault.Error) error {
	if len(c.Call.Params) == 0 {
		corrections := []func() (cmdline.Command, bool){c.withNamesJoined, c.withValuesNamed, c.withValueQuoted}
		for _, correct := range corrections {
			if corrected, found := correct(); found {
				return Correct(failure, corrected)
			}
		}
	}
	return failure.Suggest("quote a value that holds spaces: %s", c.Example())
}

func (c Call) looseArguments() []cmdline.Argument {
	return slices.DeleteFunc(c.Arguments(), func(a cmdline.Argument) bool { return a.Name != "" })
}

// withLoose replaces the arguments without a name.
func (c Call) withLoose(replacements []cmdline.Argument) cmdline.Command {
	named := slices.DeleteFunc(c.Arguments(), func(a cmdline.Argument) bool { return a.Name == "" })
	return c.WithArguments(append(named, replacements...))
}

// withNamesJoined writes "name value", "name = value" and "name:value" as name=value, if all the words are such.
func (c Call) withNamesJoined() (_ cmdline.Command, found bool) {
	var joined []cmdline.Argument
	loose := c.looseArguments()
	for i := 0; i < len(loose); i++ {
		first := loose[i]
		name, value, _ := strings.Cut(first.Value, ":")
		for (value == "" || value == "=") && i+1 < len(loose) && loose[i+1].Follows(loose[i]) {
			i++
			value = loose[i].Value
		}
		if target, _ := c.Parameter(name); !target.Declared || value == "" {
			return c.Command, false
		}
		joined = append(joined, first.Replace(name, value))
	}
	return c.withLoose(joined), true
}

// withValuesNamed gives the words the names of the parameters that are not set, in order.
func (c Call) withValuesNamed() (_ cmdline.Command, found bool) {
	loose, unset := c.looseArguments(), c.unsetParameters()
	if operands, _ := c.Parameter("args"); operands.Declared && operands.Type(schema.DefaultDetail) == "string[]" {
		unset = slices.Repeat([]schema.Property{{Name: "args"}}, len(loose)) // These are a scanned program's operands.
	} else if len(unset) == 1 && slices.Contains(unset[0].Types(), "array") {
		unset = slices.Repeat(unset, len(loose))
	}
	if len(loose) > len(unset) {
		return c.Command, false
	}
	for i, argument := range loose {
		loose[i] = argument.Replace(unset[i].Name, argument.Value)
	}
	return c.withLoose(loose), true
}

// unsetParameters returns the required parameters that the line does not set. If the tool requires none and the
// line sets none, it returns them all.
func (c Call) unsetParameters() []schema.Property {
	settings, all := c.Settings(), c.Tool().Parameters().Properties()
	required := slices.DeleteFunc(slices.Clone(all), func(parameter schema.Property) bool {
		isSet := slices.ContainsFunc(settings, func(s schema.Setting) bool { return s.Path[0].Key == parameter.Name })
		return isSet || !parameter.Required
	})
	if len(required) == 0 && len(settings) == 0 {
		return all
	}
	return required
}

// withValueQuoted makes one value of words that stand together: that of the argument before them, or else of
// the only parameter that is not set.
func (c Call) withValueQuoted() (_ cmdline.Command, found bool) {
	loose := c.looseArguments()
	for i := 1; i < len(loose); i++ {
		if !loose[i].Follows(loose[i-1]) {
			return c.Command, false
		}
	}
	words := c.LooseWords()
	arguments := c.Arguments()
	if at := slices.IndexFunc(arguments, loose[0].Follows); at >= 0 && arguments[at].HasValue() {
		if before := arguments[at]; !before.Setting.IsFile {
			separator := " "
			if slices.Contains(before.Setting.Node.Types(), "array") {
				separator = ","
			}
			arguments[at].Value += separator + strings.Join(words, separator)
			return c.WithArguments(slices.Delete(arguments, at+1, at+1+len(loose))), true
		}
	}
	if unset := c.unsetParameters(); len(unset) == 1 && slices.Contains(unset[0].Types(), "string") {
		return c.withLoose([]cmdline.Argument{loose[0].Replace(unset[0].Name, strings.Join(words, " "))}), true
	}
	return c.Command, false
}
