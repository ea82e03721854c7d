package config

import (
	"os"
	"slices"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/config/dialect"
	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
)

// File is a file that a Config read, or tried to.
type File struct {
	Path string
	// Dialect names the tool whose format the file has. It is empty for ours.
	Dialect string
	// Err says why the file's servers are left out.
	Err error
}

// source is a File with what was read from it.
type source struct {
	*dialect.File
	layer *layer
	// err says why the file's servers are left out.
	err error
	// hasUnknownServers is set for an untrusted file that may have, or have had, more servers than it shows.
	hasUnknownServers bool
	// isScanFile is set for a scan file that stands for a config; see configOfScanFile.
	isScanFile bool
	// keys are those at the top level of a file in our format.
	keys    map[string]gjson.Result
	imports []string
}

// Files returns the config's own file, and then those that it imports.
func (c *Config) Files() []File {
	files := make([]File, len(c.sources))
	for i, s := range c.sources {
		files[i] = File{Path: s.Path, Err: s.err}
		if s.Dialect != nil {
			files[i].Dialect = s.Dialect.Name
		}
	}
	return files
}

// Source returns the path of the file that has the named entry, or "".
func (c *Config) Source(name string) string {
	if entry, found := c.entries[name]; found {
		return entry.source.Path
	}
	return ""
}

// include adds the servers of a file, whole or not at all. Of two with one name, the
// earlier file's wins. A file that is not trusted is no error: it gives only its servers' names.
func (c *Config) include(l *layer, path string) (*source, error) {
	data, refusal, err := l.read(path)
	var s *source
	if err == nil {
		s, err = parseSource(path, data)
	}
	if err != nil && refusal == nil {
		return nil, err
	} else if err != nil {
		s = &source{File: &dialect.File{Path: path}}
	}
	s.layer, s.err = l, refusal
	c.sources = append(c.sources, s)
	if servers := s.keys["mcpServers"]; servers.IsObject() {
		for name, value := range servers.All() {
			c.add(name.Str, entry{json: value.Raw, source: s})
		}
	}
	for _, foreign := range s.Entries {
		c.add(foreign.Name, entry{json: foreign.JSON, source: s, foreign: foreign})
	}
	if refusal != nil {
		s.hasUnknownServers = err != nil || len(s.imports) > 0 || l.record.SHA256 != "" && path == l.path
		s.keys, s.imports, s.Top = nil, nil, gjson.Result{}
	}
	return s, nil
}

func parseSource(path string, data []byte) (*source, error) {
	file, err := dialect.Parse(path, data)
	if err != nil {
		return nil, err
	}
	s := &source{File: file}
	if file.Dialect == nil {
		if isScanFile(file.Top) {
			s.Top, s.isScanFile = configOfScanFile(path), true
		}
		err = s.readTopLevel()
	}
	return s, err
}

// readTopLevel checks the shape of a file in our format, and notes its keys and imports.
func (s *source) readTopLevel() error {
	s.keys = s.Top.Map()
	servers, imports := s.keys["mcpServers"], s.keys["imports"]
	onlyImports := imports.Exists() && !servers.Exists()
	if !servers.IsObject() && !onlyImports {
		return fault.New(fault.ConfigInvalid, `%s has no "mcpServers" object`, s.Path).
			Suggest("write it as %s", configfile.Example)
	}
	if imports.Type == gjson.Null {
		return nil
	}
	isNoName := func(element gjson.Result) bool { return element.Str == "" }
	if !imports.IsArray() || slices.ContainsFunc(imports.Array(), isNoName) {
		return fault.New(fault.ConfigInvalid, `"imports" in %s must be an array of tools' names and paths`, s.Path).
			Suggest(`write it as ["claude-code", "./team.json"]`)
	}
	s.imports = rawjson.Strings(imports)
	return nil
}

// add keeps an entry unless an earlier file has that name. Within one file, the last entry wins.
func (c *Config) add(name string, e entry) {
	if earlier, isTaken := c.entries[name]; !isTaken {
		c.names = append(c.names, name)
	} else if earlier.source != e.source {
		return
	}
	c.entries[name] = e
}

// includeImports includes a file's imports, and theirs in turn. It reads each file once, which
// also ends cycles. A file that fails is kept as a source with its error.
func (c *Config) includeImports(importer *source, seen map[string]bool) {
	for _, name := range importer.imports {
		path := dialect.Resolve(importer.Dir, name)
		target := configfile.Target(path)
		if seen[target] {
			continue
		}
		seen[target] = true
		if err := c.includeImport(importer, name, path); err != nil {
			file := &dialect.File{Path: path, Dialect: dialect.ByPath(path)}
			c.sources = append(c.sources, &source{File: file, layer: importer.layer, err: err})
			continue
		}
		c.includeImports(c.sources[len(c.sources)-1], seen)
	}
}

// includeImport includes the file at path, which the importer calls name.
func (c *Config) includeImport(importer *source, name, path string) error {
	info, err := os.Stat(path)
	if configfile.IsMissing(err) {
		return notFound(name, importer.Dir, `the "imports" of `+importer.Path)
	}
	if err == nil && !info.Mode().IsRegular() { // A pipe would block every command.
		return fault.New(fault.ConfigInvalid, "%s is not a plain file", path).
			Suggest(`correct the "imports" of %s`, importer.Path)
	}
	_, err = c.include(importer.layer, path)
	return err
}
