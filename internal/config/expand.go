package config

import (
	"os"
	"slices"
	"strings"

	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/text"
)

// expand replaces ${NAME}, ${NAME:-default}, ${env:NAME}, ${file:PATH} and ${$}.
// Anything else with a dollar sign stays as it is, and so does whatever a
// variable's value holds.
func (r *entryReader) expand(s string) string {
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(s, "${")
		length := referenceLength(rest)
		if length < 0 {
			return out.String() + s
		}
		out.WriteString(before)
		name, fallback, hasFallback := strings.Cut(rest[:length], ":-")
		s = rest[length+1:]
		name, isAnyName := strings.CutPrefix(name, "env:")
		value, isSet := r.lookup(name)
		switch {
		case rest[:length] == "$":
			out.WriteByte('$')
		case strings.HasPrefix(rest, "file:"):
			out.WriteString(r.fileValue(rest[len("file:"):length]))
		case !isVariableName(name) && !isAnyName:
			out.WriteString("${" + rest[:length+1])
		case hasFallback && value == "":
			out.WriteString(r.expand(fallback))
		case isSet:
			r.server.Variables[name] = value
			out.WriteString(value)
		default:
			r.missing(name)
		}
	}
}

// referenceLength finds the brace that closes a reference, or returns -1.
// Defaults may nest a few deep.
func referenceLength(s string) int {
	const deepest = 8
	depth := 0
	for i := 0; i < len(s) && depth <= deepest; i++ {
		switch {
		case s[i] == '{':
			depth++
		case s[i] == '}' && depth == 0:
			return i
		case s[i] == '}':
			depth--
		}
	}
	return -1
}

func isVariableName(name string) bool {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"
	return strings.IndexAny(name, letters) == 0 && strings.Trim(name, letters+"0123456789") == ""
}

func (r *entryReader) lookup(name string) (string, bool) {
	if value, found := r.fromFile[name]; found {
		return value, true
	}
	return os.LookupEnv(name)
}

func (r *entryReader) fileValue(path string) string {
	data, err := configfile.ReadText(r.absolute(path))
	if err != nil {
		r.fail("%v", err)
	}
	value := strings.TrimSpace(string(data))
	r.server.Variables["file:"+path] = value
	return value
}

func (r *entryReader) missing(name string) {
	const mostNamed = 100
	if len(r.server.Unset) == mostNamed || slices.Contains(r.server.Unset, name) {
		return
	}
	r.server.Unset = append(r.server.Unset, name)
	switch strict := strings.ToLower(os.Getenv("MCP_STRICT_ENV")); {
	case strict == "false" || strict == "0":
	case r.err == nil:
		r.err = fault.New(fault.MissingEnvVar, "%s needs the variable %s, which is not set", r.describe(), name).
			Suggest("export %s=VALUE", name)
		if r.entry.foreign == nil {
			r.err.Suggestion += ", or write ${" + name + ":-default} in " + r.entry.source.Path
		}
	case r.err.Code == fault.MissingEnvVar:
		r.err.Detail("also not set: %s", text.JoinFirst(r.server.Unset[1:]))
	}
}
