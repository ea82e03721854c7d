package serverjson

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// input is the schema's description of an argument, a variable of the environment, a header, or a {variable} in
// the value of one of those.
type input struct {
	Type, Name, ValueHint            string
	Description, Format              string
	IsRequired, IsSecret, IsRepeated bool
	// Value is fixed by the publisher, but for the Variables in it.
	Value     *scalar
	Variables map[string]input
	Default   scalar
	Choices   []scalar
}

// scalar is a string that publishers also write as a number or a boolean.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	parsed := rawjson.Parse(data)
	if parsed.IsObject() || parsed.IsArray() {
		return json.Unmarshal(data, new(string))
	}
	*s = scalar(parsed.String())
	return nil
}

func (in input) fixed() string {
	if in.Value == nil {
		return ""
	}
	return string(*in.Value)
}

// isSecret also goes by the name, since many publishers do not mark their secrets.
func (in input) isSecret(name string) bool {
	isFreeText := in.Default == "" && in.Choices == nil && cmp.Or(in.Format, "string") == "string"
	return in.IsSecret || isFreeText && text.IsSecretName(name)
}

// value is a string of an entry, as it is written to the config and as it is shown.
type value struct{ written, shown string }

func plain(s string) value { return value{s, s} }

// literal returns a registry's text in the form that the config reads back unchanged.
func literal(untrusted string) value { return plain(strings.ReplaceAll(untrusted, "${", "${$}{")) }

// plus joins two pieces. A $ and a brace that meet at the joint stay text.
func (v value) plus(next value) value {
	join := func(left, right string) string {
		if strings.HasSuffix(left, "$") && strings.HasPrefix(right, "{") {
			left += "{$}"
		}
		return left + right
	}
	return value{join(v.written, next.written), join(v.shown, next.shown)}
}

// resolver finds the values of a method's inputs, and lists the settings that it meets.
type resolver struct {
	serverName string
	given      Values
	// used holds the names of the given settings that an input has taken.
	used     map[string]bool
	settings []Setting
	// err is the first failure. The resolver goes on after it.
	err error
}

func (r *resolver) fail(err error) { r.err = cmp.Or(r.err, err) }

// resolve returns the values of an input: none if it is left out, and several only if it may be repeated.
// Variable is where a secret is read from, or "" for a name that belongs to this server alone.
func (r *resolver) resolve(name, variable string, in input) []value {
	if in.fixed() == "" {
		return r.setting(name, variable, in)
	}
	if filled, isWhole := r.fill(in.fixed(), in, in.isSecret(name)); isWhole {
		return []value{filled}
	}
	return nil
}

// maxFilledSize bounds a template that repeats a long variable.
const maxFilledSize = 16 << 10

// fill replaces the {variables} in a template. It reports false if an optional one has no value.
//
// Braces that name no variable stay, as the schema says, except in a secret. There publishers write
// "Bearer {api_key}" and mean a variable.
func (r *resolver) fill(template string, in input, isSecret bool) (filled value, isWhole bool) {
	isWhole = true
	start := 0
	for at := 0; at < len(template); at++ {
		name, isPlaceholder := placeholderAt(template[at:])
		if !isPlaceholder {
			continue
		}
		variable, isDeclared := in.Variables[name]
		isImplied := isSecret && consistsOf(name, "_-") && !strings.HasSuffix(template[:at], "$")
		if !isDeclared && !isImplied {
			continue
		}
		if !isDeclared {
			variable = input{Description: in.Description, IsRequired: true}
		}
		variable.IsRequired = variable.IsRequired || in.IsRequired
		variable.IsSecret = variable.IsSecret || in.IsSecret && variable.Default == "" || !isDeclared
		values := []value{literal(variable.fixed())}
		if variable.fixed() == "" {
			values = r.setting(name, "", variable)
		}
		filled = filled.plus(literal(template[start:at]))
		if len(values) == 0 {
			isWhole = false
		} else {
			filled = filled.plus(values[0])
		}
		if len(filled.written) > maxFilledSize {
			r.fail(fmt.Errorf("one of its values is over %s with its variables", text.Size(maxFilledSize)))
			return value{}, false
		}
		start = at + len("{}") + len(name)
	}
	return filled.plus(literal(template[start:])), isWhole
}

// placeholderAt returns the name in the braces that s starts with.
func placeholderAt(s string) (string, bool) {
	if s[0] != '{' {
		return "", false
	}
	end := strings.IndexAny(s[1:], "{}") + 1
	if s[end] != '}' {
		return "", false
	}
	return s[1:end], true
}

// arguments returns the words of a command line.
func (r *resolver) arguments(inputs []input) (words []value) {
	for _, in := range inputs {
		switch {
		case in.Type == "named" && in.Name != "":
			words = append(words, r.namedArgument(in)...)
		case in.Type != "positional" && in.Name != "":
			r.fail(errors.New("one of its arguments is neither positional nor named"))
		case in.Value != nil && in.fixed() == "" && in.ValueHint == "":
			words = append(words, plain(""))
		default:
			words = append(words, r.resolve(cmp.Or(in.ValueHint, in.Name, "argument"), "", in)...)
		}
	}
	return words
}

// namedArgument returns a flag and its value as two words, which more programs understand than one. A boolean is
// joined to its flag, since alone it would be read as an operand. An empty value leaves the flag alone.
func (r *resolver) namedArgument(in input) (words []value) {
	isBoolean := in.Format == "boolean"
	if isBoolean && !in.IsRequired && in.Default == "false" {
		in.Default = "" // Many programs take no value for a switch, and off is its absence.
	}
	flag := literal(in.Name)
	for _, v := range r.resolve(strings.TrimLeft(in.Name, "-"), "", in) {
		switch {
		case v.written == "":
			words = append(words, flag)
		case isBoolean:
			words = append(words, flag.plus(plain("=")).plus(v))
		default:
			words = append(words, flag, v)
		}
	}
	return words
}

// environment returns a package's variables, and then the user's further ones. So it must come after all other
// inputs.
func (r *resolver) environment(inputs []input) (env []namedValue) {
	for _, in := range inputs {
		if !consistsOf(in.Name, "_-.") {
			if in.IsRequired {
				r.fail(errors.New("one of its variables has no valid name"))
			}
			continue
		}
		if r.valuesOf(in.Name) != nil && !strings.Contains(in.fixed(), "{"+in.Name+"}") { // The user's value wins.
			in.Value = nil
		}
		if values := r.resolve(in.Name, variableName(in.Name), in); values != nil {
			env = append(env, namedValue{in.Name, values[0]})
		}
	}
	for _, pair := range r.unused() {
		env = append(env, namedValue{pair[0], typed(pair[1], text.IsSecretName(pair[0]))})
	}
	return env
}

// unused returns the given settings that no input has taken.
func (r *resolver) unused() [][2]string {
	return slices.DeleteFunc(slices.Clone(r.given.Settings), func(pair [2]string) bool { return r.used[pair[0]] })
}
