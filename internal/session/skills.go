package session

import (
	"context"
	"encoding/json"

	"mcp-cli/internal/rawjson"
)

// GetSkill returns the result of skills/get, for the URI of a SKILL.md.
func (s *Session) GetSkill(ctx context.Context, uri string) (json.RawMessage, error) {
	return s.quickRequest(ctx, "skills/get", rawjson.Object{}.With("uri", uri))
}

// ReadDirectory returns one page of a folder's resources. The cursor is nil for the first.
func (s *Session) ReadDirectory(ctx context.Context, uri string, cursor json.RawMessage) (json.RawMessage, error) {
	params := rawjson.Object{}.With("uri", uri)
	if cursor != nil {
		params = params.With("cursor", cursor)
	}
	return s.quickRequest(ctx, "resources/directory/read", params)
}
