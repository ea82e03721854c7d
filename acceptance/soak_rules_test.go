//go:build linux && soak

package acceptance

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
)

// The rules of the soak.
const (
	ruleEnds       = "no command hangs, crashes or blames its caller"
	ruleTerminates = "SIGTERM ends a command whose output nobody reads"
	ruleOwnAnswer  = "a caller gets its own answer"
	ruleOnce       = "no call runs twice"
	ruleUnsent     = "a call that failed did not run, unless its error says that it may have"
	ruleAbandoned  = "a call whose caller left before it was written never runs"
	ruleLossTold   = "a session's only caller never reaches fresh state without SESSION_LOST"
	ruleLossShared = "a shared session never reaches fresh state without SESSION_LOST to one of its callers"
	ruleLossIsReal = "SESSION_LOST is said only of state that is gone"
	rulePileUp     = "nothing piles up"
	ruleCoverage   = "the soak meets all that it is meant to"
)

// maxExamples is how many violations of each rule are shown. All are counted.
const maxExamples = 3

func (s *soak) violate(rule, format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.violations[rule]++
	if s.violations[rule] <= maxExamples || rule == ruleCoverage {
		s.Errorf("%s: %s", rule, fmt.Sprintf(format, args...))
	}
}

func (s *soak) count(event string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.events[event]++
}

func (s *soak) report() {
	for _, event := range slices.Sorted(maps.Keys(s.events)) {
		s.Logf("%6d %s", s.events[event], event)
	}
	for _, rule := range slices.Sorted(maps.Keys(s.violations)) {
		s.Logf("%6d violations of: %s", s.violations[rule], rule)
	}
}

var (
	journalRun   = regexp.MustCompile(`(?m)^\w+ ran (\S+) (\w+)$`)
	journalFault = regexp.MustCompile(`(?m)^\w+ (sent \d+ after a call|forgot a session)$`)
)

// readJournal notes where each call ran, and counts the faults of the HTTP servers.
func (s *soak) readJournal() {
	journal, err := os.ReadFile(string(s.journal))
	if err != nil {
		s.Fatal(err)
	}
	instances := map[string][]string{}
	for _, match := range journalRun.FindAllStringSubmatch(string(journal), -1) {
		instances[match[1]] = append(instances[match[1]], match[2])
		s.count("calls that ran")
	}
	for _, call := range s.calls {
		call.ranOn = instances[call.token]
	}
	for _, match := range journalFault.FindAllStringSubmatch(string(journal), -1) {
		s.count("times that a server " + match[1])
	}
}

// checkRuns holds how often each call ran against what its command said.
func (s *soak) checkRuns() {
	for _, call := range s.calls {
		hasRun := len(call.ranOn) > 0
		if call.says("nothing was sent") || call.says("the call was not sent") {
			s.count("calls that were said to be unsent")
		}
		switch {
		case len(call.ranOn) > 1:
			s.violate(ruleOnce, "%s ran %d times: %v", call.token, len(call.ranOn), call)
		case call.answeredBy != "":
			if !slices.Contains(call.ranOn, call.answeredBy) {
				s.violate(ruleOwnAnswer, "%s ran on %v: %v", call.token, call.ranOn, call)
			}
		case hasRun && call.mustNotRun:
			s.violate(ruleAbandoned, "%s ran: %v", call.token, call)
		case hasRun && !call.mayHaveRun():
			s.violate(ruleUnsent, "%s ran: %v", call.token, call)
		}
	}
}

// mayHaveRun reports whether a command leaves it open if a call without an answer ran.
func (c *soakCall) mayHaveRun() bool {
	if c.says("nothing was sent") {
		return false
	}
	return c.status == signalledStatus || c.says("may have run")
}

func (c *soakCall) isLost() bool { return c.says("Error [SESSION_LOST]") }

// mayBeLost also holds for a command that was killed before its call, since it may have been about to say so.
func (c *soakCall) mayBeLost() bool {
	return c.isLost() || c.status == signalledStatus && len(c.ranOn) == 0
}

func (s *soak) checkSessions() {
	sessions := map[*soakSession][]*soakCall{}
	for _, call := range s.calls {
		if call.session != nil {
			sessions[call.session] = append(sessions[call.session], call)
		}
	}
	for session, calls := range sessions {
		slices.SortFunc(calls, func(a, b *soakCall) int { return cmp.Compare(a.began, b.began) })
		var previous *soakCall
		for _, call := range calls {
			s.checkLoss(call)
			if len(call.ranOn) == 0 {
				continue
			}
			if previous != nil {
				s.checkContinuity(calls, previous, call)
			}
			previous = call
		}
		if previous == nil {
			s.violate(ruleCoverage, "no call ran in %v", session)
		}
	}
}

// lossCauses are words of SESSION_LOST, one for each way in which the soak ends a session's state.
var lossCauses = []string{
	"the server exited", "its relay was killed", "it was idle", "its entry", "mcp-cli stop",
	"has forgotten the session",
}

func (s *soak) checkLoss(call *soakCall) {
	s.count("calls in sessions")
	if !call.isLost() {
		return
	}
	s.count("SESSION_LOST")
	if i := slices.IndexFunc(lossCauses, call.says); i >= 0 {
		s.count("SESSION_LOST: " + lossCauses[i])
	}
	if call.status != 3 && call.status != signalledStatus { // checkStatus has judged a signal.
		s.violate(ruleEnds, "%v", call)
	}
	if call.session.isCalm() {
		s.violate(ruleLossIsReal, "nothing ended %v: %v", call.session, call)
	}
}

// checkContinuity checks two calls of a session that ran one after the other. If their instances differ, a loss
// must have been reported from the start of the one to the end of both. With one caller, that is between the two.
func (s *soak) checkContinuity(calls []*soakCall, first, second *soakCall) {
	session := first.session
	overlaps := func(r *soakResult) bool { return r.ended > first.began && r.began < max(first.ended, second.ended) }
	var between []*soakCall
	for _, call := range calls {
		if overlaps(call.soakResult) {
			between = append(between, call)
		}
	}
	isTold := slices.ContainsFunc(between, (*soakCall).isLost)
	if first.ranOn[0] == second.ranOn[0] {
		s.count("calls in sessions that found their state")
		if isTold && session.callers == 1 {
			s.violate(ruleLossIsReal, "%v kept its state across SESSION_LOST: %v", session, between)
		}
		return
	}
	switch {
	case session.isCalm():
		s.violate(ruleLossTold, "nothing ended %v:\n%v\n%v", session, first, second)
	case isTold:
		s.count("fresh states after SESSION_LOST")
	case slices.ContainsFunc(session.stops, overlaps):
		s.count("fresh states after the caller's own stop")
	case slices.ContainsFunc(between, (*soakCall).mayBeLost):
		s.count("fresh states after a caller that was killed")
	case session.callers == 1:
		s.violate(ruleLossTold, "%v:\n%v\n%v", session, first, second)
	default:
		s.violate(ruleLossShared, "%v:\n%v\n%v", session, first, second)
	}
}

// checkCoverage fails a soak that passed only because a disturbance never happened, or because little ran.
func (s *soak) checkCoverage() {
	required := []string{
		"servers killed", "relays killed", "callers killed", "servers paused", "relays paused", "callers paused",
		"edits", "times that the disk was full", "calls refused for a full disk",
		"callers whose output went unread", "callers terminated while their output went unread",
		"calls abandoned behind a server that did not read", "calls that were said to be unsent",
		"times that a server forgot a session",
		"fresh states after SESSION_LOST", "fresh states after the caller's own stop",
	}
	for _, status := range statusesAfterCall {
		required = append(required, fmt.Sprintf("times that a server sent %d after a call", status))
	}
	for _, cause := range lossCauses {
		required = append(required, "SESSION_LOST: "+cause)
	}
	for _, event := range required {
		if s.events[event] == 0 {
			s.violate(ruleCoverage, "there were no %s", event)
		}
	}
	if ran := s.events["calls that ran"]; ran < *soakCommands/2 {
		s.violate(ruleCoverage, "only %d calls ran", ran)
	}
	if found := s.events["calls in sessions that found their state"]; found < s.events["calls in sessions"]/2 {
		s.violate(ruleCoverage, "only %d of %d calls found their state", found, s.events["calls in sessions"])
	}
}
