package toolbox

import (
	"context"
	"encoding/json"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/result"
)

// Result is the outcome of a call.
type Result struct {
	// JSON is the whole result as the server sent it, except that the secrets in an isError one are masked.
	JSON json.RawMessage

	content *result.Content
	limit   result.Limit
	isError bool
	// isFromStore is set if the result was read by its name, and not by a call.
	isFromStore bool
}

// NewResult returns a result that is shown under those rules.
func NewResult(whole json.RawMessage, options Options) Result {
	isError := protocol.IsError(whole)
	return Result{JSON: whole, content: result.NewContent(whole), limit: options.Limit, isError: isError}
}

// NewResult returns a result that is shown under the server's rules.
func (s *Server) NewResult(whole json.RawMessage) Result { return NewResult(whole, s.options) }

// StoredResult returns the result with a name such as result:ID. It contacts no server.
func StoredResult(name string, options Options) (Result, error) {
	content, err := result.Load(name, options.Limit.Owner)
	if err != nil {
		return Result{}, err
	}
	return Result{JSON: content.JSON, content: content, limit: options.Limit, isFromStore: true}, nil
}

// IsError reports whether the result is the tool's own failure. A stored one is data, since reading it has not failed.
func (r Result) IsError() bool { return r.isError }

// Content returns the whole result.
func (r Result) Content() *result.Content { return r.content }

// Unlimited returns the same result without its limit.
func (r Result) Unlimited() Result {
	r.limit.MaxText = 0
	return r
}

// View returns the result for a reader or a model: what a selector leaves of it, within the limit. The text of
// a failure is not for the selector, which was written for a success.
func (r Result) View(ctx context.Context, selector result.Selector) (result.View, error) {
	if r.IsError() && !selector.OfJSON {
		selector = result.Selector{}
	}
	return r.limit.View(ctx, r.content, selector)
}

// HiddenDataNote returns a line about structuredContent that the text does not show, or "" if there is none.
func (r Result) HiddenDataNote() string {
	if !r.content.HasHiddenData() {
		return ""
	}
	return r.limit.HiddenDataNote(r.content)
}
