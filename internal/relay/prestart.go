package relay

import (
	"context"
	"os"
	"slices"
	"time"
)

// maxUnusedTime is how long a prestarted server waits for its first call. With the time that it is given to end,
// that stays under a minute.
const maxUnusedTime = 45 * time.Second

// Prestart starts a relay and its server ahead of any call, and does not wait for them. It starts none beside
// another instance for the same callers, since only a call may replace that, or warn of the difference.
func (t *Transport) Prestart(ctx context.Context) error {
	dir, err := socketDir()
	if err != nil {
		return err
	}
	socket := t.Identity.socket(dir)
	if _, err := os.Lstat(socket); err == nil {
		return nil
	}
	isForSameCallers := func(other Status) bool {
		return other.IsForAgent == t.Identity.IsForAgent && other.Session == t.Identity.Session
	}
	if slices.ContainsFunc(queryStatuses(ctx, dir, t.Identity.entryDigest(), ""), isForSameCallers) {
		return nil
	}

	unlock, err := lock(ctx, dir)
	if err != nil {
		return err
	}
	defer unlock()
	launch := t.launchConfig(socket)
	launch.WaitsForCall = maxUnusedTime
	if t.Idle > 0 {
		launch.WaitsForCall = min(t.Idle, maxUnusedTime)
	}
	return spawn(launch) // If another caller has made the socket meanwhile, this fails and leaves it alone.
}
