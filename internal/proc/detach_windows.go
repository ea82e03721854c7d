package proc

import (
	"io/fs"
	"os/exec"

	"golang.org/x/sys/windows"
)

// Detach starts cmd so that it outlives us and our console. It gets a hidden console, since its children would
// otherwise each open a window.
func Detach(cmd *exec.Cmd) error {
	if err := QuoteForBatchFile(cmd); err != nil {
		return err
	}
	attributes(cmd).CreationFlags |= windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}

// FileID is empty on Windows.
func FileID(fs.FileInfo) string { return "" }
