package store

import (
	"errors"
	"path/filepath"
	"time"

	"golang.org/x/sys/windows"
)

// Windows cannot lock a folder. The lock is a file in it that nobody else can open, and that the system deletes
// with its handle.
func tryLockDir(dir string) (unlock func(), _ error) {
	name, err := windows.UTF16PtrFromString(filepath.Join(dir, draftPrefix+"lock"))
	if err != nil {
		return nil, err
	}
	const flags = windows.FILE_ATTRIBUTE_HIDDEN | windows.FILE_FLAG_DELETE_ON_CLOSE
	const maxDenials = 20
	for denials := 0; ; denials++ {
		handle, err := windows.CreateFile(name, windows.GENERIC_WRITE, 0, nil, windows.OPEN_ALWAYS, flags, 0)
		switch {
		case err == nil:
			return func() { _ = windows.CloseHandle(handle) }, nil
		case errors.Is(err, windows.ERROR_SHARING_VIOLATION):
			return nil, errLocked
		case !errors.Is(err, windows.ERROR_ACCESS_DENIED) || denials == maxDenials:
			return nil, err
		}
		time.Sleep(10 * time.Millisecond) // Access is also denied while the last holder's file is being deleted.
	}
}
