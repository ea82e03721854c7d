package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const megabyte = 1e6

// memory measures an idle relay, and calls with large results.
func memory(b *bench) {
	echo := b.everythingEcho()
	for range manyRounds {
		echo.run()
	}
	afterCalls := fmt.Sprint("after ", manyRounds, " calls")
	b.amount("An idle relay, resident", "%.1f MB", b.idleRelay(), afterCalls, atMost(15))

	config := b.testConfig()
	for _, result := range []struct {
		name  string
		bytes int
	}{{"100-byte", 100}, {"20 MB", 20 * megabyte}, {"200 MB", 200 * megabyte}} {
		call := b.cli("-c", config, "test/big", fmt.Sprintf(`{"bytes":%d}`, result.bytes))
		var warm, relay, direct []float64
		for range 3 {
			b.stopServers()
			b.cli("-c", config, "test/echo", echoArguments).run()
			warm = append(warm, call.peak(result.bytes))
			relay = append(relay, memoryOf(b.relayPID(), "VmHWM"))
			direct = append(direct, call.direct().peak(result.bytes))
		}
		relayNote := fmt.Sprintf("relay: %.1f MB more", median(relay))
		b.amount("Peak memory, "+result.name+" result, warm", "%.1f MB", median(warm), relayNote, noTarget)
		b.amount("Peak memory, "+result.name+" result, direct", "%.1f MB", median(direct), "", noTarget)
	}
	b.amount("An idle relay, resident", "%.1f MB", b.idleRelay(), "after 200 MB", atMost(15))

	defer b.offerToAgent()()
	const size = 200 * megabyte
	big := []string{"test/big", fmt.Sprint("bytes=", size)}
	b.peakWithRelay("to stdout", size, b.cli(big...))
	b.peakWithRelay("to the store", size, b.cli(append([]string{"--agent"}, big...)...).expecting("lines in all"))
}

// peakWithRelay reports the sum of two peaks, which is no less than what both processes hold at any one time.
func (b *bench) peakWithRelay(destination string, size float64, call command) {
	b.stopServers()
	caller := call.peakMemory()
	relay := memoryOf(b.relayPID(), "VmHWM")
	b.amount("Peak memory of command and relay ÷ a 200 MB result, "+destination, "%.2f", (caller+relay)*megabyte/size,
		fmt.Sprintf("%.0f MB + %.0f MB", caller, relay), atMost(3))
}

func (b *bench) relayPID() int {
	return int(gjson.Get(b.cli("ps", "--json").run(), "0.relayPid").Int())
}

// idleRelay returns the relay's resident megabytes after two idle seconds.
func (b *bench) idleRelay() float64 {
	pid := b.relayPID()
	time.Sleep(2 * time.Second)
	return memoryOf(pid, "VmRSS")
}

// peak returns a command's peak resident megabytes. The command must print that many bytes.
func (c command) peak(bytes int) (peak float64) {
	printed := c.runWith(func(cmd *exec.Cmd) error {
		return runWatchingExit(cmd, func() { peak = memoryOf(cmd.Process.Pid, "VmHWM") })
	})
	if len(printed) != bytes {
		failf("%v printed %d bytes", c.argv, len(printed))
	}
	return peak
}

// memoryOf returns a field of a process's status in megabytes.
func memoryOf(pid int, field string) float64 {
	_, rest, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)))), field+":")
	var kibibytes float64
	must(fmt.Sscan(rest, &kibibytes))
	return kibibytes * 1024 / megabyte
}
