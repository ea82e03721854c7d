package ask

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
)

// fillForm answers a form from the given answers, or else at the terminal.
func (a *Asker) fillForm(ctx context.Context, message string, form schema.Node) (json.RawMessage, error) {
	isField := func(name string) bool {
		target, _ := form.Resolve(name)
		return target.Declared
	}
	if a.declines(isField) {
		return elicitResult(false).JSON(), nil
	}
	settings := a.settingsFor(form)
	accepted := len(settings) > 0
	if !accepted {
		_, accepted = a.takeNamed(consentName)
	}
	accepted = accepted || a.AcceptDefaults
	var defaults rawjson.Object
	for _, field := range form.Properties() {
		if value := field.Get("default"); value.Exists() && a.AcceptDefaults {
			defaults = defaults.With(field.Name, rawjson.Bytes(value))
		}
	}
	content, problem := buildContent(form, defaults.JSON(), settings)
	switch {
	case accepted && problem == nil:
		return elicitResult(true).With("content", content).JSON(), nil
	case a.Terminal != nil:
		return a.askAtTerminal(ctx, message, form, settings)
	}
	question := "asks " + quoted(message)
	for _, setting := range settings { // An answer that was refused must not be suggested again.
		if len(problem.Path) > 0 && problem.Path[0] == setting.Path[0] {
			a.stale = append(a.stale, setting.Typed+"="+setting.Value)
		}
	}
	if accepted {
		question += " (" + problem.Fault(schema.Tool{}, settings).Message + ")"
	}
	return nil, a.inputRequired(question, describeForm(form), missingAnswers(form, problem)...)
}

// describeForm shows what a form takes, and what the server says of each field.
func describeForm(form schema.Node) string {
	fields := form.Fields(schema.Detail{Depth: 2, Choices: 100, Fields: 100})
	lines := []string{"answers(" + fields + "); " + consentName + "=no declines"}
	for _, field := range form.Properties() {
		if help := describeField(field); help != "" {
			lines = append(lines, field.Name+" - "+text.Clip(help, 500))
		}
	}
	return strings.Join(lines, "\n")
}

// describeField returns a field's help on one line. It includes the titles of
// choices, whose values may be mere codes.
func describeField(field schema.Property) string {
	words := []string{cmp.Or(field.Get("description").Str, field.Get("title").Str)}
	if format := field.Get("format").Str; format != "" {
		words = append(words, "[format: "+format+"]")
	}
	for _, choice := range slices.Concat(field.Get("oneOf").Array(), field.Get("items").Get("anyOf").Array()) {
		if title := choice.Get("title").Str; title != "" {
			words = append(words, "["+choice.Get("const").String()+": "+title+"]")
		}
	}
	names := field.Get("enumNames").Array()
	for i, value := range field.Get("enum").Array() {
		if i < len(names) {
			words = append(words, "["+value.String()+": "+names[i].Str+"]")
		}
	}
	return text.OneLine(strings.Join(words, " "))
}

// settingsFor takes one answer for each field, or all of them for a list.
func (a *Asker) settingsFor(form schema.Node) (settings []schema.Setting) {
	for {
		var target schema.Target
		name, value, found := a.take(func(name string) bool {
			target, _ = form.Resolve(name)
			isSet := slices.ContainsFunc(settings, func(other schema.Setting) bool {
				return slices.Equal(other.Path, target.Path)
			})
			return target.Declared && (!isSet || slices.Contains(target.Types(), "array"))
		})
		if !found {
			return settings
		}
		settings = append(settings, schema.Setting{Path: target.Path, Node: target.Node, Typed: name, Value: value})
	}
}

func buildContent(
	form schema.Node, base json.RawMessage, settings []schema.Setting,
) (json.RawMessage, *schema.Problem) {
	content, problem := schema.Assign(base, settings)
	if problem == nil {
		problem = form.Validate(content)
	}
	return content, problem
}

// missingAnswers returns the answers that a form lacks. Their values are
// placeholders, so that copying the command accepts nothing by accident.
func missingAnswers(form schema.Node, problem *schema.Problem) (words []string) {
	var names []string
	fields := form.Properties()
	switch {
	case problem != nil && len(problem.Path) > 0:
		names = []string{problem.Path[0].Key}
	case problem != nil:
		names = problem.Missing
	case len(fields) > 0:
		names = []string{fields[0].Name}
	default:
		return []string{consentName + "=yes"}
	}
	for _, name := range names {
		words = append(words, name+"=VALUE")
	}
	return words
}

// askAtTerminal asks a person for each field that settings leave out.
func (a *Asker) askAtTerminal(
	ctx context.Context, message string, form schema.Node, settings []schema.Setting,
) (json.RawMessage, error) {
	a.Terminal.Say(a.Server + " asks: " + message)
	var content rawjson.Object
	for _, field := range form.Properties() {
		given := slices.DeleteFunc(slices.Clone(settings), func(setting schema.Setting) bool {
			return setting.Path[0].Key != field.Name
		})
		value, err := a.askField(ctx, field, given)
		if err != nil {
			return cancelled(ctx)
		}
		if value != nil {
			content = content.With(field.Name, value)
		}
	}
	prompt := "Accept? [y/N] "
	if len(content) > 0 {
		prompt = "Send " + string(content.JSON()) + " to " + a.Server + "? [Y/n] "
	}
	reply, err := a.Terminal.Read(ctx, prompt)
	switch {
	case err != nil:
		return cancelled(ctx)
	case IsYes(reply), reply == "" && len(content) > 0:
		return elicitResult(true).With("content", content.JSON()).JSON(), nil
	}
	return elicitResult(false).JSON(), nil
}

// askField asks until it has a value that fits, or nil for an optional field.
func (a *Asker) askField(
	ctx context.Context, field schema.Property, given []schema.Setting,
) (json.RawMessage, error) {
	defaultValue := field.Get("default")
	mayBeSkipped := defaultValue.Exists() || !field.Required
	prompt := "  " + field.Name
	if help := describeField(field); help != "" {
		prompt += " - " + help
	}
	prompt += " (" + field.Type(schema.Detail{Depth: 2, Choices: 100, Fields: 10})
	switch {
	case defaultValue.Exists():
		prompt += ", default " + defaultValue.Raw
	case !field.Required:
		prompt += ", optional"
	}
	for {
		if len(given) > 0 {
			object, problem := schema.Assign(json.RawMessage("{}"), given)
			value := rawjson.Members(object).Get(field.Name)
			if problem = cmp.Or(problem, field.Validate(value)); problem == nil {
				return value, nil
			}
			a.Terminal.Say("  " + field.Name + " " + problem.Reason)
		}
		typed, err := a.Terminal.Read(ctx, prompt+"): ")
		switch {
		case err != nil, typed == "" && mayBeSkipped:
			return rawjson.Bytes(defaultValue), err
		case typed != "":
			path := schema.Path{{Key: field.Name}}
			given = []schema.Setting{{Path: path, Node: field.Node, Typed: field.Name, Value: typed}}
		}
	}
}
