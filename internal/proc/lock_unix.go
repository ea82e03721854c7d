//go:build unix

package proc

import (
	"os"
	"syscall"
)

// LockFile locks a file for this process, until that ends or closes any descriptor of the file.
func LockFile(file *os.File) error {
	return syscall.FcntlFlock(file.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK})
}

// LockHolder returns the process that holds LockFile's lock. Its id is 0 if it is in a namespace that we cannot see.
func LockHolder(path string) (pid int, isLocked bool) {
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
