package file

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/store"
)

// Edit changes the config at an absolute path, or creates it, under a lock.
// If anything changed, check gets the path of a draft, which then takes the
// place of the file that path leads to. Any error leaves that file as it was.
// Change may run twice, each time on a new document.
func Edit(
	ctx context.Context, path string, change func(*Document) error, check func(draft string) error,
) (Revision, error) {
	target := Target(path)
	dir := filepath.Dir(target)
	if _, err := os.Stat(dir); err != nil { // An edit that is refused, or changes nothing, makes no folder.
		if revision, _, err := edited(path, change); err != nil || revision.After == nil {
			return revision, err
		}
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return Revision{}, cannotWrite(target, err)
		}
	}
	// The lock is on the folder, since the file may not exist, and each edit replaces it.
	unlock, err := store.LockDir(ctx, dir)
	if err != nil {
		return Revision{}, cannotWrite(target, err)
	}
	defer unlock()
	revision, mode, err := edited(path, change)
	if err != nil || revision.After == nil {
		return revision, err
	}
	return revision, replace(target, revision.After, mode, check)
}

// Revision is a config's bytes before and after an edit. After is nil if nothing changed.
type Revision struct{ Before, After []byte }

// edited returns what a change makes of a config, and the file's permissions.
func edited(path string, change func(*Document) error) (Revision, fs.FileMode, error) {
	old, mode, err := readForEdit(path)
	if err != nil {
		return Revision{}, 0, err
	}
	document, codec, err := decode(path, bytes.Clone(old))
	if err != nil {
		return Revision{}, 0, err
	}
	before := document.text
	if err := change(document); err != nil || document.text == before {
		return Revision{}, 0, err
	}
	data, err := codec.NewEncoder().Bytes([]byte(document.text))
	return Revision{old, data}, mode, err
}

func cannotWrite(target string, err error) error {
	return fault.New(fault.ConfigInvalid, "cannot write %s: %v", target, fault.Reason(err)).
		Suggest("choose another config with -c, --user or --project")
}

// readForEdit returns a config's bytes and permissions. A missing one is empty and private, since
// it may come to hold secrets.
func readForEdit(path string) ([]byte, fs.FileMode, error) {
	info, err := os.Stat(path)
	if IsMissing(err) {
		return nil, 0o600, nil
	}
	if err != nil {
		return nil, 0, cannotRead(path, err)
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fault.New(fault.ConfigInvalid, "%s is not a plain file, so it cannot be edited", path)
	}
	data, err := read(path, func(r io.Reader) io.Reader { return r })
	return data, info.Mode().Perm(), err
}

// decode returns the document in a config's bytes, and the encoding in which to save it again.
func decode(path string, data []byte) (*Document, encoding.Encoding, error) {
	codec := encoding.Nop // It also keeps bytes that are not UTF-8.
	for mark, marked := range map[string]encoding.Encoding{
		"\xef\xbb\xbf": unicode.UTF8BOM,
		"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if bytes.HasPrefix(data, []byte(mark)) {
			codec = marked
		}
	}
	text, _ := codec.NewDecoder().Bytes(data)
	if strings.TrimSpace(string(text)) == "" {
		return &Document{"{\n  \"mcpServers\": {}\n}\n"}, codec, nil
	}
	if again, _ := codec.NewEncoder().Bytes(text); !bytes.Equal(again, data) {
		return nil, nil, fault.New(fault.ConfigInvalid,
			"%s is not in the encoding that its byte-order mark names", path).
			Suggest("save it as UTF-8")
	}
	document := &Document{string(text)}
	top, err := Parse(path, text)
	if err != nil {
		return nil, nil, err
	}
	servers, imports := top.Get("mcpServers"), top.Get("imports")
	serversFit := servers.Type == gjson.Null || servers.IsObject()
	importsFit := imports.Type == gjson.Null || imports.IsArray()
	if !top.IsObject() || !serversFit || !importsFit {
		return nil, nil, fault.New(fault.ConfigInvalid,
			`%s must be an object, with "mcpServers" an object and "imports" an array`, path).
			Suggest("write it as %s", Example)
	}
	return document, codec, nil
}

// replace writes data beside target, has it checked, and renames it to target.
func replace(target string, data []byte, mode fs.FileMode, check func(draft string) error) error {
	// A rename would also replace a file that is read-only.
	if file, err := os.OpenFile(target, os.O_WRONLY, 0); err == nil {
		_ = file.Close()
	} else if !IsMissing(err) {
		return cannotWrite(target, err)
	}
	draft, err := store.NewDraft(target, 0o600)
	if err != nil {
		return cannotWrite(target, err)
	}
	defer draft.Discard()
	draft.KeepOwner()
	if _, err = draft.Write(data); err == nil {
		err = errors.Join(draft.Chmod(mode), draft.Sync())
	}
	if err != nil {
		return cannotWrite(target, err)
	}
	if err := check(draft.Name()); err != nil {
		failure := fault.From(err)
		failure.Message = strings.ReplaceAll(failure.Message, draft.Name(), target)
		failure.Suggestion = strings.ReplaceAll(failure.Suggestion, draft.Name(), target)
		return failure
	}
	if err := draft.Commit(); err != nil {
		return cannotWrite(target, err)
	}
	return nil
}
