package server

import (
	"strings"
	"time"
)

// Faults that put a client under strain. Those that wait do so for the line "go" in the journal.
var (
	holdRelist       = newFault("hold-relist")        // each tools/list after the first call of counter waits
	changedAfterList = newFault("changed-after-list") // says that its tools have changed just after each tools/list
	logBurst         = newFault("log-burst")          // a call waits, logs 30,000 times, and records "burst sent"
)

func (r *request) applyListFaults() {
	if r.faults[holdRelist] && r.counter.Load() > 0 {
		check(r.journal.awaitWhile(r.ctx, "^go$"))
	}
	if r.faults[changedAfterList] {
		time.AfterFunc(20*time.Millisecond, func() { r.listChanged("tools") })
	}
}

func (r *request) sendLogBurst() {
	check(r.journal.awaitWhile(r.ctx, "^go$"))
	data := strings.Repeat("a", 1500)
	for range 30_000 {
		r.log("info", data)
	}
	r.record("burst sent")
}
