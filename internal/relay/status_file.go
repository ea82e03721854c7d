package relay

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-cli/internal/proc"
	"mcp-cli/internal/rawjson"
)

const statusSuffix = ".status"

// statusFile holds a relay's Status beside its socket, so that ps and stop find a relay that hangs or has lost its
// socket. The relay keeps it locked, which proves that it lives, and names its process. A relay works without one.
type statusFile struct {
	file *os.File
	path string
}

func createStatusFile(socket string, status Status) statusFile {
	path := filepath.Join(filepath.Dir(socket), status.Instance+statusSuffix)
	file, _ := proc.CreateLocked(path)
	created := statusFile{file, path}
	created.write(status)
	return created
}

// write replaces the content in place, since the lock is on this very file. A reader takes its first JSON value.
func (f statusFile) write(status Status) {
	if f.file != nil {
		_, _ = f.file.WriteAt(rawjson.Marshal(status), 0)
	}
}

func (f statusFile) remove() {
	if f.file != nil {
		_ = f.file.Close()
		_ = os.Remove(f.path)
	}
}

func statusFiles(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), statusSuffix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// unresponsive returns the live relays behind status files, except those that have answered. It removes the files
// of dead ones. A relay must not call it, since closing its own file would release the lock.
func unresponsive(paths []string, answered []Status) (silent []Status) {
	for _, path := range paths {
		if _, isLocked := proc.LockHolder(path, 0); !isLocked {
			_ = os.Remove(path)
			continue
		}
		data, _ := os.ReadFile(path)
		status := Status{statusFile: path}
		if json.NewDecoder(bytes.NewReader(data)).Decode(&status) != nil {
			continue
		}
		if !slices.ContainsFunc(answered, func(other Status) bool { return other.Instance == status.Instance }) {
			silent = append(silent, status)
		}
	}
	return silent
}

// kill ends a relay that does not answer. Its server's process group then ends by itself.
func (s Status) kill() {
	// The lock gives the id that the process has for us, which in a sandbox is not the one that it knows.
	pid, isLocked := proc.LockHolder(s.statusFile, s.RelayPID)
	if !isLocked || pid <= 0 {
		return
	}
	if process, err := os.FindProcess(pid); err == nil {
		_ = process.Kill()
	}
	_ = os.Remove(s.statusFile)
	deadline := time.Now().Add(controlTimeout)
	for pid == s.RelayPID && proc.IsRunning(s.PID) && time.Now().Before(deadline) {
		time.Sleep(10 * time.Millisecond)
	}
}
