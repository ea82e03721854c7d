//go:build unix && released

package acceptance

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/tidwall/gjson"
)

var (
	exact = flag.Bool("exact", false, "also compare stderr, errors' words and prose with the release's")
	show  = flag.Bool("show", false, "with -v, log what each compared command gave with the release")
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
	var reduce func(key, value gjson.Result) bool
	reduce = func(key, value gjson.Result) bool {
		switch {
		case key.Str == "error" && value.Get("code").Exists():
			keys := value.Get("@keys").Raw
			line = strings.Replace(line, value.Raw, fmt.Sprintf("(%s with %s)", value.Get("code"), keys), 1)
		case strings.HasPrefix(value.Str, "Error ["): // The gateway and chat report errors as text.
			line = strings.Replace(line, value.Raw, "("+errorCode.FindString(value.Str)+")", 1)
		case value.Type == gjson.JSON:
			value.ForEach(reduce)
		}
		return true
	}
	reduce(gjson.Result{}, gjson.Parse(line))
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
	{regexp.MustCompile(`  \d+s - `), "  0s - "}, // A job's age.
	{regexp.MustCompile(`task-[A-Z2-7]{26}`), "TASK"},
}

// normalized returns the outcome without what differs between two runs of one
// binary. The pairs are further strings of that kind, each with its replacement.
func (o outcome) normalized(pairs ...string) outcome {
	replacer := strings.NewReplacer(pairs...)
	for _, part := range []*string{&o.command, &o.stdout, &o.stderr, &o.calls} {
		*part = replacer.Replace(*part)
		for _, one := range varying {
			*part = one.pattern.ReplaceAllString(*part, one.replacement)
		}
	}
	return o
}

var journalCall = regexp.MustCompile(`(?m)^\S+ tools/call .*\n`)

// transcript holds the outcomes of one binary's commands, in order.
type transcript struct {
	outcomes []outcome
	// seenCalls counts the journal's calls that the outcomes hold.
	seenCalls int
}

// newCalls returns the calls that a journal has gained since the last time, sorted.
func (r *transcript) newCalls(journal string) string {
	calls := journalCall.FindAllString(journal, -1)[r.seenCalls:]
	r.seenCalls += len(calls)
	slices.Sort(calls)
	return strings.Join(calls, "")
}

func compareOutcomes(t *testing.T, before, after []outcome) {
	if len(before) == 0 || len(before) != len(after) {
		t.Errorf("the release ran %d commands, and this checkout %d", len(before), len(after))
	}
	for i := range min(len(before), len(after)) {
		if *show {
			t.Logf("%s\n%s", before[i].command, before[i].whole())
		}
		want, got := withIntendedChanges(before[i].promised()), after[i].promised()
		if *exact {
			want, got = before[i].whole(), after[i].whole()
		}
		if got != want {
			t.Errorf("%s\n%.4000s", before[i].command, diff.Diff("release", []byte(want), "current", []byte(got)))
		}
	}
}
