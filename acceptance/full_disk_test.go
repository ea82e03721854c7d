//go:build slow && linux

package acceptance

import (
	"syscall"
	"testing"
)

// TestLargeFullDisk runs the script that fills a real file system, whose folder is in $SMALL.
func TestLargeFullDisk(t *testing.T) {
	dir := t.TempDir()
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=64k"); err != nil {
		t.Skip("cannot mount a small tmpfs:", err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	runInMode(t, "testdata/full_disk", modes["warm"], "BROWSER=browser", "SMALL="+dir)
}
