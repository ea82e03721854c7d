//go:build linux && soak

package acceptance

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"syscall"
)

// matches reports whether this soak started a process, directly or not, and whether it has such a command line.
func (s *soak) matches(pid int, commandLine *regexp.Regexp) bool {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	if !commandLine.Match(line) {
		return false
	}
	environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	return bytes.Contains(environment, []byte("JOURNAL="+s.journal+"\x00"))
}

// processes returns those of this soak whose command line matches.
func (s *soak) processes(commandLine *regexp.Regexp) (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && s.matches(pid, commandLine) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// signal returns the process that got the signal, or nil if it is not, or no longer, one of this soak that matches.
func (s *soak) signal(pid int, commandLine *regexp.Regexp, signal syscall.Signal) *os.Process {
	// The handle pins the process, so its id cannot be reused between the check and the signal.
	target, _ := os.FindProcess(pid)
	if s.matches(pid, commandLine) && target.Signal(signal) == nil {
		return target
	}
	_ = target.Release()
	return nil
}

// signalOne signals any one process of this soak that matches, and returns it or nil.
func (s *soak) signalOne(random *rand.Rand, commandLine *regexp.Regexp, signal syscall.Signal) *os.Process {
	pids := s.processes(commandLine)
	for _, i := range random.Perm(len(pids)) {
		if target := s.signal(pids[i], commandLine, signal); target != nil {
			return target
		}
	}
	return nil
}

// killAll ends what a soak that failed has left.
func (s *soak) killAll() {
	for _, pid := range s.processes(anyProcess) {
		s.signal(pid, anyProcess, syscall.SIGKILL)
	}
}

var stateLine = regexp.MustCompile(`(?m)^State:\s+(\w)`)

// processState returns the kernel's letter, such as T for stopped and Z for ended, or "" if the process is gone.
func processState(pid int) string {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if match := stateLine.FindSubmatch(status); match != nil {
		return string(match[1])
	}
	return ""
}

func isRunning(pid int) bool {
	state := processState(pid)
	return state != "" && state != "Z"
}
