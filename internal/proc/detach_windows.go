package proc

import (
	"io/fs"
	"os/exec"
)

// Detach starts cmd, which outlives us anyway.
func Detach(cmd *exec.Cmd) error { return cmd.Start() }

// FileID is empty on Windows.
func FileID(fs.FileInfo) string { return "" }

// umask is 0, since Windows has none.
func umask() int { return 0 }
