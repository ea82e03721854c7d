package config

import (
	"fmt"
	"os"
	"reflect"
	"slices"

	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/store"
	"mcp-cli/internal/trust"
)

// Stamp changes when one of the config's files does, or what is trusted. It reads none of them.
func (c *Config) Stamp() string {
	stamps := []string{stampOf(trust.RecordsPath()), stampOf(trust.PinDir())}
	for _, s := range c.sources {
		stamps = append(stamps, stampOf(s.Path))
	}
	return store.Digest(stamps...)
}

func stampOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(configfile.Target(path), info.Size(), info.Mode(), info.ModTime().UnixNano())
}

// Fingerprint differs between two readings of a config if anything that we use does, or a pin has changed
// between the calls. Other tools often rewrite their files without a change to a server.
func (c *Config) Fingerprint() string {
	parts := []string{fmt.Sprint(c.Refusal), stampOf(trust.PinDir())}
	for _, s := range c.sources {
		parts = append(parts, fmt.Sprint(s.Path, s.err, s.layer.record))
		if s.Dialect == nil {
			parts = append(parts, s.Top.Raw)
		}
	}
	for _, name := range c.names {
		parts = append(parts, name, c.entries[name].json, c.entries[name].disabledIn())
	}
	return store.Digest(parts...)
}

// Reload returns the config that takes the place of c, as load reads it. It fails if a file or an entry that
// was sound is now broken. An edit that is not trusted is no error, and refuses an agent's calls as ever.
func (c *Config) Reload(load func() (*Config, error)) (*Config, error) {
	if info, err := os.Stat(c.Path); err == nil && !info.Mode().IsRegular() {
		return nil, fault.New(fault.ConfigInvalid, "%s is no plain file, so it cannot be read again", c.Path)
	}
	next, err := load()
	if fault.Is(err, fault.ConfigUntrusted) {
		refusing := *c
		refusing.Refusal = err
		return &refusing, nil
	}
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(next.layers, func(l *layer) bool { return l.path == c.Path }) {
		return nil, fault.New(fault.ConfigNotFound, "commands here now read %s, and not %s", next.Path, c.Path).
			Suggest("restore that file, trust it again if it is a project's, or restart the gateway")
	}
	if err := c.newlyBroken(next); err != nil {
		return nil, err
	}
	return next, nil
}

// newlyBroken returns the fault of an import or an entry that has none in c.
func (c *Config) newlyBroken(next *Config) error {
	isBroken := func(err error) bool { return err != nil && !fault.Is(err, fault.ConfigUntrusted) }
	for _, s := range next.sources {
		wasSound := func(old *source) bool { return old.Path == s.Path && old.err == nil }
		if isBroken(s.err) && slices.ContainsFunc(c.sources, wasSound) {
			return s.err
		}
	}
	for _, name := range next.Names() {
		if !c.Has(name) || c.entries[name].json == next.entries[name].json {
			continue
		}
		_, before := c.Server(name)
		if _, err := next.Server(name); isBroken(err) && before == nil {
			return err
		}
	}
	return nil
}

// TakeOver reports whether s can be the entry of an instance that was started from another, since they differ
// only in what is shown and allowed of it. If so, s comes to share the secrets that the other has fetched.
func (s *Server) TakeOver(running *Server) bool {
	if !reflect.DeepEqual(s.withoutPolicy(), running.withoutPolicy()) {
		return false
	}
	s.Commands = running.Commands
	return true
}

func (s *Server) withoutPolicy() Server {
	bare := *s
	bare.AllowedTools, bare.DisabledTools, bare.AskTools, bare.ReadOnlyTools = nil, nil, nil, nil
	bare.Description, bare.Aliases, bare.Flags, bare.Hide = "", nil, nil, nil
	bare.LogLevel, bare.Events, bare.Warnings, bare.IdleTimeout = "", nil, nil, 0
	bare.layer, bare.pin, bare.entry = nil, nil, nil
	if s.Commands != nil {
		bare.Commands = &SecretCommands{Argv: s.Commands.Argv, Dir: s.Commands.Dir}
	}
	return bare
}
