// Package protocol holds the facts about MCP that several layers share.
package protocol

import (
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/build"
	"mcp-cli/internal/rawjson"
)

// The newest revision of each era. A legacy server wants an initialize
// handshake, and a modern one takes everything from each request's _meta.
const (
	Modern = "2026-07-28"
	Legacy = "2025-11-25"
)

// Revisions lists every revision that we speak, newest first.
var Revisions = []string{Modern, Legacy, "2025-06-18", "2025-03-26", "2024-11-05"}

// IsLegacy reports whether we speak a revision, and it starts with initialize.
func IsLegacy(revision string) bool { return slices.Contains(Revisions[1:], revision) }

// LogLevels lists the levels of log messages, the most verbose first.
var LogLevels = []string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}

// Severity ranks a log level. It is -1 for an unknown one.
func Severity(level string) int { return slices.Index(LogLevels, level) }

// MetaPrefix starts the names that the specification reserves.
const MetaPrefix = "io.modelcontextprotocol/"

// Meta looks up a reserved key in the _meta of params or of a result.
func Meta(holder json.RawMessage, key string) gjson.Result {
	return rawjson.Get(holder, "_meta."+gjson.Escape(MetaPrefix+key))
}

// WithMeta returns a copy of params with one key of _meta set.
func WithMeta(params rawjson.Object, key string, value any) rawjson.Object {
	return slices.Clone(params).With("_meta", rawjson.Members(params.Get("_meta")).With(key, value).JSON())
}

// LeftOut is our own key in a list's result. Under it, a server that we make from
// a document or a program lists what it could not offer as a tool.
const LeftOut = "mcp-cli/leftOut"

// Implementation is how we introduce ourselves, as a client or as a server.
func Implementation() json.RawMessage {
	return rawjson.Object{}.With("name", build.Name).With("version", build.Version).JSON()
}

// ListChanged returns the notification for a change of a list, such as "tools".
func ListChanged(list string) string { return "notifications/" + list + "/list_changed" }

// CodeBusy is the gateway's JSON-RPC error for a request that it had no room for, and did not run. It is HTTP's
// status, since JSON-RPC's reserved range takes no new codes.
const CodeBusy = 429
