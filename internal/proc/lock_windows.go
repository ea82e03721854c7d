package proc

import (
	"errors"
	"os"
)

// LockFile is for relays, which Windows does not have.
func LockFile(*os.File) error { return errors.ErrUnsupported }

// LockHolder finds no lock, since LockFile takes none.
func LockHolder(string) (pid int, isLocked bool) { return 0, false }

// IsRunning reports whether a process has that id.
func IsRunning(pid int) bool {
	process, err := os.FindProcess(pid)
	return err == nil && process.Release() == nil
}
