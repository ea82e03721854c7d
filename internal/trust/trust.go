// Package trust stores what a person has vouched for: configs with the files that they name, and servers' tools.
package trust

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/adrg/xdg"
	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/store"
)

// version is that of the trust file, and of each pin's.
const version = 1

// Record is what is trusted of one config. Files are trusted only as a part of it, so that none of them can be
// used alone to shed its policy.
type Record struct {
	// SHA256 is that of the config itself. It is empty for the user's own, which needs no trust.
	SHA256 string
	// Files has the SHA-256 of each other file, by its path.
	Files map[string]string
}

// Records has the record of each config, by its path.
type Records map[string]Record

// Digest returns the SHA-256 of a file's bytes, as sha256sum prints it.
func Digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// RealPath resolves the symlinks in the folder of an absolute path. The file's own name stays, since a link to a
// trusted config would start that config's relative paths somewhere else.
func RealPath(path string) string {
	if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		return filepath.Join(dir, filepath.Base(path))
	}
	return path
}

// RecordsPath returns the file that says which configs are trusted.
func RecordsPath() string { return filepath.Join(xdg.StateHome, "mcp-cli", "trust.json") }

// Load returns all records. A file that cannot be read is CONFIG_UNTRUSTED, as it may have held anything.
func Load() (Records, error) {
	top, err := readVersioned(RecordsPath())
	if !top.Exists() && err == nil {
		return nil, nil
	}
	var records Records
	if err == nil {
		records, err = decodeRecords(top.Get("configs"))
	}
	if err != nil {
		return nil, fault.New(fault.ConfigUntrusted, "the trust file %s cannot be used: %v", RecordsPath(), err).
			Suggest("a person can remove it, and run mcp-cli auth trust in each project again")
	}
	return records, nil
}

var errDamaged = errors.New("it is damaged")

// readVersioned returns the JSON in a file of ours, or nothing if there is no such file.
func readVersioned(path string) (gjson.Result, error) {
	data, err := store.Read(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return gjson.Result{}, nil
	case err != nil:
		return gjson.Result{}, fault.Reason(err)
	case rawjson.Check("", data) != nil || rawjson.Get(data, "version").Type != gjson.Number:
		return gjson.Result{}, errDamaged
	case rawjson.Get(data, "version").Num != version:
		return gjson.Result{}, errors.New("it is of another version of mcp-cli")
	}
	return rawjson.Parse(data), nil
}

// decodeRecords avoids encoding/json, whose first use would show in a warm call.
func decodeRecords(configs gjson.Result) (Records, error) {
	if !configs.IsObject() {
		return nil, errDamaged
	}
	records := Records{}
	for path, stored := range configs.All() {
		digest, files := stored.Get("sha256"), stored.Get("files")
		if digest.Type != gjson.String || !files.IsObject() {
			return nil, errDamaged
		}
		record := Record{SHA256: digest.Str, Files: map[string]string{}}
		for file, digest := range files.All() {
			record.Files[file.Str] = digest.Str
		}
		records[path.Str] = record
	}
	return records, nil
}

func (r Records) encode() []byte {
	var configs rawjson.Object
	for _, path := range slices.Sorted(maps.Keys(r)) {
		files, _ := json.Marshal(r[path].Files)
		configs = configs.With(path, rawjson.Object{}.With("sha256", r[path].SHA256).
			With("files", json.RawMessage(files)).JSON())
	}
	return pretty.Pretty(rawjson.Object{}.With("version", version).With("configs", configs.JSON()).JSON())
}

// Update changes the record of one config, with no other process in between. An empty record is forgotten.
func Update(ctx context.Context, configPath string, change func(*Record)) error {
	unlock, err := store.Lock(ctx, RecordsPath()+".lock")
	if err != nil {
		return cannotWrite(RecordsPath(), err)
	}
	defer unlock()
	stored, err := Load()
	if err != nil {
		return err
	}
	records := Records{}
	maps.Copy(records, stored)
	record := Record{SHA256: records[configPath].SHA256, Files: map[string]string{}}
	maps.Copy(record.Files, records[configPath].Files)
	change(&record)
	records[configPath] = record
	if record.SHA256 == "" && len(record.Files) == 0 {
		delete(records, configPath)
	}
	return cannotWrite(RecordsPath(), store.WriteDurably(RecordsPath(), records.encode()))
}

// cannotWrite returns nil for nil.
func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.Usage, "cannot write %s: %v", path, fault.Reason(err)).
		Suggest("free some space, or set XDG_STATE_HOME to a folder that you can write")
}
