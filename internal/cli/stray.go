package cli

import (
	"slices"
	"strconv"
	"strings"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
)

// strayWords explains words that are neither one JSON value nor name=value.
// They are often values, in the order of the signature.
func (r *tailReader) strayWords(words []string) error {
	received := text.Clip(strings.Join(words, " "), 200)
	if hasObject(received) {
		return fault.New(fault.InvalidJSONArguments, "the arguments must be one word of JSON, but are %d words", len(words)).
			Detail("received: %s", received).Suggest("put the JSON in single quotes, or write: %s", r.exampleCall(r.tool))
	}
	failure := r.invalid(r.tool, &schema.Problem{Name: strconv.Quote(words[0]), Reason: "is neither JSON nor name=value"}, nil)
	if args := r.rejoined(words); args != nil {
		return correct(failure, args)
	}
	unset := slices.DeleteFunc(r.tool.Parameters().Properties(), func(property schema.Property) bool {
		return slices.ContainsFunc(r.settings, func(setting schema.Setting) bool { return setting.Path[0].Key == property.Name })
	})
	if required := slices.DeleteFunc(slices.Clone(unset), func(property schema.Property) bool { return !property.Required }); len(required) > 0 || len(r.settings) > 0 {
		unset = required
	}
	if operands, _ := r.resolve("args"); operands.Declared && operands.Type(schema.DefaultDetail) == "string[]" { // as a program has them
		unset = slices.Repeat([]schema.Property{{Name: "args"}}, len(words))
	} else if len(unset) == 1 && slices.Contains(unset[0].Types(), "array") {
		unset = slices.Repeat(unset, len(words))
	}
	if len(words) > len(unset) || len(r.params) > 0 {
		if args := r.requoted(words, unset); args != nil {
			return correct(failure, args)
		}
		return failure.Suggest("quote a value that holds spaces: %s", r.exampleCall(r.tool))
	}
	args, at := slices.Clone(r.args), len(r.args)
	for i, word := range slices.Backward(words) {
		at--
		for args[at] != word {
			at--
		}
		args[at] = unset[i].Name + "=" + word
	}
	return correct(failure, args)
}

// rejoined returns the command line with "name value" and "name:value" as
// name=value, or nil if the words are not all of those kinds.
func (r *tailReader) rejoined(words []string) []string {
	start := len(r.args) - len(r.tail)
	args, tail := slices.Clone(r.args[:start]), r.args[start:]
	for ; len(tail) > 0; tail = tail[1:] {
		if len(words) == 0 || tail[0] != words[0] {
			args = append(args, tail[0])
			continue
		}
		name, value, _ := strings.Cut(words[0], ":")
		for words = words[1:]; (value == "" || value == "=") && len(words) > 0 && tail[1] == words[0]; {
			value, words, tail = words[0], words[1:], tail[1:]
		}
		if target, _ := r.resolve(name); !target.Declared || value == "" {
			return nil
		}
		args = append(args, name+"="+value)
	}
	return args
}

// requoted returns the command line with a run of words as one value: that of
// the argument before them, or else of the only unset one. It may be nil.
func (r *tailReader) requoted(words []string, unset []schema.Property) []string {
	for at := len(r.args) - len(r.tail); at+len(words) <= len(r.args) && len(r.params) == 0; at++ {
		if !slices.Equal(r.args[at:at+len(words)], words) {
			continue
		}
		joined, rest := strings.Join(words, " "), r.args[at+len(words):]
		for _, setting := range r.settings {
			if before := r.args[at-1]; !setting.IsFile && (before == setting.Typed+"="+setting.Value || before == setting.Value) {
				if slices.Contains(setting.Node.Types(), "array") {
					return slices.Concat(r.args[:at-1], []string{before + "," + strings.Join(words, ",")}, rest)
				}
				return slices.Concat(r.args[:at-1], []string{before + " " + joined}, rest)
			}
		}
		if len(unset) == 1 && slices.Contains(unset[0].Types(), "string") {
			return slices.Concat(r.args[:at], []string{unset[0].Name + "=" + joined}, rest)
		}
	}
	return nil
}

// withTwoDashes returns the command line with each -name of the tool's as --name.
func (r *tailReader) withTwoDashes() []string {
	args := slices.Clone(r.args)
	for i := len(args) - len(r.tail); i < len(args); i++ {
		name, _, _ := strings.Cut(args[i], "=")
		if !isFlag(name) || name[1] == '-' {
			continue
		} else if target, _ := r.resolve(name[1:]); target.Declared {
			args[i] = "-" + args[i]
		}
	}
	return args
}
