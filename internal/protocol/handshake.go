package protocol

import (
	"encoding/json"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// Handshake is what connecting found out about a server. With it, another
// process can carry on without connecting again.
type Handshake struct {
	Revision string `json:"revision"`
	// Result is the server's answer to initialize or server/discover.
	Result json.RawMessage `json:"result,omitempty"`
	// SessionID is the Mcp-Session-Id of a legacy HTTP session.
	SessionID string `json:"sessionId,omitempty"`
	// SSE is set for the old HTTP+SSE transport.
	SSE bool `json:"sse,omitempty"`
}

// ReadHandshake decodes a Handshake. It avoids encoding/json, whose first use is slow.
func ReadHandshake(value gjson.Result) (h Handshake) {
	for key, member := range value.All() {
		switch key.Str {
		case "revision":
			h.Revision = member.Str
		case "result":
			h.Result = rawjson.Bytes(member)
		case "sessionId":
			h.SessionID = member.Str
		case "sse":
			h.SSE = member.Bool()
		}
	}
	return h
}

// IsModern reports whether requests carry their revision in _meta.
func (h Handshake) IsModern() bool { return h.Revision >= Modern }

// Instructions returns the server's advice on how to use it.
func (h Handshake) Instructions() string { return rawjson.Get(h.Result, "instructions").Str }

// Capability looks up a path, such as resources.subscribe, in the server's
// capabilities.
func (h Handshake) Capability(path string) gjson.Result {
	return rawjson.Get(h.Result, "capabilities."+path)
}

// SkillsExtension identifies MCP's Skills extension.
const SkillsExtension = MetaPrefix + "skills"

func (h Handshake) skillSettings() gjson.Result {
	return h.Capability("extensions." + gjson.Escape(SkillsExtension))
}

// HasSkills reports whether the server declares the Skills extension.
func (h Handshake) HasSkills() bool {
	return len(h.Result) > 0 && h.skillSettings().IsObject() // A search asks this of each list that it leaves unread.
}

// ReadsDirectories reports whether the server takes resources/directory/read.
func (h Handshake) ReadsDirectories() bool { return h.skillSettings().Get("directoryRead").Bool() }

// ServerInfo returns the server's name, version and the like.
func (h Handshake) ServerInfo() gjson.Result {
	if h.IsModern() {
		return Meta(h.Result, "serverInfo")
	}
	return rawjson.Get(h.Result, "serverInfo")
}
