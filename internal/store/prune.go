package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// maxPerPrefix bounds the files that edits of one server's entry leave behind.
const maxPerPrefix = 48

// pruneInterval keeps the cost of saving many files in step with their number.
const pruneInterval = time.Minute

// lastPruned holds the time at which this process last pruned each folder.
var lastPruned sync.Map

// Prune removes the files in dir that are older than maxAge, and then the
// oldest until the rest fit in maxBytes. That spares files of the last ten
// minutes, since someone may be about to read them. Of the files named
// PREFIX-…, only the newest few with each prefix stay. It does nothing if this
// process has pruned dir within the last minute, so it may be called for each file.
func Prune(dir string, maxAge time.Duration, maxBytes int64) {
	if last, found := lastPruned.Load(dir); found && time.Since(last.(time.Time)) < pruneInterval {
		return
	}
	lastPruned.Store(dir, time.Now())
	entries, _ := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	perPrefix := map[string]int{}
	for _, file := range files {
		total += max(file.Size(), 4<<10) // A small file takes a block all the same.
		age := time.Since(file.ModTime())
		isOverflow := total > maxBytes && age > 10*time.Minute
		isSurplus := age > maxAge || isOverflow
		if strings.HasPrefix(file.Name(), draftPrefix) {
			isSurplus = age > time.Hour // Its writer was killed.
		} else {
			prefix, _, hasPrefix := strings.Cut(file.Name(), "-")
			perPrefix[prefix]++
			isSurplus = isSurplus || hasPrefix && perPrefix[prefix] > maxPerPrefix
		}
		if isSurplus {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}
