//go:build linux && soak

package acceptance

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"time"
)

// soakSession is a named session, or without a name that of a stateful entry.
type soakSession struct {
	server, name string
	// callers is how many use it at once. With one, the order of its calls is known.
	callers int
	// stops are the commands by which its only caller ended it.
	stops []*soakResult
}

func (s *soakSession) String() string { return fmt.Sprintf("the session %q of %s", s.name, s.server) }

// isCalm reports whether nothing ends the session's state, so that it must never be lost.
func (s *soakSession) isCalm() bool { return strings.HasPrefix(s.server, "calm") }

func newSoakSessions() []*soakSession {
	return []*soakSession{
		{server: "old", name: "a", callers: 1},
		{server: "old", name: "b", callers: 1},
		{server: "new", name: "c", callers: 1},
		{server: "edited", name: "d", callers: 1},
		{server: "once", name: "e", callers: 1},
		{server: "idle", name: "f", callers: 1},
		{server: "web", name: "g", callers: 1},
		{server: "web400", name: "h", callers: 1},
		{server: "db", callers: 1},
		{server: "webdb", callers: 1},
		{server: "calm", callers: 1},
		{server: "calmweb", callers: 1},
		{server: "edited", name: "shared", callers: 3},
		{server: "web400", name: "shared", callers: 3},
		{server: "shareddb", callers: 2},
	}
}

// plainServers are called outside any session. A name is repeated so that it is picked more often.
var plainServers = []string{"old", "old", "new", "new", "edited", "edited", "web", "web", "web400", "webnew", "once"}

// statusesAfterCall are what HTTP servers answer in turn, though the call has run.
var statusesAfterCall = []int{400, 401, 404, 405, 500, 502, 503}

// soakCaller runs one command after another.
type soakCaller struct {
	*soak
	random *rand.Rand
	// session is nil for a caller that uses none.
	session *soakSession
	// statuses counts those that it has asked for.
	statuses int
}

// runCallers gives each session its callers and the rest none, and shares the commands out evenly.
func (s *soak) runCallers() {
	var sessions []*soakSession
	for _, session := range newSoakSessions() {
		for range session.callers {
			sessions = append(sessions, session)
		}
	}
	callers := make([]*soakCaller, soakCallers)
	for i := range callers {
		callers[i] = &soakCaller{soak: s, random: rand.New(rand.NewPCG(1, uint64(i))), statuses: i}
		if i < len(sessions) {
			callers[i].session = sessions[i]
		}
		if i < len(sessions) && sessions[i].isCalm() { // It must be open before the disk first fills.
			token := s.newToken()
			callers[i].send(soakCommand{args: []string{sessions[i].server + "/trace", "token=" + token}}, token)
		}
	}
	var running sync.WaitGroup
	for i, caller := range callers {
		running.Go(func() {
			for n := i; n < *soakCommands; n += soakCallers {
				s.disturbAt(s.started.Add(1))
				caller.runNext()
			}
		})
	}
	running.Wait()
}

func (c *soakCaller) runNext() {
	if c.session != nil {
		c.runInSession()
		return
	}
	server := plainServers[c.random.IntN(len(plainServers))]
	choice := c.random.IntN(100)
	switch {
	case choice < 55:
		c.callOnce(server)
	case choice < 65:
		c.callEach(server)
	case choice < 97:
		c.run(soakCommand{args: c.otherCommand(server)})
	default: // This is a loss to the server's named sessions.
		c.run(soakCommand{args: []string{"stop", server}})
	}
}

func (c *soakCaller) runInSession() {
	session := c.session
	if session.server == "idle" && c.random.IntN(6) == 0 {
		time.Sleep(time.Second)
	}
	mayStop := session.callers == 1 && !session.isCalm()
	choice := c.random.IntN(100)
	switch {
	case choice < 3 && mayStop:
		session.stops = append(session.stops, c.run(c.inSession(soakCommand{args: []string{"stop", session.server}})))
		c.count("sessions stopped by their caller")
	case choice < 10: // These are no calls, so they must not use up the report of a loss.
		looks := [][]string{{session.server}, {session.server, "--refresh"}, {"info", session.server + "/trace"}}
		c.run(c.inSession(soakCommand{args: looks[c.random.IntN(len(looks))]}))
	default:
		c.callOnce(session.server)
	}
}

// inSession names the caller's session, and varies what must not count: the folder and a variable.
func (c *soakCaller) inSession(command soakCommand) soakCommand {
	command.folder = soakFolders[c.random.IntN(len(soakFolders))]
	command.env = []string{fmt.Sprint("EXTRA=", c.random.IntN(2))}
	mayUseFlag := *soakBinary == "" // An earlier release refuses the flag, and ignores the variable.
	switch {
	case c.session.name == "":
	case c.random.IntN(2) == 0 && mayUseFlag:
		command.args = append([]string{"--session", c.session.name}, command.args...)
	default:
		command.env = append(command.env, "MCP_SESSION="+c.session.name)
	}
	return command
}

func (c *soakCaller) send(command soakCommand, tokens ...string) {
	if c.session != nil {
		command = c.inSession(command)
	}
	c.call(command, c.session, tokens...)
}

// callOnce makes one call, in one of the ways in which a call can go wrong or in none.
func (c *soakCaller) callOnce(server string) {
	token := c.newToken()
	command := soakCommand{args: []string{server + "/trace", "token=" + token}}
	choice := c.random.IntN(100)
	switch {
	case choice < 5:
		command.killAfter = time.Duration(1+c.random.IntN(100)) * time.Millisecond
	case choice < 10:
		command.args = append(command.args, fmt.Sprint("lines=", longOutputLines))
		command.stallFor = time.Duration(50+c.random.IntN(500)) * time.Millisecond
		command.terminates = choice < 7
	case choice < 15:
		command.args = []string{"--timeout", "1", server + "/trace", "-"}
		command.stdin = longInput(token)
	case choice < 25:
		command.args = []string{server + "/trace", "-"}
		command.stdin = fmt.Sprintf(`{"token":%q}`, token)
	case strings.Contains(server, "web"):
		command.args = append(command.args, c.httpFaults()...)
	}
	c.send(command, token)
}

// httpFaults returns the arguments that make an HTTP server answer with a status, forget its session, both or neither.
func (c *soakCaller) httpFaults() (args []string) {
	if c.random.IntN(4) == 0 {
		c.statuses++
		args = append(args, fmt.Sprint("status=", statusesAfterCall[c.statuses%len(statusesAfterCall)]))
	}
	isCalm := c.session != nil && c.session.isCalm()
	if c.random.IntN(12) == 0 && !isCalm {
		args = append(args, "forget=true")
	}
	return args
}

func (c *soakCaller) callEach(server string) {
	command := soakCommand{args: []string{server + "/trace", "--each", "--parallel", "2"}}
	tokens := []string{c.newToken(), c.newToken(), c.newToken()}
	for _, token := range tokens {
		command.stdin += fmt.Sprintf("{\"token\":%q}\n", token)
	}
	c.send(command, tokens...)
}

// otherCommand returns a command that does not call "trace".
func (c *soakCaller) otherCommand(server string) []string {
	others := [][]string{
		nil, {server}, {"grep", "echo"}, {"search", "wait", "a", "while"}, {"info", server + "/echo"},
		{"ps"}, {"logs", server}, {"ping", server}, {server, "--refresh"}, {"call", server + "/image"},
		{server + "/big", "bytes=300000", "--max-output", "100"},
	}
	return others[c.random.IntN(len(others))]
}
