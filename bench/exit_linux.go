package main

import (
	"errors"
	"os/exec"
	"runtime"
	"syscall"
)

// runWatchingExit runs cmd, and calls atExit while its memory is still there.
// The peak in rusage would not do: it covers the parent and the children too.
func runWatchingExit(cmd *exec.Cmd, atExit func()) error {
	runtime.LockOSThread() // Only the thread that started the process may trace it.
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Ptrace: true}
	check(cmd.Start())
	pid := cmd.Process.Pid
	var status syscall.WaitStatus
	must(syscall.Wait4(pid, &status, 0, nil))
	check(syscall.PtraceSetOptions(pid, syscall.PTRACE_O_TRACEEXIT))
	for signal := 0; status.TrapCause() != syscall.PTRACE_EVENT_EXIT; signal = int(status.StopSignal()) {
		_ = syscall.PtraceCont(pid, signal) // It fails if another thread is ending the process.
		must(syscall.Wait4(pid, &status, 0, nil))
		if !status.Stopped() {
			return errors.New("it ended without stopping at its exit")
		}
	}
	atExit()
	check(syscall.PtraceDetach(pid))
	return cmd.Wait()
}
