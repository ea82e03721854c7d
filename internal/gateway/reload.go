package gateway

import (
	"context"
	"os"
	"time"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/schema"
)

// pollInterval is how often the config's files are looked at. Polling also sees a file that is replaced, or
// reached through a link that is, on any file system.
const pollInterval = time.Second

// generation lasts from one reload to the next.
type generation struct {
	ctx context.Context
	end context.CancelFunc
}

// reloader follows the edits of a gateway's config.
type reloader struct {
	*Gateway
	load func() (*config.Config, error)
	note func(message string)
	// stamp is that of the files when they were last read, and fingerprint that of the config in force.
	stamp, fingerprint string
	// lastFailure spares the log the same warning for each look.
	lastFailure string
}

// FollowConfig reads the config again after each edit and each signal, until the gateway drains. It returns at
// once. A gateway without a config must not call it.
func (g *Gateway) FollowConfig(load func() (*config.Config, error), signals <-chan os.Signal, note func(string)) {
	r := &reloader{Gateway: g, load: load, note: note, fingerprint: g.config.Fingerprint()}
	var ticks <-chan time.Time
	if info, err := os.Stat(g.config.Path); err != nil || info.Mode().IsRegular() { // A pipe has no edits.
		ticks = time.Tick(pollInterval)
	}
	g.running.Go(func() {
		for {
			select {
			case <-ticks:
				r.reload(false)
			case <-signals:
				r.reload(true)
			case <-g.draining.Done():
				return
			}
		}
	})
}

// reload does nothing about a config that is as it was, unless it isAsked to.
func (r *reloader) reload(isAsked bool) {
	stamp := r.config.Stamp() // It is taken first, so that an edit during the reading is seen next time.
	if stamp == r.stamp && !isAsked {
		return
	}
	r.stamp = stamp
	next, err := r.config.Reload(r.load)
	if err == nil && (isAsked || r.lastFailure != "" || next.Fingerprint() != r.fingerprint) {
		if err = r.apply(next); err == nil {
			r.fingerprint = next.Fingerprint()
			r.announce()
		}
	}
	r.hasStaleConfig.Store(err != nil)
	if err == nil {
		r.lastFailure = ""
	} else if isAsked || err.Error() != r.lastFailure {
		r.lastFailure = err.Error()
		r.box.Warn("the old config stays in force: " + withSuggestion(err))
	}
}

// announce tells the clients and the log of a new config.
func (r *reloader) announce() {
	if len(r.offered) > 0 {
		for _, kind := range schema.Kinds {
			r.notifyListChanged("", kind)
		}
	}
	r.note("Reloaded " + r.config.Path)
	for _, warning := range r.config.Warnings {
		r.box.Warn(warning)
	}
	if refusal := r.config.Refusal; refusal != nil {
		r.box.Warn("calls are refused: " + withSuggestion(refusal))
		return
	}
	for _, file := range r.config.Files() {
		if file.Err != nil {
			r.box.Warn("a file is left out: " + withSuggestion(file.Err))
		}
	}
}

func withSuggestion(err error) string {
	if suggestion := fault.From(err).Suggestion; suggestion != "" {
		return err.Error() + "; " + suggestion
	}
	return err.Error()
}

// apply puts a config in force, or changes nothing if it fails.
func (g *Gateway) apply(next *config.Config) error {
	clients, err := g.readClients(next)
	if err != nil {
		return err
	}
	g.config = next
	g.removeAccounts(clients) // Those who lose their access must not see the new config, nor new ones the old.
	g.box.Reload(next, clients)
	g.addAccounts(clients)
	g.nextGeneration()
	return nil
}

func (g *Gateway) nextGeneration() {
	ctx, end := context.WithCancel(context.Background())
	if last := g.generation.Swap(&generation{ctx, end}); last != nil {
		last.end()
	}
}
