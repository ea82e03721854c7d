package complete

import (
	"slices"
	"strings"

	"mcp-cli/internal/schema"
)

// argumentCandidates completes @FILE, name=value and --name=value.
func argumentCandidates(parameters schema.Node, current string) (found []candidate) {
	if path, isFile := strings.CutPrefix(current, "@"); isFile {
		return fileCandidates("@", path)
	}
	dashes := ""
	if strings.HasPrefix(current, "-") {
		dashes = "--"
	}
	name, value, hasValue := strings.Cut(strings.TrimPrefix(current, dashes), "=")
	if path, isFile := strings.CutPrefix(value, "@"); isFile && dashes == "" {
		return fileCandidates(name+"=@", path)
	}
	if hasValue {
		target, _ := parameters.Resolve(name)
		return valueCandidates(target.Node, dashes+name+"=", value)
	}
	offer := func(prefix string, object schema.Node) {
		for _, property := range members(object) {
			one := candidate{word: dashes + prefix + property.Name, description: property.Get("description").Str}
			if dashes == "" {
				one.word, one.isPartial = one.word+"=", true
			}
			found = append(found, one)
			if strings.HasPrefix(current, "--no") && isSwitch(property.Node) {
				one.word = "--no-" + prefix + property.Name
				found = append(found, one)
			}
		}
	}
	offer("", parameters)
	if dot := strings.LastIndexByte(name, '.'); dot > 0 {
		parent, _ := parameters.Resolve(name[:dot])
		offer(name[:dot+1], parent.Node)
	}
	return found
}

func members(object schema.Node) (all []schema.Property) {
	for _, variant := range object.Variants() {
		all = append(all, variant.Properties()...)
	}
	return all
}

func isSwitch(node schema.Node) bool {
	return slices.ContainsFunc(node.Variants(), func(variant schema.Node) bool {
		return slices.Contains(variant.Types(), "boolean")
	})
}

// valueCandidates lists an enum's or a boolean's values, also as the last of a list with commas.
func valueCandidates(node schema.Node, prefix, value string) (found []candidate) {
	for _, variant := range node.Variants() {
		found = append(found, wholeWords(prefix, choices(variant)...)...)
		if slices.Contains(variant.Types(), "array") {
			earlier := value[:strings.LastIndexByte(value, ',')+1]
			for _, item := range variant.Item(0).Variants() {
				found = append(found, wholeWords(prefix+earlier, choices(item)...)...)
			}
		}
	}
	return found
}

func choices(variant schema.Node) (values []string) {
	for _, choice := range variant.Choices() {
		if choice.String() != "" {
			values = append(values, choice.String())
		}
	}
	if len(values) == 0 && slices.Contains(variant.Types(), "boolean") {
		return []string{"true", "false"}
	}
	return values
}
