//go:build unix && !linux

package proc

import (
	"fmt"
	"os"
)

// Confinement describes what this process may do, and passes on to its children: its user, groups and umask.
// It is for comparing.
func Confinement() string {
	groups, _ := os.Getgroups()
	return fmt.Sprint(os.Getuid(), os.Geteuid(), os.Getgid(), os.Getegid(), groups, umask())
}
