//go:build unix

package proc

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// Detach starts cmd so that it outlives us and our terminal. It gets none of
// the descriptors that we inherited, which would keep our caller's pipes open.
func Detach(cmd *exec.Cmd) error {
	descriptors, _ := os.ReadDir("/dev/fd")
	for _, entry := range descriptors {
		if fd, _ := strconv.Atoi(entry.Name()); fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return nil
}

// FileID returns a text that differs between a file and another that has taken its path.
func FileID(info fs.FileInfo) string {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return fmt.Sprint(stat.Dev, stat.Ino)
	}
	return ""
}

// umask can be read only by setting it. A file that is created in that moment is private.
func umask() int {
	mask := syscall.Umask(0o077)
	syscall.Umask(mask)
	return mask
}
