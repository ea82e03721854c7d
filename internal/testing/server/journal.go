package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"time"

	"github.com/gofrs/flock"
)

// Journal is the path of a file in which servers record what happens to them,
// one line each time:
//
//	NAME start PID
//	NAME child PID
//	NAME http VERB URI [Header: value]…
//	NAME METHOD PARAMS
//	NAME tools/call TOOL ARGUMENTS
//	NAME cancelled METHOD
//	NAME response RESULT
//	NAME answered ANSWER
//	NAME task ID STATUS
type Journal string

// patience bounds a wait that ends at once unless the test is failing.
const patience = time.Minute

// Await waits until a line matches pattern.
func (j Journal) Await(pattern string) error { return j.awaitWhile(context.Background(), pattern) }

func (j Journal) awaitWhile(ctx context.Context, pattern string) error {
	wanted, err := regexp.Compile("(?m)" + pattern)
	if err != nil {
		return err
	}
	if !eventually(func() bool {
		lines, _ := os.ReadFile(string(j))
		return wanted.Match(lines) || ctx.Err() != nil
	}) {
		return fmt.Errorf("no line of the journal matches %#q", pattern)
	}
	return nil
}

// AwaitGone waits until every stdio server and every child of one has ended.
func (j Journal) AwaitGone() error {
	lock := flock.New(string(j))
	if !eventually(func() bool {
		locked, _ := lock.TryLock()
		return locked
	}) {
		return errors.New("a server or its child is still running")
	}
	return lock.Unlock()
}

func eventually(done func() bool) bool {
	for deadline := time.Now().Add(patience); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// held keeps the lock from the garbage collector, which would release it.
var held *flock.Flock

// hold marks this process as running. Unlike a process id, a lock is not
// kept by a zombie and never passes to a stranger.
func (j Journal) hold() {
	if j != "" {
		held = flock.New(string(j))
		check(held.RLock())
	}
}

// linger returns when the test has removed its files, so that a test that
// fails leaves no process behind.
func (j Journal) linger() {
	for _, err := os.Stat(string(j)); err == nil; _, err = os.Stat(string(j)) {
		time.Sleep(100 * time.Millisecond)
	}
}

func (s *server) record(format string, args ...any) {
	const longestLine = 4 << 10
	if s.journal == "" {
		return
	}
	line := s.name + " " + fmt.Sprintf(format, args...)
	file := must(os.OpenFile(s.journalFile, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600))
	must(file.WriteString(line[:min(len(line), longestLine)] + "\n"))
	check(file.Close())
}
