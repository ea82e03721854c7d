package proc

import (
	"bytes"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// Confinement describes what this process may do, and passes on to its children: its user, groups and umask, its
// capabilities, seccomp filters and NoNewPrivs, its namespaces and its root folder. It is for comparing.
// It makes system calls directly, since every warm call pays for them.
func Confinement() string {
	// The ids are here too, for a sandbox without /proc.
	description := fmt.Appendln(nil, os.Getuid(), os.Geteuid(), os.Getgid(), os.Getegid())
	if root, err := os.Stat("/"); err == nil {
		description = append(description, FileID(root)...)
	}
	buffer := make([]byte, 8<<10)
	status := readInto(buffer, "/proc/self/status")
	for line := range bytes.Lines(status) {
		switch name, _, _ := bytes.Cut(line, []byte(":")); string(name) {
		case "Umask", "Groups", "CapEff", "CapBnd", "NoNewPrivs", "Seccomp", "Seccomp_filters":
			description = append(description, line...)
		}
	}
	if len(status) == 0 {
		groups, _ := os.Getgroups()
		description = fmt.Appendln(description, groups, umask())
	}

	namespaces, err := unix.Open("/proc/self/ns", unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return string(description)
	}
	defer unix.Close(namespaces)
	for _, name := range []string{"cgroup", "ipc", "mnt", "net", "pid", "time", "user", "uts"} {
		if length, err := unix.Readlinkat(namespaces, name, buffer); err == nil {
			description = append(description, buffer[:length]...)
		}
	}
	return string(description)
}

// readInto returns a file of /proc, or nothing. It reads a longer one than the buffer in the ordinary way.
func readInto(buffer []byte, path string) []byte {
	file, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(file)
	length, err := unix.Read(file, buffer)
	if err != nil || length == len(buffer) {
		data, _ := os.ReadFile(path)
		return data
	}
	return buffer[:length]
}
