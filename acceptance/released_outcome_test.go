//go:build unix && released

package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// outcome is what one command did.
type outcome struct {
	command        string
	status         int
	stdout, stderr string
	// calls are the journal's lines for the tools that it ran, sorted.
	calls string
	// isProse means that the words on stdout may change from release to release.
	isProse bool
}

// whole returns all of the outcome as text.
func (o outcome) whole() string {
	return fmt.Sprintf("exit %d\n[calls]\n%s[stdout]\n%s[stderr]\n%s", o.status, o.calls, o.stdout, o.stderr)
}

var errorCode = regexp.MustCompile(`(?m)^Error \[[A-Z_]+\]`)

// promised returns as text what a later release must not change: the exit
// status, the errors' codes, the calls that were made, and stdout. Of prose it
// keeps only that there is some, or its keys if it is JSON.
func (o outcome) promised() string {
	var stdout strings.Builder
	for line := range strings.Lines(o.stdout) {
		if !o.isProse {
			stdout.WriteString(withoutErrorWords(line))
		} else if gjson.Valid(line) {
			stdout.WriteString(shapeOf(gjson.Parse(line)) + "\n")
		}
	}
	if o.isProse && o.stdout != "" {
		stdout.WriteString("(prose)\n")
	}
	codes := errorCode.FindAllString(o.stderr, -1)
	return fmt.Sprintf("exit %d %v\n[calls]\n%s[stdout]\n%s", o.status, codes, o.calls, &stdout)
}

// withoutErrorWords reduces each error in a line of JSON to its code and keys.
// Every other byte stays, so the order of keys and the digits of numbers count.
func withoutErrorWords(line string) string {
	if !gjson.Valid(line) {
		return line
	}
	var visit func(key, value gjson.Result) bool
	visit = func(key, value gjson.Result) bool {
		switch {
		case key.Str == "error" && value.Get("code").Exists():
			keys := value.Get("@keys").Raw
			line = strings.Replace(line, value.Raw, fmt.Sprintf("(%s with %s)", value.Get("code"), keys), 1)
		case strings.HasPrefix(value.Str, "Error ["): // The gateway and chat report errors as text.
			line = strings.Replace(line, value.Raw, "("+errorCode.FindString(value.Str)+")", 1)
		case value.Type == gjson.JSON:
			value.ForEach(visit)
		}
		return true
	}
	visit(gjson.Result{}, gjson.Parse(line))
	return line
}

// shapeOf returns a value's keys and types. It keeps codes, booleans and nulls, which are no prose.
func shapeOf(value gjson.Result) string {
	if value.Type != gjson.JSON {
		return value.Type.String()
	}
	var parts []string
	for key, member := range value.ForEach {
		switch {
		case value.IsArray():
			parts = append(parts, shapeOf(member))
		case key.Str == "code":
			parts = append(parts, "code: "+member.Raw)
		default:
			parts = append(parts, key.Str+": "+shapeOf(member))
		}
	}
	slices.Sort(parts)
	if value.IsArray() {
		return "[" + strings.Join(slices.Compact(parts), ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// varying lists what differs between two runs of one binary, and what replaces it.
var varying = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile(`127\.0\.0\.1:\d+`), "127.0.0.1:PORT"},
	{regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:[\d.]+)?(Z|[+-]\d\d:\d\d)?`), "TIME"},
	{regexp.MustCompile(`"(pid|relayPid|age|milliseconds|startMs|ms)":[\d.e+-]+`), `"$1":0`},
	{regexp.MustCompile(`\b[\d.]+ ?[mµ]s\b`), "0 ms"},
}

// normalize replaces what differs between two runs of one binary.
func normalize(ts *testscript.TestScript, s string) string {
	for _, name := range []string{"WORK", "XDG_RUNTIME_DIR"} {
		s = strings.ReplaceAll(s, ts.Getenv(name), "$"+name)
	}
	jobs, _ := os.ReadDir(filepath.Join(ts.Getenv("XDG_STATE_HOME"), "mcp-cli", "jobs"))
	for _, job := range jobs {
		if id, isJob := strings.CutSuffix(job.Name(), ".jsonl"); isJob {
			s = strings.ReplaceAll(s, id, "JOB")
		}
	}
	for _, one := range varying {
		s = one.pattern.ReplaceAllString(s, one.replacement)
	}
	return s
}
