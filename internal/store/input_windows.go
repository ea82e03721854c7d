package store

import (
	"io"
	"os"
)

// On Windows a pipe is never found in a folder, and one without a writer cannot be opened.
func limitWaits(file *os.File, _ bool, _ inputLimits) io.ReadCloser { return file }
