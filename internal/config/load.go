package config

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"mcp-cli/internal/config/dialect"
	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/store"
	"mcp-cli/internal/trust"
)

// Mode says for whom a config is read.
type Mode int

// The modes.
const (
	// ForPerson reads every file as it is.
	ForPerson Mode = iota
	// ForAgent uses only the files that are trusted, and confines their servers.
	ForAgent
	// ForReview reads every file as ForAgent would once it is trusted, and notes its digest.
	ForReview
)

// Load is LoadFor a person.
func Load(path string) (*Config, error) { return LoadFor(ForPerson, path) }

// LoadFor reads the config at path, which may be another tool's, or that tool's name. With an empty path it reads
// the file that $MCP_CONFIG_PATH names, or else the project's and the user's. An import that cannot be read, or
// is not trusted, is no error; see [Config.Files].
func LoadFor(mode Mode, path string) (*Config, error) {
	path = cmp.Or(path, os.Getenv("MCP_CONFIG_PATH"))
	c, err := newConfig(mode, path == "")
	switch {
	case err != nil:
		return nil, err
	case path != "":
		return c.orNil(c.addChosen(path))
	case mode == ForPerson:
		return c.orNil(c.addForPerson())
	}
	return c.orNil(c.addForAgent())
}

// LoadStored is LoadFor a path that we stored, in a link or a job. The user's own config then needs no trust.
func LoadStored(mode Mode, path string) (*Config, error) {
	if mode == ForPerson || path != usersConfig() {
		return LoadFor(mode, path)
	}
	c, err := newConfig(mode, true)
	if err != nil {
		return nil, err
	}
	return c.orNil(c.addForAgent())
}

// TrustKey returns the path under which the trust in a config's files is recorded, and whether the config is the
// user's own.
func TrustKey(path string) (key string, isUsers bool) {
	key = trust.RealPath(path)
	if users := usersConfig(); trust.RealPath(users) == key {
		return users, true
	}
	return key, false
}

// LoadToReview reads the one config with that TrustKey, for a review.
func LoadToReview(key string) (*Config, error) {
	c, err := newConfig(ForReview, false)
	if err != nil {
		return nil, err
	}
	return c.orNil(c.addLayer(c.newLayer(key)))
}

// TrustedInUse returns the path of the config whose trust counts here, or of the one that path or
// $MCP_CONFIG_PATH names. It reads no config.
func TrustedInUse(path string) (_ string, isTrusted bool, _ error) {
	c, err := newConfig(ForReview, true)
	if err != nil {
		return "", false, err
	}
	switch path = cmp.Or(path, os.Getenv("MCP_CONFIG_PATH")); {
	case path != "":
		path = trust.RealPath(dialect.Resolve("", path))
	case len(c.localConfigs(true)) > 0:
		path = c.localConfigs(true)[0]
	default:
		path = usersConfig()
	}
	return path, c.records[path].SHA256 != "", nil
}

func newConfig(mode Mode, looksForProject bool) (*Config, error) {
	c := &Config{mode: mode, entries: map[string]entry{}, mayHavePins: sync.OnceValue(trust.MayHavePins)}
	if mode == ForPerson && !looksForProject {
		return c, nil
	}
	var err error
	if c.records, err = trust.Load(); err != nil && mode != ForPerson {
		return nil, err
	} else if err != nil {
		c.Warnings = append(c.Warnings, err.Error())
	}
	if mode == ForPerson && len(c.records) == 0 {
		return c, nil
	}
	c.folder = workingFolder()
	if mode != ForPerson || isBelowTrustedConfig(c.records, c.folder) {
		c.project = findProject(c.records, c.folder)
	}
	return c, nil
}

func (c *Config) orNil(err error) (*Config, error) {
	if err != nil {
		return nil, err
	}
	return c, nil
}

// usersConfig returns the path of the user's own config, which may not exist.
func usersConfig() string { return configfile.First(configfile.UserPaths()) }

// projectConfig returns the path of the project's config, which may not exist, or "" outside a project.
func (c *Config) projectConfig() string {
	if c.project == "" {
		return ""
	}
	return filepath.Join(c.project, configfile.Name)
}

// addChosen reads the one config that -c or MCP_CONFIG_PATH names.
func (c *Config) addChosen(nameOrPath string) error {
	path := dialect.Resolve("", nameOrPath)
	if c.mode != ForPerson {
		path = trust.RealPath(path)
	}
	if c.mode == ForAgent && c.records[path].SHA256 == "" { // It may be any file at all, so it is not even opened.
		if _, err := os.Lstat(path); configfile.IsMissing(err) {
			return notFound(nameOrPath, "", "-c or MCP_CONFIG_PATH")
		}
		return c.newLayer(path).untrusted(path, false)
	}
	chosen := c.newLayer(path)
	err := c.addLayer(chosen)
	if configfile.IsMissing(err) {
		return notFound(nameOrPath, "", "-c or MCP_CONFIG_PATH")
	}
	if err != nil || c.mode != ForAgent {
		return err
	}
	if own := c.projectConfig(); own != path && c.records[own].SHA256 != "" {
		_, c.Refusal, _ = c.newLayer(own).read(own)
	}
	return chosen.root.err
}

// addForPerson reads the working folder's config, or else the user's. A project's config that is trusted as it
// now is comes from any of its folders, and is laid over the user's.
func (c *Config) addForPerson() error {
	own := c.projectConfig()
	hasNearerConfig := c.project != c.folder && c.project != "" && store.IsFile(configfile.Name)
	if c.records[own].SHA256 != "" && !hasNearerConfig {
		project := c.newLayer(own)
		project.mustBeTrusted = true
		if c.addLayer(project) == nil && project.root.err == nil {
			return c.addUsers()
		}
		c.Warnings = append(c.Warnings, own+" is no longer as it was trusted; see: mcp-cli auth trust")
		c.layers, c.sources, c.names, c.entries = nil, nil, nil, map[string]entry{}
	}
	candidates := configfile.SearchPaths()
	for _, candidate := range candidates {
		if err := c.addLayer(c.newLayer(configfile.Absolute("", candidate))); !configfile.IsMissing(err) {
			return err
		}
	}
	return noConfig(candidates)
}

// addForAgent lays the configs of the working folder and of the project over the user's.
func (c *Config) addForAgent() error {
	for _, path := range c.localConfigs(c.mode == ForAgent) {
		local := c.newLayer(path)
		if err := c.addLayer(local); err != nil {
			return err
		}
		if local.record.SHA256 != "" && local.root.err != nil { // It may have held a stricter policy.
			c.Refusal = local.root.err
		}
		if c.mode == ForReview {
			if folder := filepath.Dir(path); !holdsHome(folder) { // Once it is trusted, its folder is the project.
				c.project = folder
			}
			break
		}
	}
	if err := c.addUsers(); err != nil || len(c.layers) > 0 {
		return err
	}
	return noConfig(configfile.SearchPaths())
}

// localConfigs returns the working folder's config and the project's, as far as they exist. With withMissing, one
// that was trusted counts even if it is gone.
func (c *Config) localConfigs(withMissing bool) []string {
	paths := slices.Compact([]string{filepath.Join(c.folder, configfile.Name), c.projectConfig()})
	return slices.DeleteFunc(paths, func(path string) bool {
		counts := withMissing && c.records[path].SHA256 != "" || store.IsFile(path)
		return !counts || isUsersOwn(path)
	})
}

// addUsers adds the user's own config, if there is one.
func (c *Config) addUsers() error {
	for _, path := range configfile.UserPaths() {
		users := c.newLayer(path)
		users.isUsers, users.mustBeTrusted = true, false
		if err := c.addLayer(users); !configfile.IsMissing(err) {
			return err
		}
	}
	return nil
}

// addLayer reads a config with its imports.
func (c *Config) addLayer(l *layer) error {
	root, err := c.include(l, l.path)
	if err != nil {
		return err
	}
	if len(c.layers) == 0 {
		c.Path = l.path
	}
	l.root = root
	c.layers = append(c.layers, l)
	if len(root.imports) > 0 {
		c.includeImports(root, map[string]bool{configfile.Target(l.path): true})
	}
	return nil
}

// Origin returns the path of the config that has the named entry, itself or by an import. It is Path for a name
// that none has.
func (c *Config) Origin(name string) string {
	if entry, found := c.entries[name]; found {
		return entry.source.layer.path
	}
	return c.Path
}

// untrustedWithUnknownServers returns the refusal of a file that may have any server, or nil.
func (c *Config) untrustedWithUnknownServers() error {
	for _, s := range c.sources {
		if s.hasUnknownServers {
			return s.err
		}
	}
	return nil
}
