package session

import (
	"strings"
	"time"

	"mcp-cli/internal/text"
)

const (
	// slowStartPoll is how often the stderr of a server is read while it starts. The first poll is skipped,
	// and a line must be there at two, so the banner of a server that is about to answer is not shown.
	slowStartPoll = time.Second
	// maxShownAddresses bounds the lines that are shown of one start, and maxAddressLineLength each of them.
	maxShownAddresses    = 10
	maxAddressLineLength = 4000
)

// showAddressesWhileStarting warns of each web address that a server prints on stderr while it keeps us waiting,
// since it may be waiting for its user to sign in there.
func (s *Session) showAddressesWhileStarting(conn *connection) (stop func()) {
	logged, hasLog := conn.transport.(loggingConn)
	if !hasLog || s.options.Warn == nil {
		return func() {}
	}
	stopped := make(chan struct{})
	timer := time.AfterFunc(2*slowStartPoll, func() { s.showAddresses(logged, stopped) })
	return func() {
		timer.Stop()
		close(stopped)
	}
}

func (s *Session) showAddresses(logged loggingConn, stopped <-chan struct{}) {
	shown := map[string]bool{}
	var seenBefore map[string]bool
	for {
		seen := map[string]bool{}
		for line := range strings.Lines(s.Redact(logged.Log())) {
			line = strings.TrimSpace(line)
			if shown[line] || !mentions(line, "http://", "https://") {
				continue
			}
			seen[line] = true
			// Waiting for a second look also keeps back a line that is half written, with half of a secret.
			if seenBefore[line] && len(shown) < maxShownAddresses && !isClosed(stopped) {
				shown[line] = true
				s.options.Warn("it is still starting, and says: " + text.Clip(text.Inert(line), maxAddressLineLength))
			}
		}
		seenBefore = seen
		select {
		case <-time.After(slowStartPoll):
		case <-stopped:
			return
		}
	}
}
