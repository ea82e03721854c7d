package toolbox

import (
	"encoding/json"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/result"
)

// Result is the outcome of a call.
type Result struct {
	// JSON is the whole result as the server sent it, except that the secrets in an isError one are masked.
	JSON json.RawMessage

	limit result.Limit
	warn  func(message string)
}

func newResult(whole json.RawMessage, options Options, warn func(message string)) Result {
	return Result{JSON: whole, limit: options.Limit, warn: warn}
}

// IsError reports whether the result is the tool's own failure.
func (r Result) IsError() bool { return protocol.IsError(r.JSON) }

// Limited returns the result for a reader or a model: with its text cut to the limit, and the whole in a file.
func (r Result) Limited() json.RawMessage {
	limited, err := r.limit.Cut(r.JSON)
	if err != nil {
		r.warn(err.Error())
	}
	return limited
}
