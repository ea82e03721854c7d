package gateway

import (
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// codeNoResource is for legacy clients. The modern revision uses invalid params.
const codeNoResource = -32002

func errRevision(requested string) *jsonrpc.Error {
	data := rawjson.Object{}.With("supported", protocol.Revisions).With("requested", requested)
	return &jsonrpc.Error{
		Code:    mcp.CodeUnsupportedProtocolVersion,
		Message: "Unsupported protocol version",
		Data:    data.JSON(),
	}
}

func errInvalidParams(message string) *jsonrpc.Error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: message}
}

func errMethodNotFound(req *clientRequest) error {
	return &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "Method not found: " + req.Method}
}

// rpcErrorIn returns the error that the gateway or a server gave to a client's
// request. It is nil for one about our own connection to that server.
func rpcErrorIn(err error) *jsonrpc.Error {
	refusal, _ := errors.AsType[*jsonrpc.Error](err)
	if refusal == nil {
		return nil
	}
	if _, isFault := errors.AsType[*fault.Error](err); isFault && !fault.Is(err, fault.ServerError) {
		return nil
	}
	if refusal.Code == mcp.CodeHeaderMismatch || refusal.Code == mcp.CodeUnsupportedProtocolVersion {
		return nil
	}
	return refusal
}

// protocolError passes on a server's own error, and gives ours a code.
func protocolError(err error, isModern bool) *jsonrpc.Error {
	if refusal := rpcErrorIn(err); refusal != nil {
		passed := &jsonrpc.Error{Code: refusal.Code, Message: text.QuoteLabels(refusal.Message), Data: refusal.Data}
		if refusal.Code == codeNoResource && isModern {
			passed.Code = jsonrpc.CodeInvalidParams
		}
		return passed
	}
	failure := fault.From(err)
	code := int64(jsonrpc.CodeInternalError)
	switch failure.Code {
	case fault.ToolNotFound, fault.InvalidArguments, fault.InvalidJSONArguments, fault.Usage:
		code = jsonrpc.CodeInvalidParams
	}
	return &jsonrpc.Error{Code: code, Message: text.QuoteLabels(failure.Message), Data: rawjson.Marshal(failure)}
}
