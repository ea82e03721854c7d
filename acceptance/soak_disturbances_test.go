//go:build linux && soak

package acceptance

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"syscall"
	"time"
)

const (
	// commandsPerDisturbance paces by commands and not by time, so that a slow machine gets the same mix.
	commandsPerDisturbance = 16
	// commandsOnFullDisk is how many start before the disk has room again.
	commandsOnFullDisk = 24
	// longPause outlasts the time for which the product waits for a lock or for a relay's status.
	longPause = 3500 * time.Millisecond
)

// These match command lines, whose arguments each end in a zero byte.
var (
	anyProcess     = regexp.MustCompile(`.`)
	anyRelay       = regexp.MustCompile(`\x00--relay\x00`)
	killableRelay  = regexp.MustCompile(`\x00--relay\x00(old|new|edited|once|db|shareddb)\x00`)
	pausableRelay  = regexp.MustCompile(`\x00--relay\x00(old|new|edited|once|db|shareddb|idle|calm)\x00`)
	killableServer = regexp.MustCompile(`\x00-name\x00(old|new|edited|once|db|shareddb)\x00-fault\x00traced`)
	pausableServer = regexp.MustCompile(`\x00-name\x00(old|new|edited|once|db|shareddb|idle|calm|web\w*)\x00-fault`)
	pausableCaller = regexp.MustCompile(`/trace\x00|\x00stop\x00`)
)

// disturbAt starts the next disturbance, if one is due at the command of that number.
func (s *soak) disturbAt(command int64) {
	if command%commandsPerDisturbance != 0 {
		return
	}
	random := rand.New(rand.NewPCG(2, uint64(command)))
	disturbances := []func(){
		func() { s.pause(random, pausableServer, "servers paused") },
		func() { s.kill(random, killableServer, "servers killed") },
		func() { s.pause(random, pausableCaller, "callers paused") },
		s.fillDisk,
		func() { s.kill(random, killableRelay, "relays killed") },
		func() { s.pause(random, pausableRelay, "relays paused") },
		s.stallServer,
		func() {
			s.editConfig()
			s.count("edits")
		},
		func() { s.kill(random, killableServer, "servers killed") },
		func() { s.pause(random, pausableCaller, "callers paused") },
		func() { s.kill(random, killableRelay, "relays killed") },
	}
	s.disturbing.Go(disturbances[int(command/commandsPerDisturbance)%len(disturbances)])
	s.disturbing.Go(s.countDescriptors)
}

func (s *soak) kill(random *rand.Rand, commandLine *regexp.Regexp, event string) {
	if target := s.signalOne(random, commandLine, syscall.SIGKILL); target != nil {
		s.count(event)
		_ = target.Release()
	}
}

func (s *soak) pause(random *rand.Rand, commandLine *regexp.Regexp, event string) {
	target := s.signalOne(random, commandLine, syscall.SIGSTOP)
	if target == nil {
		return
	}
	duration := time.Duration(50+random.IntN(500)) * time.Millisecond
	if random.IntN(8) == 0 {
		duration = longPause
	}
	time.Sleep(duration)
	if processState(target.Pid) == "T" {
		s.count(event)
	}
	_ = target.Signal(syscall.SIGCONT)
	_ = target.Release()
}

func (s *soak) fillDisk() {
	if !s.filling.TryLock() {
		return
	}
	defer s.filling.Unlock()
	defer s.disk.free()
	if err := s.disk.fill(); err != nil {
		s.Error(err)
		return
	}
	s.count("times that the disk was full")
	until := s.started.Load() + commandsOnFullDisk
	waitUntil(hangTime, func() bool { return s.started.Load() >= until || s.isOver.Load() })
}

// stallServer makes a server stop reading in the middle of one call, and lets a second call time out behind that.
// The first must then be answered, and the second must never run.
func (s *soak) stallServer() {
	if !s.stalling.TryLock() {
		return
	}
	defer s.stalling.Unlock()
	stallFile := s.journal.StallFile()
	if err := os.WriteFile(stallFile, nil, 0o600); err != nil {
		s.Error(err)
		return
	}
	waiting := make(chan *soakCall, 1)
	go func() {
		token := s.newToken()
		waiting <- s.call(soakCommand{args: []string{"stalling/trace", "-"}, stdin: longInput(token)}, nil, token)[0]
	}()
	hasStalled := func() bool {
		mark, _ := os.ReadFile(stallFile)
		return len(mark) > 0
	}
	if waitUntil(hangTime, func() bool { return hasStalled() || len(waiting) > 0 }) && hasStalled() {
		token := s.newToken()
		command := soakCommand{args: []string{"--timeout", "1", "stalling/trace", "token=" + token}}
		abandoned := s.call(command, nil, token)[0]
		abandoned.mustNotRun = true
		if abandoned.says("may have run") {
			s.count("calls abandoned behind a server that did not read")
		}
		s.run(soakCommand{args: []string{"logs", "stalling"}}) // By its answer, the relay has seen the caller go.
	}
	_ = os.Remove(stallFile)
	if first := <-waiting; first.status != 0 {
		s.violate(ruleOwnAnswer, "a call that waited for its server to read: %v", first)
	}
}

func (s *soak) countDescriptors() {
	for _, relay := range s.processes(anyRelay) {
		open, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", relay))
		s.mu.Lock()
		s.descriptors = max(s.descriptors, len(open))
		s.mu.Unlock()
	}
}
