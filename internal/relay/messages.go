package relay

import (
	"encoding/json"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
)

// The notifications that callers and relays add to MCP. A connection opens
// with attach, status, log or stop. The last three are answered in kind, and
// must keep their meaning, since they pass between builds.
const (
	ownPrefix = "relay/"

	attachMethod = ownPrefix + "attach" // {idle, debug}
	readyMethod  = ownPrefix + "ready"  // {handshake, fresh}: the greeting
	failedMethod = ownPrefix + "failed" // a failure: of one request, or in place of the greeting
	debugMethod  = ownPrefix + "debug"  // {line}

	statusMethod = ownPrefix + "status"
	logMethod    = ownPrefix + "log"
	stopMethod   = ownPrefix + "stop"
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
	Unsent bool         `json:"unsent,omitempty"`
	Ended  bool         `json:"ended,omitempty"`
	Log    string       `json:"log,omitempty"`
}

// Status describes a running relay.
type Status struct {
	Identity
	// PID is the server's process, or the relay's if the server has none.
	PID, RelayPID int
	Started, Used time.Time
	Calls         int
	// Busy is set while a caller is attached or a job is unfinished.
	Busy bool

	socket string
}
