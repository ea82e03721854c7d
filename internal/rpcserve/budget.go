package rpcserve

import (
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/protocol"
)

// The bounds on what all clients together can make a process hold.
const (
	maxStreams      = 1024
	maxRequestBytes = 256 << 20
	maxAnswerBytes  = 512 << 20
)

// smallAnswerBytes is the size up to which an answer is never dropped. The number of such answers is bounded.
const smallAnswerBytes = 64 << 10

// The reasons for which a request fails at a bound.
var (
	// ErrBusy refuses a request that there is no room for.
	ErrBusy = &jsonrpc.Error{Code: protocol.CodeBusy, Message: "Too many requests are open; this one did not run"}
	// ErrAnswerDropped stands in for an answer that there was no room to keep.
	ErrAnswerDropped = &jsonrpc.Error{
		Code:    jsonrpc.CodeInternalError,
		Message: "This request ran, but its answer was dropped, since too many answers are waiting to be read",
	}
)

// Budget bounds what clients can make a process hold. It is safe for concurrent use.
type Budget struct {
	// Streams counts the streams and subscriptions, which stay open for long.
	Streams *Quota
	// RequestBytes is the size of the open requests.
	RequestBytes *Quota

	requests *Quota
	// answerBytes is the size of the large answers that are not written yet.
	answerBytes *Quota
}

// NewBudget returns the budget of a whole process, which may have that many requests open.
func NewBudget(maxRequests int) *Budget {
	return &Budget{
		Streams:      &Quota{limit: maxStreams},
		RequestBytes: &Quota{limit: maxRequestBytes},
		requests:     &Quota{limit: maxRequests},
		answerBytes:  &Quota{limit: maxAnswerBytes},
	}
}

// Share returns the part of the budget that one client among several may use. It leaves
// room for the others: an eighth for requests, and half for answers.
func (b *Budget) Share() *Budget {
	return &Budget{
		Streams:      b.Streams,
		RequestBytes: b.RequestBytes.share(maxRequestBytes / 8 * 7),
		requests:     b.requests.share(b.requests.limit / 8 * 7),
		answerBytes:  b.answerBytes.share(maxAnswerBytes / 2),
	}
}

// FairShare returns a part of the budget that shrinks as others use theirs: it holds no more than it leaves
// free. So one client gets half at most, and several that flood still leave room.
func (b *Budget) FairShare() *Budget {
	return &Budget{
		Streams:      b.Streams.fairShare(),
		RequestBytes: b.RequestBytes.fairShare(),
		requests:     b.requests.fairShare(),
		answerBytes:  b.answerBytes.fairShare(),
	}
}

// Admit counts an open request, and size bytes for it, until release. If it
// reports false, the request must be refused with ErrBusy.
func (b *Budget) Admit(request *jsonrpc.Request, size int) (release func(), ok bool) {
	open := b.requests
	if request.Method == "subscriptions/listen" {
		open = b.Streams
	}
	if !open.Take(1) {
		return nil, false
	}
	if !b.RequestBytes.Take(size) {
		open.Release(1)
		return nil, false
	}
	return func() {
		b.RequestBytes.Release(size)
		open.Release(1)
	}, true
}

// HoldAnswer counts an answer until release, which follows its writing. If it
// reports false, ErrAnswerDropped must be sent in the answer's place.
func (b *Budget) HoldAnswer(response *jsonrpc.Response) (release func(), ok bool) {
	size := sizeOf(response)
	if size <= smallAnswerBytes {
		return func() {}, true
	}
	if !b.answerBytes.Take(size) {
		return func() {}, false
	}
	return func() { b.answerBytes.Release(size) }, true
}

// sizeOf returns the bytes of a message's payload.
func sizeOf(message jsonrpc.Message) int {
	switch message := message.(type) {
	case *jsonrpc.Request:
		return len(message.Method) + len(message.Params)
	case *jsonrpc.Response:
		if refusal, ok := errors.AsType[*jsonrpc.Error](message.Error); ok {
			return len(refusal.Message) + len(refusal.Data)
		}
		return len(message.Result)
	}
	return 0
}
