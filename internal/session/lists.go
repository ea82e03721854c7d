package session

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/wire"
)

const (
	maxEntries = 100_000
	// DefaultTTL holds for a list that gives no ttlMs.
	DefaultTTL = 24 * time.Hour
)

// List is every usable entry of one kind, before the config's globs apply.
type List struct {
	Tools []schema.Tool
	// Dropped says why each other entry was left out.
	Dropped []string
	// TTL is how long the list may be kept.
	TTL time.Duration
}

// List asks for one of the server's lists, within its StartTimeout.
func (s *Session) List(ctx context.Context, kind schema.Kind) (List, error) {
	var list List
	entries, ttl, err := s.list(ctx, kind.String()+"/list", kind.String(), &list.Dropped)
	if err == nil && kind == schema.Resources {
		templates, templatesTTL, templatesErr := s.list(ctx, "resources/templates/list", "resourceTemplates", &list.Dropped)
		entries, ttl, err = append(entries, templates...), min(ttl, templatesTTL), templatesErr
	}
	if err != nil {
		return List{}, err
	}
	list.TTL = ttl
	seen := map[string]bool{}
	for _, entry := range entries {
		tool := kind.Wrap(entry)
		var flaw error
		if s.mirrorsParameters() {
			_, flaw = headerBindings(tool.Input())
		}
		switch {
		case tool.Name == "":
			list.Dropped = append(list.Dropped, "a "+kind.Singular()+" without a name")
		case flaw != nil:
			list.Dropped = append(list.Dropped, fmt.Sprintf("tool %q: %v", tool.Name, flaw))
		case !seen[tool.Name]:
			seen[tool.Name] = true
			list.Tools = append(list.Tools, tool)
		}
	}
	return list, nil
}

// list follows every page, and stops at a cursor that it has seen.
func (s *Session) list(ctx context.Context, method, key string, dropped *[]string) (entries []json.RawMessage, ttl time.Duration, err error) {
	ctx, cancel := s.startLimit(ctx, "list")
	defer cancel()
	ttl = math.MaxInt64
	var params rawjson.Object
	for cursors, size := map[string]bool{}, 0; ; {
		page, err := s.request(ctx, method, params)
		if wire.HasCode(err, jsonrpc.CodeMethodNotFound) && params == nil {
			return nil, DefaultTTL, nil
		} else if err != nil {
			return nil, 0, s.requestFault(err, fmt.Sprintf("cannot list the %s of %s", key, s.server.Name))
		}
		for entry := range rawjson.Elements(rawjson.Get(page, key)) {
			entries = append(entries, rawjson.Bytes(entry))
			if len(entries) > maxEntries {
				break
			}
		}
		if wire.IsLocal(s.link.Load().conn) {
			*dropped = rawjson.Strings(rawjson.Get(page, protocol.LeftOut))
		}
		if len(entries) > maxEntries || len(cursors) > maxEntries {
			return nil, 0, fault.New(fault.TooLarge, "%s lists more than the limit of 100,000 %s", s.server.Name, key)
		}
		if size += len(page); size > rawjson.MaxMessage {
			return nil, 0, rawjson.TooLarge("the list of " + s.server.Name)
		}
		ttl = min(ttl, pageTTL(page))
		cursor := rawjson.Get(page, "nextCursor")
		// Only the modern revision says that "" is a cursor. Older servers mean the end by it.
		if cursor.Type == gjson.Null || cursor.String() == "" && !s.Handshake().IsModern() || cursors[cursor.Raw] {
			return entries, ttl, nil
		}
		cursors[cursor.Raw] = true
		params = rawjson.Object{}.With("cursor", rawjson.Bytes(cursor))
	}
}

func pageTTL(page json.RawMessage) time.Duration {
	const year = 365 * 24 * time.Hour
	if given := rawjson.Get(page, "ttlMs"); given.Type == gjson.Number {
		return time.Duration(min(max(given.Num, 0), float64(year.Milliseconds()))) * time.Millisecond
	}
	return DefaultTTL
}
