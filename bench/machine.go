package main

import (
	"fmt"
	"os"
	"runtime"
	"strings"
)

// machine says what the figures are measured on, and how busy it is.
func (b *bench) machine() string {
	processors, _ := os.ReadFile("/proc/cpuinfo")
	_, model, _ := strings.Cut(string(processors), "model name\t: ")
	model, _, _ = strings.Cut(model, "\n")
	processor := strings.TrimSpace(model + " " + runtime.GOARCH)
	node := strings.TrimSpace(b.command("node", "--version").run())
	about := fmt.Sprintf("Measured on %d cores (%s), %s, with %s and Node %s.",
		runtime.NumCPU(), processor, runtime.GOOS, runtime.Version(), node)
	if averages, err := os.ReadFile("/proc/loadavg"); err == nil {
		about += fmt.Sprintf(" The load average at the start was %s.", strings.Fields(string(averages))[0])
	}
	return about
}
