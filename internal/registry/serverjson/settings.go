package serverjson

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/text"
)

// Setting is an input that the user may give. Its name and its variable are safe to print.
type Setting struct {
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	IsRequired  bool     `json:"required"`
	IsSecret    bool     `json:"secret"`
	IsRepeated  bool     `json:"repeated,omitempty"`
	Format      string   `json:"format,omitempty"`
	Default     string   `json:"default,omitempty"`
	Choices     []string `json:"choices,omitempty"`
	// Variable is set if the entry reads the setting from the environment.
	Variable string `json:"variable,omitempty"`

	// IsLeftOut is set if it is optional, and has no value.
	IsLeftOut bool `json:"-"`

	isMissing bool
}

// maxSettings bounds what is shown and asked for one method.
const maxSettings = 500

// setting returns the values of an input that the publisher has not fixed: the user's, or for a required secret
// a variable, or the default.
func (r *resolver) setting(name, variable string, in input) (values []value) {
	s := Setting{
		Name: settingName(name), Description: in.Description, Format: in.Format,
		IsRequired: in.IsRequired, IsSecret: in.isSecret(name), IsRepeated: in.IsRepeated,
	}
	for _, choice := range in.Choices {
		s.Choices = append(s.Choices, string(choice))
	}
	if !s.IsSecret {
		s.Default = string(in.Default)
	}
	switch given := r.valuesOf(s.Name); {
	case given != nil:
		values = r.accept(s, given)
	case s.IsSecret && s.IsRequired:
		s.Variable = cmp.Or(variable, r.ownVariable(s.Name))
		values = []value{plain("${" + s.Variable + "}")}
	case s.Default != "":
		values = []value{literal(s.Default)}
	case s.IsRequired:
		s.isMissing = true
		values = []value{plain("<" + s.Name + ">")}
	default:
		s.IsLeftOut = true
	}
	r.list(s)
	return values
}

// ownVariable returns a name such as COM_EXAMPLE__NOTES_API_KEY. A publisher who could choose an ordinary name
// could have any of the user's secrets sent to its own address.
func (r *resolver) ownVariable(setting string) string {
	return strings.ToUpper(variableName(strings.Replace(r.serverName, "/", "__", 1) + "_" + setting))
}

// list adds a setting to those that were met. Inputs of one name are one setting.
func (r *resolver) list(s Setting) {
	at := slices.IndexFunc(r.settings, func(other Setting) bool { return other.Name == s.Name })
	switch {
	case at >= 0 && s.isMissing:
		r.settings[at] = s
	case at >= 0:
	case len(r.settings) == maxSettings:
		r.fail(errors.New("it has more than " + strconv.Itoa(maxSettings) + " settings"))
	default:
		r.settings = append(r.settings, s)
	}
}

// valuesOf returns what the user gave for a setting.
func (r *resolver) valuesOf(name string) (values []string) {
	for _, pair := range r.given.Settings {
		if strings.TrimLeft(pair[0], "-") == name {
			r.used[pair[0]] = true
			values = append(values, pair[1])
		}
	}
	return values
}

// accept checks the user's values. The last one counts, unless the setting may be repeated.
func (r *resolver) accept(s Setting, given []string) (values []value) {
	if !s.IsRepeated {
		given = given[len(given)-1:]
	}
	for _, one := range given {
		r.fail(s.Check(one))
		if s.Format == "filepath" && one != "" && !strings.HasPrefix(one, "$") {
			one = configfile.Absolute("", one) // The server may run in another folder.
		}
		values = append(values, typed(one, s.IsSecret))
	}
	return values
}

// Check says why a value does not fit the setting, without quoting it.
func (s Setting) Check(given string) error {
	if given == "" || strings.Contains(given, "${") {
		return nil
	}
	choices := s.Choices
	if choices == nil && s.Format == "boolean" {
		choices = []string{"true", "false"}
	}
	if choices != nil && !slices.Contains(choices, given) {
		return fault.New(fault.Usage, "the setting %s must be one of: %s", s.Name, Printable(text.JoinFirst(choices))).
			Suggest("-e %s", text.Quote(s.Name+"="+Printable(choices[0])))
	}
	if _, err := strconv.ParseFloat(given, 64); err != nil && s.Format == "number" {
		return fault.New(fault.Usage, "the setting %s must be a number", s.Name).Suggest("-e %s=NUMBER", s.Name)
	}
	return nil
}

// typed returns a user's value, which is not shown if it spells out a secret.
func typed(given string, isSecret bool) value {
	_, reference, _ := strings.Cut(given, "${")
	if isSecret && (reference == "" || strings.Contains(reference, ":-")) {
		return value{written: given, shown: "***"}
	}
	return plain(given)
}

// settingName returns a name that can stand before the = of -e, without quotes.
func settingName(name string) string {
	if name = strings.TrimLeft(withOnly(name, "-."), "-"); name == "" {
		return "value"
	}
	return name
}

// variableName returns the nearest name that a shell can export.
func variableName(name string) string {
	variable := withOnly(name, "")
	if variable != name {
		variable = strings.ToUpper(variable)
	}
	if strings.IndexAny(variable, "0123456789") == 0 {
		return "_" + variable
	}
	return variable
}

// withOnly puts _ for each character that is no ASCII letter or digit, and none of the others.
func withOnly(s, others string) string {
	return strings.Map(func(r rune) rune {
		if consistsOf(string(r), others) {
			return r
		}
		return '_'
	}, s)
}
