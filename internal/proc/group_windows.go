// Package proc holds what differs between systems about processes.
package proc

import (
	"os/exec"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Group is a started command with all its descendants.
type Group struct {
	job    windows.Handle
	killed sync.Once
}

// Start runs cmd in a job object, which ends when this process does.
func Start(cmd *exec.Cmd) (*Group, error) {
	if err := QuoteForBatchFile(cmd); err != nil {
		return nil, err
	}
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	group := &Group{job: job}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		group.Kill()
		return nil, err
	}
	// This fails only for a process that has already ended.
	_ = cmd.Process.WithHandle(func(handle uintptr) {
		_ = windows.AssignProcessToJobObject(job, windows.Handle(handle))
	})
	return group, nil
}

// Terminate ends the group: Windows has no gentler request.
func (g *Group) Terminate() { g.Kill() }

// Kill ends every process in the group.
func (g *Group) Kill() { g.killed.Do(func() { _ = windows.CloseHandle(g.job) }) }
