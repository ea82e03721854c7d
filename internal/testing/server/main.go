// Package server is an MCP server that misbehaves on request. It speaks
// raw JSON-RPC, so that it can send what the SDK would refuse to.
package server

import (
	"flag"
	"fmt"
	"log"
	"os"
	"strings"
	"time"
)

// options are the flags; parseFlags explains each.
type options struct {
	name, transport, journalFile, instructions, title string
	revisions, only                                   []string
	faults                                            map[fault]bool

	full, sdk bool

	toolsFile, skills     string
	pageSize, filler, ttl int

	startDelay      time.Duration
	waitFor, stderr string

	stream                     bool
	status                     int
	body, statusOn, redirectTo string
}

func parseFlags(args []string) options {
	o := options{revisions: []string{"2025-11-25"}, faults: map[fault]bool{}}
	list := func(target *[]string) func(string) error {
		return func(value string) error {
			*target = strings.Split(value, ",")
			return nil
		}
	}
	flags := flag.NewFlagSet("testserver", flag.ExitOnError)
	flags.StringVar(&o.name, "name", "test", "the first word of its lines in the journal")
	flags.StringVar(&o.transport, "transport", "stdio", "stdio, http or sse; the last two print their loopback URL")
	flags.StringVar(&o.journalFile, "journal", os.Getenv("JOURNAL"), "the `file` that records each start and message")
	flags.StringVar(&o.title, "title", "", "its name for people")
	flags.StringVar(&o.instructions, "instructions", "", "its advice on how to use it")
	flags.Func("revision", "the `revisions` that it speaks, newest first (default 2025-11-25)", list(&o.revisions))
	flags.Func("fault", fmt.Sprintf("any of the `faults` %v", allFaults), o.addFaults)
	flags.Func("only", "offer only the tools of these `names`", list(&o.only))
	flags.StringVar(&o.toolsFile, "tools", "",
		"list the JSON array in this `file`, read afresh each time, instead of the built-in tools")
	flags.StringVar(&o.skills, "skills", "", "offer the skills in this `folder`, as its only resources")
	flags.BoolVar(&o.full, "full", false, "also offer resources, prompts, completion, logs, questions and tasks")
	flags.BoolVar(&o.sdk, "sdk", false, "be a go-sdk server with those features, bar tasks, over stdio or http")
	flags.IntVar(&o.pageSize, "page", 0, "list this many entries a page")
	flags.IntVar(&o.ttl, "ttl", -1, "give lists this ttlMs")
	flags.IntVar(&o.filler, "filler", 0, "list this many more tools")
	flags.DurationVar(&o.startDelay, "start-delay", 0, "wait this long before reading anything")
	flags.StringVar(&o.waitFor, "wait-for", "", "read nothing until the journal matches this `regexp`")
	flags.StringVar(&o.stderr, "stderr", "", "print this `line` on stderr at the start")
	flags.BoolVar(&o.stream, "stream", false, "answer streamable HTTP with event streams, not JSON")
	flags.IntVar(&o.status, "status", 0, "answer HTTP with this status `code` and -body")
	flags.StringVar(&o.body, "body", "", "the `text` that goes with -status")
	flags.StringVar(&o.statusOn, "status-on", "", "use -status only for this JSON-RPC `method`")
	flags.StringVar(&o.redirectTo, "redirect", "", "redirect every HTTP request to this `URL`")
	_ = flags.Parse(args)
	return o
}

// Main runs the server with the process's flags and streams, until stdin ends.
func Main() {
	log.SetFlags(0)
	s := newServer(parseFlags(os.Args[1:]))
	if s.faults[isChild] {
		s.runChild()
		return
	}
	s.record("start %d", os.Getpid())
	if s.sdk {
		s.serveSDK()
		return
	}
	switch s.transport {
	case "stdio":
		s.journal.markRunning()
		s.applyStartFaults()
		s.serveStdio()
	case "http":
		s.serveHTTP(s.withBalancer(s.withTraceFaults(s.streamable)))
	case "sse":
		s.serveHTTP(s.legacySSE)
	default:
		log.Fatalf("unknown transport %q", s.transport)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
