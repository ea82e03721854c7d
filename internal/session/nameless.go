package session

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/wire"
)

// Some servers answer a request with an error whose id is null. Others answer notifications in that way, and
// must not fail the request that happens to be open. So such an error goes to a request only by elimination.

// doubtTime is how long a request gets for an answer of its own, if a nameless error may be about something else.
const doubtTime = 2 * time.Second

// namelessErrors is what a peer knows about errors without an id. The peer's lock guards it.
type namelessErrors struct {
	// held are the errors that no request has got yet, and suspects the requests that they may answer.
	held     []error
	suspects []*inFlight

	// awaitsLaterAnswer is set from the writing of a message that should get no answer, until a request
	// after lastIDBefore is answered. Meanwhile the server may still complain of that message.
	awaitsLaterAnswer bool
	lastIDBefore      int64
	// hasCancelled is set once a request was cancelled, whose error may come at any time.
	hasCancelled bool
}

// noteUnanswerable is called as a message is written that gets no answer, or none soon.
func (p *peer) noteUnanswerable(message jsonrpc.Message) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.nameless.awaitsLaterAnswer = true
	p.nameless.lastIDBefore = p.lastID
	if request, ok := message.(*jsonrpc.Request); ok && request.Method == "notifications/cancelled" {
		p.nameless.hasCancelled = true
	}
}

// takeNameless acts on an error without an id.
func (p *peer) takeNameless(failure error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var suspects []*inFlight
	for _, request := range p.pending {
		if request.state.Load() == requestStarted && request.method != listenMethod {
			suspects = append(suspects, request)
		}
	}
	if !p.nameless.awaitsLaterAnswer && !p.nameless.hasCancelled {
		p.nameless.held = append(p.nameless.held, failure)
		p.nameless.suspects = suspects
		p.settleNameless()
		return
	}
	if len(suspects) != 1 || suspects[0].isDoubted || mayBeAboutNotification(failure) {
		return
	}
	suspects[0].isDoubted = true
	time.AfterFunc(doubtTime, func() {
		if answer := p.forget(suspects[0].id); answer != nil {
			answer <- &jsonrpc.Response{Error: uncertainError(failure)}
		}
	})
}

// mayBeAboutNotification reports whether an error is of the kind that servers send for a message without an id.
func mayBeAboutNotification(failure error) bool {
	if wire.HasCode(failure, jsonrpc.CodeMethodNotFound, jsonrpc.CodeInvalidRequest) {
		return true
	}
	return mentions(failure.Error(), "notification", "initialized", "cancel", "'id'", `"id"`)
}

// mentions reports whether a text has one of the lower-case parts, in any case.
func mentions(text string, parts ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// uncertainError keeps only the text of errors that may be another request's, so that a call "may have run".
func uncertainError(failures ...error) error {
	return fmt.Errorf("the server sent an error that names no request: %q", failures)
}

// clearSuspect notes that a request is no longer pending. The caller holds the lock.
func (p *peer) clearSuspect(request *inFlight, isAnswered bool) {
	state := &p.nameless
	if isAnswered && request.number > state.lastIDBefore {
		state.awaitsLaterAnswer = false
	}
	i := slices.Index(state.suspects, request)
	if i < 0 {
		return
	}
	state.suspects = slices.Delete(state.suspects, i, i+1)
	if !isAnswered { // Its caller has left, and one of the errors may be the answer that it missed.
		state.held = state.held[1:]
	}
	p.settleNameless()
}

// settleNameless fails the suspects once there is an error for each. The caller holds the lock.
func (p *peer) settleNameless() {
	state := &p.nameless
	if len(state.held) == 0 {
		state.suspects = nil
	}
	if len(state.suspects) > len(state.held) {
		return
	}
	for _, request := range state.suspects {
		failure := state.held[0]
		if len(state.held) > 1 {
			failure = uncertainError(state.held...)
		}
		delete(p.pending, wire.Key(request.id))
		request.answer <- &jsonrpc.Response{Error: failure}
	}
	state.held = nil
	state.suspects = nil
}
