package hub

import "time"

const (
	firstChangePause = 100 * time.Millisecond
	// changeQuietTime is how long a list must stay unchanged after a pause for the pauses to start over.
	changeQuietTime = time.Second
)

// ChangeBackoff slows the reaction to a list that is said to change again and again, as some servers say after
// every listing. The zero value is ready for use by one goroutine at a time.
type ChangeBackoff struct {
	pause    time.Duration
	pauseEnd time.Time
}

// Next returns the pause that a change starts now. It doubles, up to a limit, while changes keep coming.
func (b *ChangeBackoff) Next(limit time.Duration) time.Duration {
	if time.Since(b.pauseEnd) > changeQuietTime {
		b.pause = firstChangePause
	} else {
		b.pause = min(2*b.pause, limit)
	}
	b.pauseEnd = time.Now().Add(b.pause)
	return b.pause
}
