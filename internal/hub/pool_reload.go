package hub

import (
	"maps"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
)

// Reload puts the pool under another reading of its config. A server whose entry has changed or gone ends once
// its open calls have. The others go on under their new policy. The instances of a client that is no more end
// too, and leave no record.
func (p *Pool) Reload(edited *config.Config, isClient func(name string) bool) {
	p.surveysMu.Lock()
	defer p.surveysMu.Unlock()
	clear(p.lastReports)

	p.mu.Lock()
	defer p.mu.Unlock()
	next := *p.Hub()
	next.config = edited
	p.hub.Store(&next)
	isOrphan := func(key instanceKey) bool { return key.client != "" && !isClient(key.client) }
	maps.DeleteFunc(p.records, func(key instanceKey, _ *recordStore) bool { return isOrphan(key) })
	for key, pooled := range p.servers {
		if isOrphan(key) {
			p.retire(pooled)
		} else {
			p.follow(pooled, &next)
		}
	}
}

// follow gives a server its new entry, or retires it. The caller holds mu.
func (p *Pool) follow(pooled *pooledServer, next *Hub) {
	entry, err := next.readEntry(pooled.key.server)
	if fault.Is(err, fault.ServerNotFound) {
		p.retireFor(pooled, "its entry was removed or disabled")
		return
	}
	pooled.entryErr = err
	if err != nil { // Its state waits for the entry to be trusted or corrected.
		return
	}
	next.applyOptions(entry)
	switch {
	case pooled.conn.adapter != nil: // It holds no state, and checks its document against the trust of its time.
		p.retire(pooled)
	case entry.TakeOver(pooled.Entry):
		pooled.Lists.editedEntry.Store(entry)
		pooled.conn.warnOfEntry(entry)
		pooled.Server = &Server{Entry: entry, Lists: pooled.Lists, conn: pooled.conn, refusal: next.config.Refusal}
	default:
		if open := pooled.conn.current.Load(); open != nil && !open.IsBroken() {
			p.restarts[pooled.key.server]++
		}
		p.retireFor(pooled, "its entry has changed")
	}
}
