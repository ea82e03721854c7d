package proc

import (
	"os"

	"golang.org/x/sys/windows"
)

// A lock bars others from reading its bytes, so ours lie far past the end of the file.
const lockOffsetHigh = 1

// CreateLocked makes a file that is locked for this process, until that ends or closes it.
// Windows lets nobody remove it while it is open, so it needs no draft.
func CreateLocked(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	if err := lockRange(file, windows.LOCKFILE_EXCLUSIVE_LOCK); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

func lockRange(file *os.File, flags uint32) error {
	return windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, &windows.Overlapped{OffsetHigh: lockOffsetHigh})
}

// LockHolder reports whether a file of CreateLocked is still locked. Windows does not tell by whom, but all
// processes see the same ids there, so the holder is the one that the file claims.
func LockHolder(path string, claimed int) (pid int, isLocked bool) {
	file, err := os.Open(path)
	if err != nil {
		return 0, false
	}
	defer file.Close()
	return claimed, lockRange(file, windows.LOCKFILE_FAIL_IMMEDIATELY) != nil
}

// IsRunning reports whether a process has that id.
func IsRunning(pid int) bool {
	process, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return false
	}
	defer func() { _ = windows.CloseHandle(process) }()
	state, _ := windows.WaitForSingleObject(process, 0)
	return state == uint32(windows.WAIT_TIMEOUT)
}
