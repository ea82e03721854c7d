package dialect

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/adrg/xdg"
	"github.com/tidwall/gjson"

	configfile "mcp-cli/internal/config/file"
)

// references matches whatever is a variable in some dialect, and any other "${".
var references = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$?\{(env|file|input):[^{}]+\}|\$\{(/\}|\w+\}|\w+:-)?|\$[A-Za-z_]\w*`)
})

// rewrite spells the dialect's variables as ours, and escapes what only looks
// like one. An unset $V is an error if bareIsNeeded, and otherwise stays, as it
// may be meant for a shell.
func (t *translation) rewrite(s string, bareIsNeeded bool) string {
	forms := strings.Fields(t.Dialect.variables)
	return references().ReplaceAllStringFunc(s, func(reference string) string {
		kind, name, _ := strings.Cut(strings.TrimSuffix(reference, "}"), ":")
		isKnown := slices.Contains(forms, kind+":V}")
		switch fixed := t.editorValue(reference); {
		case isKnown && kind == "${input":
			return t.input(name)
		case isKnown && strings.HasSuffix(kind, "file"):
			return "${file:" + configfile.Absolute(t.dir, name) + "}"
		case isKnown:
			return "$" + strings.TrimPrefix(reference, "$")
		case fixed != "" && slices.Contains(forms, "${userHome}"):
			return escaped(fixed)
		case !strings.Contains(reference, "{") && slices.Contains(forms, "$V"):
			if bareIsNeeded {
				return "${" + reference[1:] + "}"
			}
			return "${" + reference[1:] + ":-" + reference + "}"
		case t.keepsOurVariables, slices.Contains(forms, "${V}") && reference != "${" && (name == "" || name == "-"):
			return reference
		}
		return escaped(reference)
	})
}

// escaped returns what our own expansion turns back into s.
func escaped(s string) string { return strings.ReplaceAll(s, "${", "${$}{") }

// editorValue gives the variables that come with the form ${userHome}.
func (t *translation) editorValue(reference string) string {
	switch reference {
	case "${userHome}":
		return xdg.Home
	case "${workspaceFolder}":
		return t.workspace
	case "${workspaceFolderBasename}":
		return filepath.Base(t.workspace)
	case "${pathSeparator}", "${/}":
		return string(filepath.Separator)
	}
	return ""
}

// input names the variable that stands for what VS Code would ask. The prefix
// keeps an id such as "token" from picking up a secret meant for something else.
func (t *translation) input(id string) string {
	name := "MCP_INPUT_" + strings.ToUpper(strings.ReplaceAll(identifier(id), "-", "_"))
	if fallback, found := t.inputs[id]; found {
		return "${" + name + ":-" + escaped(fallback) + "}"
	}
	return "${" + name + "}"
}

func inputDefaults(top gjson.Result) map[string]string {
	defaults := map[string]string{}
	for _, input := range top.Get("inputs").Array() {
		if fallback := input.Get("default"); fallback.Exists() {
			defaults[input.Get("id").Str] = fallback.String()
		}
	}
	return defaults
}

// identifier puts "_" for all but ASCII letters, digits and "-".
func identifier(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, s)
}
