package store

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestPrune(t *testing.T) {
	type file struct {
		age   time.Duration
		size  int
		stays bool
	}
	files := map[string]file{
		"recent": {time.Minute, 1 << 20, true}, "fits": {time.Hour, 1, true},
		"large": {2 * time.Hour, 2 << 20, false}, "old": {48 * time.Hour, 1, false},
		draftPrefix + "busy": {time.Minute, 1, true}, draftPrefix + "left": {90 * time.Minute, 1, false},
	}
	for i := range maxPerPrefix + 2 {
		files[fmt.Sprint("edited-", i)] = file{time.Duration(i) * time.Second, 1, i < maxPerPrefix}
	}
	dir := t.TempDir()
	for name, f := range files {
		path, when := filepath.Join(dir, name), time.Now().Add(-f.age)
		if os.WriteFile(path, make([]byte, f.size), 0o600) != nil || os.Chtimes(path, when, when) != nil {
			t.Fatal("cannot write", path)
		}
	}
	Prune(dir, 24*time.Hour, 2<<20)
	for name, f := range files {
		if _, err := os.Stat(filepath.Join(dir, name)); (err == nil) != f.stays {
			t.Errorf("%s: stays should be %v", name, f.stays)
		}
	}
}

func TestPruneLooksOnceAMinute(t *testing.T) {
	dir := t.TempDir()
	Prune(dir, 0, 0)
	path := filepath.Join(dir, "surplus")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if Prune(dir, -time.Hour, 0); !IsFile(path) {
		t.Fatal("the folder was pruned again at once")
	}
	lastPruned.Store(dir, time.Now().Add(-pruneInterval))
	if Prune(dir, -time.Hour, 0); IsFile(path) {
		t.Fatal("the folder was not pruned after a minute")
	}
}
