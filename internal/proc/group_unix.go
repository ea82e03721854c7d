//go:build unix

// Package proc holds what differs between systems about processes.
package proc

import (
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// guardScript ends its process group once its stdin closes, which happens
// however the process that started it dies.
const guardScript = `trap '' TERM INT HUP; read -r _; kill -TERM 0; sleep 1; kill -KILL 0`

// Group is a started command with all its descendants.
type Group struct {
	id         int
	guardStdin *os.File
	guard      *exec.Cmd
	killed     sync.Once
}

// Start runs cmd in a process group of its own, which ends when this process
// does, even by SIGKILL.
func Start(cmd *exec.Cmd) (*Group, error) {
	guardEnd, guardStdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer guardEnd.Close()
	group := &Group{guardStdin: guardStdin, guard: exec.Command("/bin/sh", "-c", guardScript)}
	group.guard.Stdin = guardEnd
	group.guard.Dir = "/"
	group.guard.Env = []string{"PATH=/usr/bin:/bin"}
	group.guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if group.guard.Start() == nil { // On a system without a shell, the group has no guard.
		group.id = group.guard.Process.Pid
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group.id}
	if err := cmd.Start(); err != nil {
		group.Kill()
		return nil, err
	}
	if group.id == 0 {
		group.id = cmd.Process.Pid
	}
	return group, nil
}

// Terminate asks every process in the group to end.
func (g *Group) Terminate() { _ = syscall.Kill(-g.id, syscall.SIGTERM) }

// Kill ends every process in the group. It is the last use of g.
func (g *Group) Kill() {
	g.killed.Do(func() {
		if g.id != 0 {
			_ = syscall.Kill(-g.id, syscall.SIGKILL)
		}
		_ = g.guard.Wait()
		_ = g.guardStdin.Close()
	})
}
