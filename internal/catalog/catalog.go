// Package catalog keeps what servers have listed, so that a listing need not
// start them. It is only advice: any failure to read or write it is a miss.
package catalog

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/adrg/xdg"
	"github.com/tidwall/pretty"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/store"
)

// format starts every file. A checksum of the rest follows it, then a line of
// JSON, then a line for each tool: its quoted name, a tab and its definition.
const format = "mcp-cli catalog 1"

// The bounds on the folder.
const (
	maxAge   = 30 * 24 * time.Hour
	maxBytes = 256 << 20
)

// Record is the outcome of asking one server for its list.
type Record struct {
	Fetched   time.Time          `json:"-"`
	TTL       time.Duration      `json:"ttl"`
	Handshake protocol.Handshake `json:"handshake"`
	Tools     []schema.Tool      `json:"-"`
	// Dropped says why each other entry was left out.
	Dropped []string `json:"dropped,omitempty"`
	// Duplicates has the name of each entry that an earlier one has too. It is not stored.
	Duplicates []string `json:"-"`
	// ToolsHoldSecrets is set by Load if a definition repeats one of the file's Secrets.
	ToolsHoldSecrets bool `json:"-"`
	// Failure is why there is no list. It holds only for callers with the same Setting.
	Failure *fault.Error `json:"failure,omitempty"`
	// Setting stands for the circumstances of the failure that the key does not cover.
	Setting string `json:"setting,omitempty"`
}

// IsFresh reports whether the record is within its TTL.
func (r *Record) IsFresh() bool {
	age := time.Since(r.Fetched)
	return age >= 0 && age < r.TTL
}

// File is where one list of one server is stored.
type File struct {
	// Key is a digest of all that decides the list. With "", nothing is kept.
	Key  string
	Kind schema.Kind
	// Secrets are kept out of the file. They must be part of the key.
	Secrets iter.Seq2[string, string]
}

func (f File) path() string {
	return filepath.Join(xdg.CacheHome, "mcp-cli", "catalog", f.Key+"."+f.Kind.String())
}

func checksumLine(body []byte) []byte {
	return fmt.Appendf(nil, "%s %d\n", format, crc32.ChecksumIEEE(body))
}

// Stamp returns a text that changes when the record does, without reading it.
func (f File) Stamp() string { return f.Key + " " + store.Stamp(f.path()) }

// Load returns the record, or nil.
func (f File) Load() *Record {
	data, _ := store.Read(f.path())
	_, body, _ := bytes.Cut(data, []byte("\n"))
	if len(body) == 0 || !bytes.HasPrefix(data, checksumLine(body)) {
		return nil
	}
	head, lines, _ := bytes.Cut(body, []byte("\n"))
	toolsHoldSecrets := bytes.IndexByte(lines, 0) >= 0
	if toolsHoldSecrets || bytes.IndexByte(head, 0) >= 0 {
		for placeholder, secret := range f.placeholders {
			body = bytes.ReplaceAll(body, placeholder, secret)
		}
		head, lines, _ = bytes.Cut(body, []byte("\n"))
	}
	record := readHead(head)
	record.ToolsHoldSecrets = toolsHoldSecrets
	record.Tools = make([]schema.Tool, 0, bytes.Count(lines, []byte("\n")))
	for line := range bytes.Lines(lines) {
		name, definition, _ := bytes.Cut(line[:len(line)-1], []byte("\t"))
		tool := schema.Tool{Name: rawjson.Parse(name).Str, JSON: definition}
		if f.Kind != schema.Tools {
			tool = f.Kind.Wrap(definition)
		}
		record.Tools = append(record.Tools, tool)
	}
	return record
}

// readHead decodes a file's line of JSON. It avoids encoding/json, whose first
// use costs a tenth of a whole run.
func readHead(head []byte) *Record {
	record := new(Record)
	for key, value := range rawjson.Parse(head).All() {
		switch key.Str {
		case "fetched":
			record.Fetched = time.Unix(0, value.Int())
		case "ttl":
			record.TTL = time.Duration(value.Int())
		case "handshake":
			record.Handshake = protocol.ReadHandshake(value)
		case "dropped":
			record.Dropped = rawjson.Strings(value)
		case "failure":
			_ = json.Unmarshal(rawjson.Bytes(value), &record.Failure)
		case "setting":
			record.Setting = value.Str
		}
	}
	return record
}

// Save replaces the record.
func (f File) Save(record Record) {
	if f.Key == "" {
		return
	}
	record.Handshake.SessionID = ""
	head := rawjson.Members(rawjson.Marshal(record)).With("fetched", record.Fetched.UnixNano())
	body := append(head.JSON(), '\n')
	for _, tool := range record.Tools {
		body = fmt.Appendf(body, "%s\t%s\n", rawjson.Marshal(tool.Name), pretty.Ugly(tool.Listed()))
	}
	for placeholder, secret := range f.placeholders {
		body = bytes.ReplaceAll(body, secret, placeholder)
	}
	store.Prune(filepath.Dir(f.path()), maxAge, maxBytes)
	if store.Write(f.path(), append(checksumLine(body), body...)) != nil {
		f.Forget() // On a full disk, the outdated record would stay.
	}
}

// Forget removes the record.
func (f File) Forget() { _ = os.Remove(f.path()) }

// placeholders yields each secret as JSON spells it, with the bytes that stand
// for it in the file. Some servers repeat their arguments in their instructions.
// A placeholder consists of control bytes, which JSON never holds.
func (f File) placeholders(yield func(placeholder, secret []byte) bool) {
	placeholder := []byte{0, 2}
	for secret := range f.Secrets {
		quoted := rawjson.Marshal(secret)
		if !yield(placeholder, quoted[1:len(quoted)-1]) {
			return
		}
		placeholder = slices.Insert(placeholder, 1, 1)
	}
}
