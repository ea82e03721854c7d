package cli

import (
	"io"
	"os"
	"path/filepath"

	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/store"
)

// outputFile is the target of -o. Without one, its Writer is nil. A plain file is replaced only by commit.
type outputFile struct {
	io.Writer
	commit  func() error
	discard func()
}

func openOutput(path string, console *term.Console) (outputFile, error) {
	if path == "" || path == "-" {
		return outputFile{discard: func() {}}, nil
	}
	file, err := openForWriting(path, console)
	if err != nil {
		return file, fault.New(fault.Usage, "cannot write %s: %v", path, fault.Reason(err)).
			Suggest("give -o a file in a folder that you can write")
	}
	return file, nil
}

func openForWriting(path string, console *term.Console) (outputFile, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() { // A device or a pipe cannot be replaced.
		device, closeDevice, err := console.OpenDevice(path)
		return outputFile{device, closeDevice, func() { _ = closeDevice() }}, err
	}
	mode := os.FileMode(0o666)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path, mode = target, info.Mode().Perm()
	}
	draft, err := store.NewDraft(path, mode)
	if err != nil {
		return outputFile{}, err
	}
	draft.KeepOwner()
	return outputFile{draft, draft.Commit, draft.Discard}, nil
}
