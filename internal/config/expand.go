package config

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/joho/godotenv"

	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/text"
)

// readEnvFile loads the variables of the entry's envFile, which win over the environment's.
func (r *entryReader) readEnvFile() {
	r.fileVariables = map[string]string{}
	path := r.path("envFile")
	if path == "" {
		return
	}
	data, err := r.server.ReadFile(path)
	if err != nil {
		r.failToRead("envFile: ", err)
		return
	}
	variables, err := godotenv.UnmarshalBytes(data)
	if err != nil {
		r.fail("envFile %s must hold NAME=value lines", path) // The parser's own error quotes the file.
	}
	maps.Copy(r.fileVariables, variables)
}

// expand replaces ${NAME}, ${NAME:-default}, ${env:NAME}, ${file:PATH}, ${cmd:COMMAND} and ${$}.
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
		out.WriteString(r.expandReference(rest[:length]))
		s = rest[length+1:]
	}
}

// expandReference returns the value of what stands between "${" and "}".
func (r *entryReader) expandReference(reference string) string {
	if reference == "$" {
		return "$"
	}
	if path, isFile := strings.CutPrefix(reference, "file:"); isFile {
		return r.fileValue(path)
	}
	if line, isCommand := strings.CutPrefix(reference, "cmd:"); isCommand {
		return r.commandPlaceholder(line)
	}
	name, fallback, hasFallback := strings.Cut(reference, ":-")
	name, hasEnvPrefix := strings.CutPrefix(name, "env:")
	if !hasEnvPrefix && !isVariableName(name) {
		return "${" + reference + "}"
	}
	value, isSet := r.lookup(name)
	if hasFallback && value == "" {
		return r.expand(fallback)
	}
	if !isSet {
		r.reportUnset(name)
		return ""
	}
	r.server.Variables[name] = value
	return value
}

// referenceLength finds the brace that closes a reference, or returns -1.
// Defaults may nest a few deep.
func referenceLength(s string) int {
	const maxDepth = 8
	depth := 0
	for i := 0; i < len(s) && depth <= maxDepth; i++ {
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

// lookup takes a variable from the envFile, or else the environment, or else the tool that the entry is imported
// from, or else the entry's own "env".
func (r *entryReader) lookup(name string) (string, bool) {
	if value, found := r.fileVariables[name]; found {
		return value, true
	}
	lookUp := os.LookupEnv
	if r.entry.foreign != nil {
		lookUp = r.entry.foreign.LookupEnv
	}
	if value, found := lookUp(name); found {
		return value, true
	}
	value, found := r.server.Env[name]
	return value, found
}

// credentialKeys hold secrets, whose files are replaced often and so need no trust.
var credentialKeys = []string{
	"env", "headers", "auth", "oauth.clientSecret", "oauth.privateKey", "oauth.workloadToken",
	"oauth.identityProvider.clientSecret", "oauth.identityProvider.idToken",
}

// failToRead keeps the code of an untrusted file, which is no fault of the entry.
func (r *entryReader) failToRead(prefix string, err error) {
	if r.err == nil && fault.Is(err, fault.ConfigUntrusted) {
		r.err = fault.From(err)
	}
	r.fail("%s%v", prefix, err)
}

func (r *entryReader) fileValue(path string) string {
	if r.err != nil && r.mode != ForReview { // The entry has failed, and each further pipe would add its wait.
		return ""
	}
	read := r.server.ReadFile
	if slices.Contains(credentialKeys, r.currentKey) {
		read = configfile.ReadText
	}
	data, err := read(r.absolute(path))
	if err != nil {
		r.failToRead("", err)
	}
	value := strings.TrimSpace(string(data))
	r.server.Variables["file:"+path] = value
	return value
}

// reportUnset fails the entry for a variable that is not set, unless MCP_STRICT_ENV is false.
// Further such variables are added to the first one's error.
func (r *entryReader) reportUnset(name string) {
	const maxUnset = 100
	if len(r.server.Unset) == maxUnset || slices.Contains(r.server.Unset, name) {
		return
	}
	r.server.Unset = append(r.server.Unset, name)
	strict := strings.ToLower(os.Getenv("MCP_STRICT_ENV"))
	if strict == "false" || strict == "0" {
		return
	}
	if r.err != nil {
		if r.err.Code == fault.MissingEnvVar {
			r.err.Detail("also not set: %s", text.JoinFirst(r.server.Unset[1:]))
		}
		return
	}
	r.err = fault.New(fault.MissingEnvVar, "%s needs the variable %s, which is not set", r.describe(), name).
		Suggest("export %s=VALUE", name)
	if r.entry.foreign == nil {
		r.err.Suggestion += ", or write ${" + name + ":-default} in " + r.entry.source.Path
	}
}
