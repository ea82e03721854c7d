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
	"mcp-cli/internal/skill/manifest"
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
	// Duplicates has the name of each entry that was left out because an earlier one has it.
	Duplicates []string
	// TTL is how long the list may be kept.
	TTL time.Duration
}

// List asks for one of the server's lists, within its StartTimeout. The list of
// resources includes their templates.
func (s *Session) List(ctx context.Context, kind schema.Kind) (List, error) {
	all, err := s.fetchPages(ctx, kind.String()+"/list", kind.String())
	if err != nil {
		return List{}, err
	}
	if kind == schema.Resources {
		templates, err := s.fetchPages(ctx, "resources/templates/list", "resourceTemplates")
		if err != nil {
			return List{}, err
		}
		all.entries = append(all.entries, templates.entries...)
		all.ttl = min(all.ttl, templates.ttl)
		all.leftOut = append(all.leftOut, templates.leftOut...)
	}
	list := List{TTL: all.ttl, Dropped: all.leftOut}
	seen := map[string]bool{}
	for _, entry := range all.entries {
		tool := kind.Wrap(entry)
		var flaw error
		if kind == schema.Skills {
			_, flaw = manifest.Parse(entry)
		} else if s.mirrorsParameters() {
			_, flaw = headerBindings(tool.Input())
		}
		switch {
		case tool.Name == "":
			list.Dropped = append(list.Dropped, "a "+kind.Singular()+" without a name")
		case flaw != nil:
			list.Dropped = append(list.Dropped, fmt.Sprintf("%s %q: %v", kind.Singular(), tool.Name, flaw))
		case seen[tool.Name]:
			list.Duplicates = append(list.Duplicates, tool.Name)
		default:
			seen[tool.Name] = true
			list.Tools = append(list.Tools, tool)
		}
	}
	return list, nil
}

// pages is what the pages of one list add up to.
type pages struct {
	entries []json.RawMessage
	ttl     time.Duration
	// leftOut is what a server in this process could not offer, or what could not be fetched.
	leftOut []string
}

// fetchPages collects the array under key from every page of a list. It stops at
// a cursor that it has seen. A server without the method has an empty list.
func (s *Session) fetchPages(ctx context.Context, method, key string) (pages, error) {
	ctx, cancel := s.withStartTimeout(ctx, "list")
	defer cancel()
	all := pages{ttl: math.MaxInt64}
	seenCursors := map[string]bool{}
	var params rawjson.Object
	var size int
	for {
		page, err := s.request(ctx, method, params)
		if params == nil && wire.HasCode(err, jsonrpc.CodeMethodNotFound) {
			return pages{ttl: DefaultTTL}, nil
		}
		if err != nil {
			return pages{}, s.requestFault(err, fmt.Sprintf("cannot list the %s of %s", key, s.server.Name))
		}
		for entry := range rawjson.Elements(rawjson.Get(page, key)) {
			all.entries = append(all.entries, rawjson.Bytes(entry))
			if len(all.entries) > maxEntries {
				break
			}
		}
		if wire.IsLocal(s.current.Load().transport) {
			all.leftOut = rawjson.Strings(rawjson.Get(page, protocol.LeftOut))
		}
		if len(all.entries) > maxEntries || len(seenCursors) > maxEntries {
			return pages{}, fault.New(fault.TooLarge, "%s lists more than the limit of 100,000 %s", s.server.Name, key)
		}
		size += len(page)
		if size > rawjson.MaxMessage {
			return pages{}, rawjson.TooLarge("the list of " + s.server.Name)
		}
		all.ttl = min(all.ttl, pageTTL(page))
		cursor := rawjson.Get(page, "nextCursor")
		if s.isEndOfList(cursor) {
			return all, nil
		}
		if seenCursors[cursor.Raw] {
			const format = "any %s on later pages, since the server repeats a nextCursor; the list may be incomplete"
			all.leftOut = append(all.leftOut, fmt.Sprintf(format, key))
			return all, nil
		}
		seenCursors[cursor.Raw] = true
		params = rawjson.Object{}.With("cursor", rawjson.Bytes(cursor))
	}
}

func (s *Session) isEndOfList(cursor gjson.Result) bool {
	if cursor.Type == gjson.Null {
		return true
	}
	// Only the modern revision says that "" is a cursor. Older servers mean the end by it.
	return cursor.String() == "" && !s.Handshake().IsModern()
}

func pageTTL(page json.RawMessage) time.Duration {
	const year = 365 * 24 * time.Hour
	if given := rawjson.Get(page, "ttlMs"); given.Type == gjson.Number {
		return time.Duration(min(max(given.Num, 0), float64(year.Milliseconds()))) * time.Millisecond
	}
	return DefaultTTL
}
