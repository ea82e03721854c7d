package config

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/text"
)

// topLevelKeys are the known keys at the top of our own files. An entry needs no such list, since
// its known keys are those that entryReader looks up.
var topLevelKeys = []string{"mcpServers", "imports", "logLevel", "events", "askTools", "clients", "$schema",
	"chat", "chat.model", "chat.provider", "chat.baseUrl", "chat.apiKey", "chat.envFile", "chat.reasoningEffort"}

// UnknownKey is a key that has no effect.
type UnknownKey struct {
	// Key is dotted inside a nested object, as in "oauth.clientID".
	Key string
	// Nearest is the known key that it most likely means, or "".
	Nearest string
	// File is set for a top-level key.
	File string
}

// UnknownKeys returns the keys of the named entry that its file's dialect does
// not have. With an empty name, it looks at the top level of our own files.
func (c *Config) UnknownKeys(name string) []UnknownKey {
	if name == "" {
		return c.unknownTopLevelKeys()
	}
	if entry, found := c.entries[name]; !found || entry.source.err != nil {
		return nil
	}
	reader := c.newReader(name)
	reader.readKeys() // It looks up every key, even after an error.
	known := reader.knownKeys
	if foreign := reader.entry.foreign; foreign != nil {
		known = append(foreign.Dialect.Keys(), known...)
	}
	return unknownKeys(gjson.Parse(reader.entry.json), "", known)
}

func (c *Config) unknownTopLevelKeys() (unknown []UnknownKey) {
	for _, s := range c.sources {
		if s.Dialect == nil {
			for _, key := range unknownKeys(s.Top, "", topLevelKeys) {
				key.File = s.Path
				unknown = append(unknown, key)
			}
		}
	}
	return unknown
}

// unknownKeys returns the keys of an object, and of the objects in it, that are not among the known
// dotted keys. The scope is the object's own prefix. An object with no known keys, such as "env",
// may have any.
func unknownKeys(object gjson.Result, scope string, known []string) (unknown []UnknownKey) {
	var inScope []string
	for _, key := range known {
		if rest, found := strings.CutPrefix(key, scope); found && !strings.Contains(rest, ".") {
			inScope = append(inScope, rest)
		}
	}
	if !object.IsObject() || len(inScope) == 0 {
		return nil
	}
	for key, value := range object.All() {
		if slices.Contains(inScope, key.Str) {
			unknown = append(unknown, unknownKeys(value, scope+key.Str+".", known)...)
			continue
		}
		found := UnknownKey{Key: scope + key.Str}
		if nearest := text.Nearest(key.Str, inScope); nearest != "" {
			found.Nearest = scope + nearest
		}
		unknown = append(unknown, found)
	}
	return unknown
}
