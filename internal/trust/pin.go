package trust

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"
	"github.com/tidwall/gjson"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/store"
)

// Pin is what a server said of itself when a person looked.
type Pin struct {
	Instructions string
	// Tools has each tool's definition, by its name.
	Tools map[string]json.RawMessage
}

// PinnedServer names a server by its entry.
type PinnedServer struct {
	// File is the absolute path of the file that has the entry.
	File, Name string
}

// PinDir returns the folder that has a file for each pin.
func PinDir() string { return filepath.Join(xdg.StateHome, "mcp-cli", "pins") }

// MayHavePins is false if no server has ever been pinned, which spares a listing a lookup for each.
func MayHavePins() bool {
	_, err := os.Lstat(PinDir())
	return !errors.Is(err, fs.ErrNotExist)
}

func (s PinnedServer) path() string {
	return filepath.Join(PinDir(), store.Digest(RealPath(s.File), s.Name)+".json")
}

// Load returns the server's pin, or nil. A file that cannot be read is TOOL_CHANGED.
func (s PinnedServer) Load() (*Pin, error) {
	path := s.path()
	top, err := readVersioned(path)
	if !top.Exists() && err == nil {
		return nil, nil
	}
	instructions, tools := top.Get("instructions"), top.Get("tools")
	if err == nil && (instructions.Type != gjson.String || !tools.IsObject()) {
		err = errDamaged
	}
	if err != nil {
		return nil, fault.New(fault.ToolChanged, "the pin of %s in %s cannot be used: %v", s.Name, path, err)
	}
	pin := &Pin{Instructions: instructions.Str, Tools: map[string]json.RawMessage{}}
	for name, definition := range tools.All() {
		pin.Tools[name.Str] = rawjson.Bytes(definition)
	}
	return pin, nil
}

// Save replaces the server's pin.
func (s PinnedServer) Save(pin Pin) error {
	content := rawjson.Object{}.With("version", version).With("file", s.File).With("server", s.Name).
		With("instructions", pin.Instructions).With("tools", pin.Tools)
	return cannotWrite(s.path(), store.WriteDurably(s.path(), content.JSON()))
}

// Remove forgets the server's pin, and reports whether it had one.
func (s PinnedServer) Remove() (bool, error) {
	err := os.Remove(s.path())
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, cannotWrite(s.path(), err)
}
