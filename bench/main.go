// Bench measures mcp-cli against its targets. See docs/performance.md.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	testserver "mcp-cli/internal/testing/server"
)

// sections run in this order. Each has a file of its name.
var sections = []struct {
	name    string
	measure func(*bench)
}{
	{"start", start},
	{"warm", warm},
	{"peers", peers},
	{"cold", cold},
	{"listing", listing},
	{"memory", memory},
	{"serve", serve},
	{"search", search},
	{"registry", registry},
	{"openapi", openAPI},
	{"recall", recall},
	{"tokens", tokens},
	{"results", results},
}

// testServerArg, as the first argument, makes this program internal/testing/server.
const testServerArg = "testserver"

func main() {
	if len(os.Args) > 1 && os.Args[1] == testServerArg {
		os.Args = os.Args[1:]
		testserver.Main()
		return
	}
	log.SetFlags(0)
	var names []string
	for _, section := range sections {
		names = append(names, section.name)
	}
	b := &bench{}
	flag.StringVar(&b.catalogDir, "catalog", "", "the `folder` with servers.json and tasks.jsonl")
	flag.StringVar(&b.resultsFile, "results", "", "the `file` of real results, one {\"text\"} a line")
	flag.StringVar(&b.entriesFile, "entries", "", "the `file` with a JSON array of a registry's entries")
	flag.StringVar(&b.peer, "peer", "", "the `command` of philschmid/mcp-cli")
	flag.StringVar(&b.peerSource, "peer-source", "", "the `command` that runs it from its source, to start its daemon")
	flag.Float64Var(&b.effort, "effort", 1, "multiply the number of rounds by this `factor`")
	only := flag.String("only", strings.Join(names, ","), "the `sections` to run")
	flag.BoolVar(&b.publishing, "write", false, "put the figures in docs/performance.md and README.md")
	flag.Parse()
	chosen := strings.Split(*only, ",")
	hasUnknownSection := slices.ContainsFunc(chosen, func(name string) bool { return !slices.Contains(names, name) })
	publishesPart := b.publishing && (!slices.Equal(chosen, names) || b.peer == "")
	if hasUnknownSection || publishesPart || flag.NArg() > 0 {
		log.Fatalf("usage: go run ./bench -catalog DIR -results FILE -entries FILE "+
			"[-effort 1] [-peer COMMAND -write | -only %s]",
			strings.Join(names, ","))
	}
	if !b.runSections(chosen) {
		os.Exit(1)
	}
}

// runSections reports whether all ran and none missed a target.
func (b *bench) runSections(chosen []string) bool {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE}
	ctx, release := signal.NotifyContext(context.Background(), signals...)
	defer release()
	b.ctx = ctx
	defer func() { _ = os.RemoveAll(b.scratch) }()
	if !attempt("setting up", b.setUp) {
		return false
	}
	b.printHeader()
	complete := true
	for _, section := range sections {
		if !slices.Contains(chosen, section.name) || ctx.Err() != nil {
			continue
		}
		succeeded := attempt(section.name, func() {
			defer b.stopServers()
			section.measure(b)
		})
		complete = complete && succeeded
	}
	complete = complete && ctx.Err() == nil
	if complete && b.publishing {
		complete = attempt("writing", b.publish)
	}
	return complete && !b.missed
}

// failure is the panic that ends a section, and lets the next one run.
type failure struct{ error }

// attempt runs work, and logs a failure that ends it.
func attempt(what string, work func()) (succeeded bool) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			log.Printf("%s failed: %v", what, cause)
		default:
			panic(cause)
		}
	}()
	work()
	return true
}

func failf(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
