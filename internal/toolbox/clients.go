package toolbox

import (
	"slices"
	"sync"
	"sync/atomic"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
)

// clientRules are those of a gateway's named clients.
type clientRules struct {
	// reloading keeps a call from taking its server from one config, and its client's rules from another.
	reloading sync.RWMutex
	// byName is nil without any.
	byName atomic.Pointer[map[string]*config.Client]
}

// For returns the same toolbox as a named client gets it: with its own rules, stateful servers and stored
// results, and a share of each server's open calls. It needs no closing.
func (s *Shared) For(client string) *Shared {
	own := &Shared{pool: s.pool, calls: s.calls, clients: s.clients, audit: s.audit, options: s.options, client: client}
	own.options.Limit.Owner = client
	own.options.Limit.Command = own.storedArguments
	return own
}

// Reload puts every caller under a config and its clients. See hub.Pool.Reload for what becomes of the servers.
func (s *Shared) Reload(edited *config.Config, clients []*config.Client) {
	s.clients.reloading.Lock()
	defer s.clients.reloading.Unlock()
	byName := map[string]*config.Client{}
	for _, client := range clients {
		byName[client.Name] = client
	}
	if len(clients) == 0 {
		s.clients.byName.Store(nil)
	} else {
		s.clients.byName.Store(&byName)
	}
	s.pool.Reload(edited, func(name string) bool { return byName[name] != nil })
}

// HasClients reports whether there are named clients.
func (s *Shared) HasClients() bool { return s.clients.byName.Load() != nil }

// rules returns the options that now hold for the caller.
func (s *Shared) rules() Options {
	options, byName := s.options, s.clients.byName.Load()
	switch {
	case s.client == "":
	case byName != nil && (*byName)[s.client] != nil:
		options.Client = (*byName)[s.client]
	default: // It was removed.
		options.Client = &config.Client{Name: s.client, AllowedTools: []string{}}
	}
	return options
}

// Names returns the servers in view, in the config's order.
func (s *Shared) Names() []string { return slices.DeleteFunc(s.pool.Hub().Names(), s.Hides) }

// Has reports whether a server in view has exactly that name.
func (s *Shared) Has(name string) bool { return s.pool.Hub().Has(name) && !s.Hides(name) }

// Hides reports whether the caller is a client who must not learn whether there is such a server.
func (s *Shared) Hides(name string) bool {
	if s.client == "" {
		return false
	}
	return !s.rules().Client.Sees(name) || !s.pool.Hub().Has(name)
}

// use returns a server under the caller's rules, until release.
func (s *Shared) use(name string) (_ *Server, release func(), _ error) {
	s.clients.reloading.RLock()
	defer s.clients.reloading.RUnlock()
	if s.Hides(name) {
		return nil, nil, fault.New(fault.ServerNotFound, "there is no server %q", name)
	}
	server, release, err := s.pool.Acquire(name, s.client)
	if err != nil {
		return nil, nil, err
	}
	return &Server{Entry: server.Entry, hub: server, options: s.rules(), warn: s.Warn, audit: s.audit}, release, nil
}
