//go:build linux && soak

package acceptance

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

var soakMounts = flag.Bool("mount", true, "fill a tmpfs for the soak's full disk; false makes a folder unwritable")

const stateDiskBytes = 4 << 20

// stateDisk is a state folder that can run out of room. It is a small tmpfs, or else it is made unwritable.
type stateDisk struct {
	dir       string
	isMounted bool
}

func newStateDisk(t *testing.T, dir string) *stateDisk {
	err := errors.New("-mount=false")
	if *soakMounts {
		err = unix.Mount("tmpfs", dir, "tmpfs", 0, fmt.Sprintf("size=%d,mode=0700", stateDiskBytes))
	}
	if err != nil {
		t.Logf("no tmpfs is mounted (%v), so an unwritable state folder stands in for a full disk", err)
		return &stateDisk{dir: dir}
	}
	t.Cleanup(func() { _ = unix.Unmount(dir, unix.MNT_DETACH) })
	return &stateDisk{dir: dir, isMounted: true}
}

func (d *stateDisk) fillerPath() string { return filepath.Join(d.dir, "filler") }

// fill makes writes fail until free is called.
func (d *stateDisk) fill() error {
	if !d.isMounted {
		d.setFolderModes(0o500)
		return nil
	}
	if err := os.WriteFile(d.fillerPath(), make([]byte, stateDiskBytes+1), 0o600); !errors.Is(err, unix.ENOSPC) {
		return errors.Join(errors.New("the disk did not fill"), err)
	}
	return nil
}

func (d *stateDisk) free() {
	if d.isMounted {
		_ = os.Remove(d.fillerPath())
	} else {
		d.setFolderModes(0o700)
	}
}

func (d *stateDisk) setFolderModes(mode fs.FileMode) {
	_ = filepath.WalkDir(d.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, mode)
		}
		return nil
	})
}

// start starts a command for which fill has its effect. Root must first give up its right to write anywhere.
func (d *stateDisk) start(cmd *exec.Cmd) error {
	if d.isMounted || os.Geteuid() != 0 {
		return cmd.Start()
	}
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // The right is the thread's, and a locked thread ends with its goroutine.
		err := unix.Prctl(unix.PR_CAPBSET_DROP, unix.CAP_DAC_OVERRIDE, 0, 0, 0)
		if err == nil {
			err = cmd.Start()
		}
		started <- err
	}()
	return <-started
}
