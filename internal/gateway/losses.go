package gateway

import (
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// lossReportDelay gathers a burst of losses into one warning.
const lossReportDelay = time.Second

// losses counts the messages that clients did not get, and warns of them.
type losses struct {
	warn func(string)
	// reporting is held while warnings are printed, which may block.
	reporting sync.Mutex

	mu     sync.Mutex
	counts map[loss]int // nil unless a report is due
}

type loss struct{ peer, noun string }

// add never blocks.
func (l *losses) add(peer string, message jsonrpc.Message) {
	noun := "answer"
	if request, isRequest := message.(*jsonrpc.Request); isRequest {
		noun = "notification"
		if request.IsCall() {
			noun = "question"
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.counts == nil {
		l.counts = map[loss]int{}
		time.AfterFunc(lossReportDelay, l.report)
	}
	l.counts[loss{peer, noun}]++
}

// report warns of the losses since the last report.
func (l *losses) report() {
	l.reporting.Lock()
	defer l.reporting.Unlock()
	l.mu.Lock()
	counts := l.counts
	l.counts = nil
	l.mu.Unlock()
	for lost, count := range counts {
		if count > 1 {
			lost.noun += "s"
		}
		l.warn(fmt.Sprintf("lost %d %s for the client at %s: it did not read in time", count, lost.noun, lost.peer))
	}
}
