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

// rewrite spells the dialect's variables as ours, and escapes what only looks like one. An unset
// $V is an error if mustBeSet, and otherwise stays, as it may be meant for a shell.
func (t *translation) rewrite(s string, mustBeSet bool) string {
	forms := strings.Fields(t.Dialect.variables)
	if name, isVariable := strings.CutPrefix(s, "$env:"); isVariable && slices.Contains(forms, "$env:V") {
		return "${env:" + name + "}"
	}
	return references().ReplaceAllStringFunc(s, func(reference string) string {
		return t.rewriteReference(reference, forms, mustBeSet)
	})
}

// rewriteReference rewrites one match of references, given the forms that the dialect has.
func (t *translation) rewriteReference(reference string, forms []string, mustBeSet bool) string {
	prefix, name, _ := strings.Cut(strings.TrimSuffix(reference, "}"), ":")
	if slices.Contains(forms, prefix+":V}") {
		switch prefix {
		case "${input":
			return t.input(name)
		case "${file", "{file":
			return "${file:" + configfile.Absolute(t.dir, name) + "}"
		}
		return "$" + strings.TrimPrefix(reference, "$")
	}
	if value := t.editorValue(reference); value != "" && slices.Contains(forms, "${userHome}") {
		return escaped(value)
	}
	if !strings.Contains(reference, "{") && slices.Contains(forms, "$V") {
		if mustBeSet {
			return "${" + reference[1:] + "}"
		}
		return "${" + reference[1:] + ":-" + reference + "}"
	}
	// This is ${V}, or the start of ${V:-default}. Both mean the same to us.
	isShellForm := reference != "${" && (name == "" || name == "-")
	if t.keepsOurVariables || isShellForm && slices.Contains(forms, "${V}") {
		return reference
	}
	return escaped(reference)
}

// escaped returns what our own expansion turns back into s.
func escaped(s string) string { return strings.ReplaceAll(s, "${", "${$}{") }

// editorValue returns the value of a variable that editors predefine, or "".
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

// inputDefaults returns the defaults of VS Code's inputs, by id.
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
