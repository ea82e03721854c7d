package relay

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
)

const (
	// maxInstances bounds the instances of one entry that differ only in their callers' folders and variables.
	maxInstances = 8
	// maxIdleRelays bounds a user's idle relays in all.
	maxIdleRelays = 24
)

// evictInstances makes way for a new relay. It stops the idle instances that an edit of the config has outdated,
// and the idlest past maxInstances. It warns why the others are not shared.
func (t *Transport) evictInstances(ctx context.Context, dir, ownSocket string) {
	unresponsive(statusFiles(dir), nil) // This clears away the files of relays that were killed.
	id := t.Identity.hashed()
	if id.Session != "" {
		return
	}
	var others []Status
	for _, other := range queryStatuses(ctx, dir, id.entryDigest(), ownSocket) {
		switch {
		case id.Config == "" && id.Definition != other.Definition: // It is another server.
		case other.Session != "", id.IsForAgent != other.IsForAgent, id.IsStateful && other.IsStateful: // It is meant to be apart.
		case id.IsStateful != other.IsStateful:
			t.Warn(`started anew, without its earlier state, as "stateful" was changed in its entry`)
			StopIfIdle(other.socket, "its entry was edited")
		case id.differences(other.Identity) != "":
			others = append(others, other)
		case id.Build == other.Build: // Two builds may be in use side by side.
			StopIfIdle(other.socket, "its entry was edited")
		}
	}
	if len(others) > 0 {
		t.Warn("started a second instance, without the first one's state: " + id.differences(others[0].Identity))
		stopIdlest(others, len(others)+1-maxInstances, fmt.Sprintf("it was the idlest of %d instances", maxInstances+1))
	}
}

// trimIdleRelays stops the idlest relays past maxIdleRelays. Named and stateful ones go last.
func trimIdleRelays(ctx context.Context, dir string) {
	if sockets, _ := filepath.Glob(filepath.Join(dir, "*"+socketSuffix)); len(sockets) <= maxIdleRelays {
		return
	}
	var stateful, others []Status
	for _, status := range queryStatuses(ctx, dir, "", "") {
		switch {
		case status.Busy:
		case status.IsStateful:
			stateful = append(stateful, status)
		default:
			others = append(others, status)
		}
	}
	idle := slices.Concat(stateful, others)
	stopIdlest(idle, len(idle)-maxIdleRelays, fmt.Sprintf("it was the idlest of over %d warm servers", maxIdleRelays))
}

// stopIdlest stops that many of the relays that are not busy, starting with the last.
func stopIdlest(relays []Status, count int, reason string) {
	var stopping sync.WaitGroup
	for _, status := range slices.Backward(relays) {
		if count > 0 && !status.Busy {
			stopping.Go(func() { StopIfIdle(status.socket, reason) })
			count--
		}
	}
	stopping.Wait()
}
