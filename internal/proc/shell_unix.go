//go:build unix

package proc

import "os/exec"

// Shell returns the command with which the system's shell runs a line.
func Shell(line string) *exec.Cmd { return exec.Command("/bin/sh", "-c", line) }

// IsBatchFile is false, since only Windows hands a program's arguments to a shell.
func IsBatchFile(*exec.Cmd) bool { return false }

// QuoteForBatchFile has nothing to do here.
func QuoteForBatchFile(*exec.Cmd) error { return nil }
