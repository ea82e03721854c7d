package relay

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/wire"
)

// The notifications that callers and relays add to MCP. A connection opens
// with attach, status, log or stop. Status and log are answered under the same
// method, and stop by closing the connection. Those three must keep their
// meaning, since they pass between builds.
const (
	ownPrefix = "relay/"

	attachMethod = ownPrefix + "attach" // {idle, debug, trace}
	readyMethod  = ownPrefix + "ready"  // {handshake, fresh}: the server takes requests
	failedMethod = ownPrefix + "failed" // a failure: of one request, or in place of ready
	debugMethod  = ownPrefix + "debug"  // {line}
	traceMethod  = ownPrefix + "trace"  // {line}

	droppedMethod = ownPrefix + "dropped" // {count}: more notifications that the caller was too slow for

	statusMethod = ownPrefix + "status"
	logMethod    = ownPrefix + "log"
	stopMethod   = ownPrefix + "stop" // {reason, ifIdle}
)

func notification(method string, params json.RawMessage) *jsonrpc.Request {
	return &jsonrpc.Request{Method: method, Params: params}
}

func notificationOf(method string, params any) *jsonrpc.Request {
	return notification(method, rawjson.Marshal(params))
}

// failure is an error that is not the server's own answer.
type failure struct {
	ID     any          `json:"id,omitempty"`
	Reason string       `json:"reason"`
	Fault  *fault.Error `json:"fault,omitempty"`
	Unsent bool         `json:"unsent,omitempty"` // the server never got the request
	Ended  bool         `json:"ended,omitempty"`  // the server has ended
	Log    string       `json:"log,omitempty"`
}

// err rebuilds the error on the caller's side.
func (f failure) err() error {
	switch {
	case f.Fault != nil && f.Unsent:
		return wire.Unsent{Err: f.Fault, IsFinal: true}
	case f.Fault != nil:
		return f.Fault
	case f.Unsent:
		return wire.Unsent{Err: errors.New(f.Reason)}
	}
	return errors.New(f.Reason)
}

// stopRequest is the params of stop.
type stopRequest struct {
	// Reason completes "its state is gone:", for callers who come later.
	Reason string `json:"reason"`
	// IfIdle spares a relay that has a caller or an unfinished job.
	IfIdle bool `json:"ifIdle"`
	// Instance spares any other run of the server, unless it is empty.
	Instance string `json:"instance"`
}

// Status describes a running relay. Its fields' names are JSON keys that other builds read.
type Status struct {
	Identity
	// PID is the server's process, or the relay's if the server has none.
	PID, RelayPID int
	Started, Used time.Time
	Calls         int
	// Busy is set while a caller is attached or a job is unfinished.
	Busy bool
	// Instance names this run of the server.
	Instance string `json:",omitempty"`

	socket string
	// statusFile is set, in place of socket, for a relay that does not answer.
	statusFile string
}
