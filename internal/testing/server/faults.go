package server

import (
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A fault is a way to misbehave, named in -fault.
type fault string

var allFaults []fault

func newFault(name fault) fault {
	allFaults = append(allFaults, name)
	return name
}

var (
	exitAtStart    = newFault("exit-at-start")
	hang           = newFault("hang") // answers nothing
	discoverExit   = newFault("discover-exit")
	discoverSilent = newFault("discover-silent")
	repeatCursor   = newFault("repeat-cursor") // the last page points back to the second
	emptyCursor    = newFault("empty-cursor")  // "" stands for the second page
	stringIDs      = newFault("string-ids")    // answers id 1 as "1"

	noTemplates = newFault("no-templates") // does not know resources/templates/list
	noSubscribe = newFault("no-subscribe")
	endsListen  = newFault("ends-listen") // cancels a subscription, and does not answer it
	loudLogs    = newFault("loud-logs")   // ignores the level

	noise       = newFault("noise")        // other lines on stdout, before every message
	glue        = newFault("glue")         // text without a newline, before every message
	floodStderr = newFault("flood-stderr") // 8 MiB at the start
	stubborn    = newFault("stubborn")     // ignores SIGTERM and the end of stdin
	leaveChild  = newFault("leave-child")  // starts a stubborn child that shares its stdout and stderr
	isChild     = newFault("is-child")

	askOnStandalone = newFault("aside")           // sends a call's questions on the standalone stream
	holdGet         = newFault("hold-get")        // never sends the headers of the standalone stream
	forgetSession   = newFault("forget-session")  // at the first call
	forgetWith400   = newFault("forget-with-400") // not 404, for an unknown session
	forgetAlways    = newFault("forget-always")   // at every call
)

func (o *options) addFaults(names string) error {
	for name := range strings.SplitSeq(names, ",") {
		if !slices.Contains(allFaults, fault(name)) {
			return fmt.Errorf("unknown fault %q", name)
		}
		o.faults[fault(name)] = true
	}
	return nil
}

const noiseLines = "Server v1.0 is ready\n\n{\"level\":\"info\",\"id\":1}\n[INFO] listening\n{broken\n"

func (s *server) applyStartFaults() {
	if s.faults[stubborn] {
		signal.Ignore(syscall.SIGTERM, syscall.SIGPIPE)
	}
	if s.faults[leaveChild] {
		s.startChild()
	}
	if s.faults[floodStderr] {
		line := strings.Repeat("flood ", 170) + "end\n"
		for range 8 << 10 {
			log.Print(line)
		}
	}
	if s.stderr != "" {
		log.Print(s.stderr)
	}
	if s.faults[exitAtStart] {
		os.Exit(1)
	}
	time.Sleep(s.startDelay)
	if s.waitFor != "" {
		check(s.journal.Await(s.waitFor))
	}
}

// startChild returns once the child holds the journal, which it says by
// closing the pipe that it gets as stdin.
func (s *server) startChild() {
	ready, childEnd, err := os.Pipe()
	check(err)
	child := exec.Command(must(os.Executable()),
		"-fault", string(isChild), "-name", s.name, "-journal", s.journalFile)
	child.Args[0] = os.Args[0]
	child.Stdin, child.Stdout, child.Stderr = childEnd, os.Stdout, os.Stderr
	check(child.Start())
	check(childEnd.Close())
	must(io.ReadAll(ready))
}

func (s *server) runChild() {
	signal.Ignore(syscall.SIGTERM)
	s.journal.markRunning()
	s.record("child %d", os.Getpid())
	check(os.Stdin.Close())
	s.journal.waitForRemoval()
}
