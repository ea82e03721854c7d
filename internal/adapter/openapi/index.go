package openapi

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"mcp-cli/internal/build"
	"mcp-cli/internal/catalog"
	"mcp-cli/internal/config"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/store"
)

// indexFormat must change whenever a document gives other tools or requests than before. The version cannot
// tell, since all unstamped builds share one.
const indexFormat = "2"

// index is what calls need of a document, so that they do not read it again.
// It is kept in the catalog, as a list whose entries are operations.
type index struct {
	// Stamps tell whether each local file has changed, and Contents is a digest of all files.
	Stamps   map[string]string `json:"stamps"`
	Contents string            `json:"contents"`
	// Digests has the SHA-256 of each local file, by which an agent's trust in the index is checked.
	Digests      map[string]string `json:"digests"`
	Instructions string            `json:"instructions"`
	Schemes      map[string]scheme `json:"schemes"`

	operations []schema.Tool
}

// indexFile returns the catalog's file for an index. Its key covers all in the entry that shapes the tools.
func indexFile(entry *config.Server) catalog.File {
	parts := []string{"openapi", indexFormat, build.Version, entry.OpenAPI, entry.BaseURL}
	for _, table := range []map[string]string{entry.Headers, entry.Auth, entry.Env, entry.Variables} {
		for _, name := range slices.Sorted(maps.Keys(table)) {
			parts = append(parts, name, table[name])
		}
		parts = append(parts, "")
	}
	family := store.Digest("openapi", entry.Name, entry.OpenAPI)[:8] + "-" // The catalog prunes old files by this.
	return catalog.File{Key: family + store.Digest(parts...), Secrets: entry.Secrets}
}

// loadIndex returns nil if there is none.
func loadIndex(file catalog.File) *index {
	record := file.Load()
	if record == nil {
		return nil
	}
	loaded := &index{operations: record.Tools}
	if json.Unmarshal(record.Handshake.Result, loaded) != nil {
		return nil
	}
	return loaded
}

func (x *index) save(file catalog.File) {
	file.Save(catalog.Record{
		Fetched:   time.Now(),
		Handshake: protocol.Handshake{Result: rawjson.Marshal(x)},
		Tools:     x.operations,
	})
}

// isCurrent reports whether there is an index, and no file has changed since.
func (x *index) isCurrent() bool {
	if x == nil {
		return false
	}
	for path, stamp := range x.Stamps {
		if store.Stamp(path) != stamp {
			return false
		}
	}
	return true
}

// isTrusted reports whether the entry's caller may use all the files that the index was made from.
func (x *index) isTrusted(entry *config.Server) bool {
	for path, digest := range x.Digests {
		if entry.CheckFile(path, digest) != nil {
			return false
		}
	}
	return x.Digests != nil // An earlier build's index has none.
}

// operation returns nil for an unknown name.
func (x *index) operation(name string) *operation {
	if i := slices.IndexFunc(x.operations, func(o schema.Tool) bool { return o.Name == name }); i >= 0 {
		return decodeOperation(x.operations[i])
	}
	return nil
}

func decodeOperation(stored schema.Tool) *operation {
	decoded := new(operation)
	_ = json.Unmarshal(stored.JSON, decoded) // The file's checksum vouches for it.
	return decoded
}
