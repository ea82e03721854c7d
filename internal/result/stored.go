package result

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/store"
	"mcp-cli/internal/text"
)

const (
	// Scheme starts the name of a stored result.
	Scheme = "result:"
	// idAlphabet and idLength give 80 random bits, so that one client of a gateway cannot guess another's id.
	idAlphabet = "abcdefghijklmnopqrstuvwxyz234567"
	idLength   = 16
	// storedFormat is the first line of a stored result's file. The result's JSON follows it.
	storedFormat = "mcp-cli result 1\n"
)

// IsName reports whether a word has exactly the form of a stored result's name.
func IsName(word string) bool {
	id, hasScheme := strings.CutPrefix(word, Scheme)
	return hasScheme && len(id) == idLength && strings.Trim(id, idAlphabet) == ""
}

// IsStored reports whether a result of that name is stored.
func IsStored(name string) bool {
	dir, err := SavedDir()
	return err == nil && IsName(name) && store.IsFile(storedPath(dir, strings.TrimPrefix(name, Scheme), ""))
}

// store keeps the whole result with the saved files, unless it is there already, and sets its ID.
func (c *Content) store(owner string) error {
	if c.ID != "" {
		return nil
	}
	dir, err := SavedDir()
	if err != nil {
		return err
	}
	store.Prune(dir, maxSavedAge, maxSavedBytes)
	id := strings.ToLower(rand.Text()[:idLength])
	if err := store.Write(storedPath(dir, id, owner), []byte(storedFormat), c.JSON); err != nil {
		return err
	}
	c.ID = id
	return nil
}

func storedPath(dir, id, owner string) string {
	if owner != "" {
		id += "." + store.Digest(owner)
	}
	return filepath.Join(dir, id+".result")
}

// Load returns the result with a name such as result:ID, if it was stored for that Limit.Owner.
func Load(name, owner string) (*Content, error) {
	if !IsName(name) {
		return nil, NotStored(name)
	}
	id := strings.TrimPrefix(name, Scheme)
	dir, err := SavedDir()
	var data []byte
	if err == nil {
		data, err = store.Read(storedPath(dir, id, owner))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, NotStored(name)
	} else if err != nil {
		return nil, fault.New(fault.Usage, "cannot read %s: %v", name, err)
	}
	whole, isOurFormat := bytes.CutPrefix(data, []byte(storedFormat))
	if !isOurFormat || !rawjson.IsValid(rawjson.Text(whole)) {
		return nil, fault.New(fault.Usage, "%s is damaged, or was stored by a newer version", name).
			Suggest("read it with the version that stored it, or repeat the call if it may safely run twice")
	}
	content := NewContent(whole)
	content.ID = id
	return content, nil
}

// NotStored returns the error for a name that no stored result has.
func NotStored(name string) error {
	return fault.New(fault.Usage, "there is no stored %s", text.Clip(name, 80)).
		Detail("results are stored in the temporary folder, for up to a week").
		Suggest("copy the name whole, or repeat the call if it may safely run twice")
}
