// Package config reads the servers of an mcp_servers.json, for package client.
package config

import "mcp-cli/internal/config"

// Config is a config file with its imports.
type Config struct{ loaded *config.Config }

// Server is an entry whose keys have been checked, and whose variables have
// been expanded. It prints as its name, so that it shows no secret.
type Server = config.Opaque

// Load reads the config at path, which may be another tool's. With an empty
// path it reads the one that the command line would.
func Load(path string) (*Config, error) {
	loaded, err := config.Load(path)
	if err != nil {
		return nil, err
	}
	return &Config{loaded}, nil
}

// Names returns the servers that are not disabled, in order.
func (c *Config) Names() []string { return c.loaded.Names() }

// Server returns the named server. A bad entry fails only here.
func (c *Config) Server(name string) (*Server, error) { return config.Wrap(c.loaded.Server(name)) }

// Parse returns the server of one entry's JSON, such as {"url": "…"}. Relative
// paths start at the working folder.
func Parse(name string, entry []byte) (*Server, error) {
	return config.Wrap(config.Parse(name, entry))
}
