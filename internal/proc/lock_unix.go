//go:build unix

package proc

import (
	"os"
	"syscall"
)

// CreateLocked makes a file that is locked for this process, until that ends or closes any descriptor of the file.
// The file gets its name only once it is locked.
func CreateLocked(path string) (*os.File, error) {
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	err = syscall.FcntlFlock(file.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK})
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = file.Close()
		_ = os.Remove(file.Name())
		return nil, err
	}
	return file, nil
}

// LockHolder returns the process that holds the lock of CreateLocked, whichever the file claims. Its id is 0 if it
// is in a namespace that we cannot see.
func LockHolder(path string, _ int) (pid int, isLocked bool) {
	file, err := os.Open(path)
	if err != nil {
		return 0, false
	}
	defer file.Close()
	lock := syscall.Flock_t{Type: syscall.F_WRLCK}
	err = syscall.FcntlFlock(file.Fd(), syscall.F_GETLK, &lock)
	return int(lock.Pid), err == nil && lock.Type != syscall.F_UNLCK
}

// IsRunning reports whether a process of ours has that id.
func IsRunning(pid int) bool { return syscall.Kill(pid, 0) == nil }
