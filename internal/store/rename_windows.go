package store

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// replace tries for a second, since Windows replaces no file that another process is reading.
func replace(from, to string) error {
	deadline := time.Now().Add(time.Second)
	for {
		err := os.Rename(from, to)
		isInUse := errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
		if !isInUse || time.Now().After(deadline) {
			return err
		}
		time.Sleep(5 * time.Millisecond)
	}
}
