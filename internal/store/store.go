// Package store keeps files that are private to the user and never seen
// half written.
package store

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces path atomically with a file that only the user can read,
// creating its folder if need be. The parts are written one after another.
func Write(path string, parts ...[]byte) error { return write(path, parts, false) }

// WriteDurably is Write for data that cannot be had again, even after a power cut.
func WriteDurably(path string, data []byte) error { return write(path, [][]byte{data}, true) }

func write(path string, parts [][]byte, isDurable bool) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := NewDraft(path, 0o600)
	if err != nil {
		return err
	}
	defer draft.Discard()
	for _, part := range parts {
		if _, err := draft.Write(part); err != nil {
			return err
		}
	}
	if isDurable {
		if err := draft.Sync(); err != nil {
			return err
		}
	}
	return draft.Commit()
}

const draftPrefix = ".mcp-cli-"

// Draft is a file that takes the place of its target only on Commit.
type Draft struct {
	*os.File
	target string
}

// NewDraft starts a replacement for target, in the same folder.
func NewDraft(target string, mode fs.FileMode) (*Draft, error) {
	name := filepath.Join(filepath.Dir(target), draftPrefix+rand.Text())
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, err
	}
	return &Draft{file, target}, nil
}

// KeepOwner gives the draft the owner and group of its target, as far as we may.
func (d *Draft) KeepOwner() {
	if info, err := os.Stat(d.target); err == nil {
		copyOwner(info, d.File)
	}
}

// Commit moves the draft into place.
func (d *Draft) Commit() error {
	if err := d.Close(); err != nil {
		return err
	}
	return replace(d.Name(), d.target)
}

// Discard removes a draft that was not committed.
func (d *Draft) Discard() {
	_ = d.Close()
	_ = os.Remove(d.Name())
}

// PrivateDir returns this user's mcp-cli folder inside a shared one, such as
// /tmp. It fails if anyone else owns it or can enter it.
func PrivateDir(parent string) (string, error) {
	dir := filepath.Join(parent, fmt.Sprintf("mcp-cli-%d", os.Getuid()))
	info, err := os.Lstat(dir)
	if err != nil {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return "", err
		}
		if info, err = os.Lstat(dir); err != nil {
			return "", err
		}
	}
	if !info.IsDir() || !isPrivate(info) {
		return "", fmt.Errorf("%s is not a folder of yours with mode 0700", dir)
	}
	return dir, nil
}
