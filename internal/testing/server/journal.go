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

// maxWait bounds a wait that ends at once unless the test is failing.
const maxWait = time.Minute

// Await waits until a line matches pattern.
func (j Journal) Await(pattern string) error { return j.awaitWhile(context.Background(), pattern) }

func (j Journal) awaitWhile(ctx context.Context, pattern string) error {
	wanted, err := regexp.Compile("(?m)" + pattern)
	if err != nil {
		return err
	}
	isOver := func() bool {
		lines, _ := os.ReadFile(string(j))
		return wanted.Match(lines) || ctx.Err() != nil
	}
	if !eventually(isOver) {
		return fmt.Errorf("no line of the journal matches %#q", pattern)
	}
	return nil
}

// AwaitGone waits until every stdio server and every child of one has ended.
func (j Journal) AwaitGone() error {
	lock := flock.New(string(j))
	tryLock := func() bool {
		locked, _ := lock.TryLock()
		return locked
	}
	if !eventually(tryLock) {
		return errors.New("a server or its child is still running")
	}
	return lock.Unlock()
}

// eventually polls done, and reports whether it became true within maxWait.
func eventually(done func() bool) bool {
	deadline := time.Now().Add(maxWait)
	for !done() {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(5 * time.Millisecond)
	}
	return true
}

// runningLock keeps the lock from the garbage collector, which would release it.
var runningLock *flock.Flock

// markRunning marks this process as running. Unlike a process id, a lock is not
// kept by a zombie and never passes to another process.
func (j Journal) markRunning() {
	if j != "" {
		runningLock = flock.New(string(j))
		check(runningLock.RLock())
	}
}

// waitForRemoval returns when the test has removed its files, so that a test that
// fails leaves no process behind.
func (j Journal) waitForRemoval() {
	for {
		if _, err := os.Stat(string(j)); err != nil {
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// record adds a line to the journal, if there is one.
func (s *server) record(format string, args ...any) {
	const maxLineLength = 4 << 10
	if s.journal == "" {
		return
	}
	line := s.name + " " + fmt.Sprintf(format, args...)
	file := must(os.OpenFile(s.journalFile, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600))
	must(file.WriteString(line[:min(len(line), maxLineLength)] + "\n"))
	check(file.Close())
}
