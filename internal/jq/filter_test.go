package jq

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"
)

// TestMain lets the test binary be its own worker.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == WorkerFlag {
		_ = RunWorker(os.Stdin, os.Stdout)
		return
	}
	os.Exit(m.Run())
}

func mustCompile(t *testing.T, source string) *Filter {
	t.Helper()
	filter, err := Compile(source)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(filter.Close)
	return filter
}

func TestRun(t *testing.T) {
	const input = `{"id":12345678901234567890123,"price":1.10,"s":"<é>"}`
	for source, want := range map[string]string{
		".id, .id + 1, .price": "12345678901234567890123\n12345678901234567890124\n1.10\n",
		"{s}, env, $ENV":       "{\"s\":\"<é>\"}\n{}\n{}\n",
		"1, halt, 2":           "1\n",
		"empty":                "",
	} {
		if got, err := mustCompile(t, source).Run(t.Context(), input); got != want || err != nil {
			t.Errorf("%s gives %q, %v", source, got, err)
		}
	}
}

func TestCompileRefuses(t *testing.T) {
	for _, source := range []string{
		".[", "nothing", "$x", "input", `import "a" as a; .`, `include "a"; .`, strings.Repeat("[", 1<<20),
	} {
		if _, err := Compile(source); err == nil {
			t.Errorf("%.20s compiles", source)
		}
	}
}

func TestAFailedRunCostsOnlyItself(t *testing.T) {
	filter := mustCompile(t, `if . == 1 then error("no") elif . == 2 then "x" * 2e9 else "fine" end`)
	for _, step := range [][2]string{{"1", "error: no"}, {"2", "limit of 256.0 MiB"}, {"3", `"fine"`}} {
		got, err := filter.Run(t.Context(), step[0])
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, step[1]) {
			t.Errorf("%s gives %.100q, want %q", step[0], got, step[1])
		}
	}
}

func TestTimeIsBounded(t *testing.T) {
	// The comparison is one step of gojq, which no context would end.
	for _, source := range []string{"def f: f; f", "reduce range(60) as $i (0; [., .]) | . == ."} {
		filter := mustCompile(t, source)
		filter.baseTime = 50 * time.Millisecond
		if _, err := filter.Run(t.Context(), "1"); err == nil || !strings.Contains(err.Error(), "limit of 50ms") {
			t.Errorf("%s gives %v", source, err)
		}
	}
}

func TestAContextEndsARun(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := mustCompile(t, "def f: f; f").Run(ctx, "1"); !errors.Is(err, context.DeadlineExceeded) {
		t.Error(err)
	}
}
