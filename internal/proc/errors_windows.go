package proc

import (
	"errors"

	"golang.org/x/sys/windows"
)

// Package syscall has EPIPE and ECONNRESET on Windows too, but no system call returns them.

// IsBrokenPipe reports whether a write failed because its reader has gone.
func IsBrokenPipe(err error) bool {
	return errors.Is(err, windows.ERROR_NO_DATA) || errors.Is(err, windows.ERROR_BROKEN_PIPE)
}

// IsRefusedOrReset reports whether that happened to a network connection.
func IsRefusedOrReset(err error) bool {
	return errors.Is(err, windows.WSAECONNREFUSED) || errors.Is(err, windows.WSAECONNRESET)
}
