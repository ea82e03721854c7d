package result

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/store"
	"mcp-cli/internal/text"
)

// The bounds on the temporary folder of saved files.
const (
	maxSavedAge   = 7 * 24 * time.Hour
	maxSavedBytes = 512 << 20
)

// extensions is fixed, so that a file's name is the same on every machine and
// owes nothing to the server.
var extensions = map[string]string{
	"image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "image/webp": ".webp", "image/svg+xml": ".svg",
	"audio/wav": ".wav", "audio/x-wav": ".wav", "audio/mpeg": ".mp3", "audio/mp3": ".mp3",
	"audio/ogg": ".ogg", "audio/flac": ".flac", "video/mp4": ".mp4", "video/webm": ".webm",
	"text/plain": ".txt", "text/csv": ".csv", "application/json": ".json",
	"application/pdf": ".pdf", "application/zip": ".zip", "application/gzip": ".gz",
}

// saveBlock stores a binary block, and returns the line that names it.
func saveBlock(b block, dir string) (string, error) {
	data, err := b.decode()
	if err != nil {
		return "", err
	}
	mediaType, _, _ := strings.Cut(strings.ToLower(b.mediaType), ";")
	extension, known := extensions[mediaType]
	if !known {
		extension = ".bin"
	}
	path, err := saveFile(data, extension, dir)
	shownType := text.Clip(text.OneLine(b.mediaType), 80)
	return fmt.Sprintf("Saved %s (%s, %s)", path, shownType, text.Size(int64(len(data)))), err
}

// SavedDir returns the private temporary folder of saved files and stored results.
func SavedDir() (string, error) {
	dir, err := store.PrivateDir(os.TempDir())
	return filepath.Join(dir, "output"), err
}

// saveFile writes a private file that is named after its content.
func saveFile(data []byte, extension, dir string) (path string, err error) {
	if dir == "" {
		if dir, err = SavedDir(); err == nil {
			store.Prune(dir, maxSavedAge, maxSavedBytes)
		}
	}
	if err == nil {
		digest := sha256.Sum256(data)
		path = filepath.Join(dir, fmt.Sprintf("%x%s", digest[:6], extension))
		err = store.Write(path, data)
	}
	if err != nil {
		return "", fault.New(fault.Usage, "the call ran, but its content could not be saved: %v", err).
			Suggest("name a writable folder with --output-dir DIR")
	}
	return path, nil
}
