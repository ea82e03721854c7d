package toolbox

import (
	"context"
	"encoding/json"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/result"
)

// CutsResults reports whether a result may be shorter than its server sent it.
func (s *Shared) CutsResults() bool { return s.options.Limit.MaxText > 0 }

// StoresResults reports whether a long result is stored, and its name given in its place.
func (s *Shared) StoresResults() bool { return s.CutsResults() && s.options.Limit.ForAgent }

// HasStored reports whether any caller has been given the name of a stored result.
func (s *Shared) HasStored() bool { return s.hasStored.Load() }

// ReadStored returns what a query selects of a stored result, within the limit.
func (s *Shared) ReadStored(ctx context.Context, name string, query result.Query) (json.RawMessage, error) {
	selector, err := query.Compile()
	if err != nil {
		return nil, err
	}
	defer selector.Close()
	outcome, err := StoredResult(name, s.options)
	if err != nil {
		return nil, err
	}
	return s.forModel(ctx, outcome, selector)
}

// forModel returns a result with its notes inside it, since a client or a model has no stderr.
func (s *Shared) forModel(ctx context.Context, outcome Result, selector result.Selector) (json.RawMessage, error) {
	limit := s.options.Limit
	view, err := outcome.View(ctx, selector)
	if view.Content == nil {
		return nil, err
	}
	if err != nil { // The result is whole, and says why.
		view.Warning = err.Error() + "; " + view.Warning
	}
	if !limit.ForAgent && !selector.Selects() { // Its text names the file with the whole.
		if view.Warning != "" {
			s.Warn(view.Warning)
		}
		return result.QuoteLabels(view.JSON), nil
	}
	shown := result.QuoteLabels(limit.WithoutLargeData(outcome.content, view).WithRemarks())
	if outcome.isFromStore {
		shown = rawjson.Members(shown).Without("isError").JSON()
	}
	return shown, nil
}

// storedArguments returns the arguments of the tool that applies a query to a stored result. Without a query,
// a long result gives its outline.
func (s *Shared) storedArguments(name string, query result.Query) string {
	s.hasStored.Store(true)
	arguments := rawjson.Object{}.With("tool", name)
	for _, parameter := range [][2]string{{"jq", query.JQ}, {"grep", query.Grep}, {"lines", query.Lines}} {
		if parameter[1] != "" {
			arguments = arguments.With(parameter[0], parameter[1])
		}
	}
	return string(arguments.JSON())
}
