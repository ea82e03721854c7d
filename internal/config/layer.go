package config

import (
	"os"
	"path/filepath"

	"mcp-cli/internal/config/dialect"
	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/text"
	"mcp-cli/internal/trust"
)

// layer is one config with all the files that it names: a project's, the user's, or the one that was chosen.
type layer struct {
	path string
	root *source
	mode Mode
	// isUsers is set for the user's own config, which needs no trust itself.
	isUsers bool
	// mustBeTrusted is set if the config is used only as it was trusted.
	mustBeTrusted bool
	// isFound is set if commands here find the config without -c.
	isFound bool
	// record is what was trusted. For a review, seen is what has been read.
	record, seen trust.Record
}

func (c *Config) newLayer(path string) *layer {
	l := &layer{path: path, mode: c.mode, record: c.records[path], mustBeTrusted: c.mode == ForAgent}
	l.isFound = path == c.projectConfig() || path == filepath.Join(c.folder, configfile.Name)
	if c.mode == ForReview {
		l.seen.Files = map[string]string{}
	}
	return l
}

// checkRoot refuses the config itself, unless that digest was trusted.
func (l *layer) checkRoot(digest string) error {
	if digest != "" && digest == l.record.SHA256 {
		return nil
	}
	return l.untrusted(l.path, l.record.SHA256 != "")
}

// checkFile refuses a file that the config names, unless an agent may use it with that digest.
func (l *layer) checkFile(path, digest string) error {
	switch {
	case l == nil || l.mode == ForPerson:
	case l.mode == ForReview:
		l.seen.Files[path] = digest
	case digest == "" || digest != l.record.Files[path]:
		return l.untrusted(path, l.record.Files[path] != "")
	}
	return nil
}

// read returns the text of the config or of one of its imports. A refusal says that it must not be used.
func (l *layer) read(path string) (data []byte, refusal, err error) {
	isRoot := path == l.path
	if !l.needsDigest(path) {
		data, err = configfile.ReadText(path)
		return data, nil, err
	}
	if isRoot && l.mustBeTrusted && l.record.SHA256 == "" && !isPlainFile(path) { // A link may lead anywhere.
		refusal = l.checkRoot("")
		return nil, refusal, refusal
	}
	data, digest, err := configfile.ReadWithDigest(path)
	switch {
	case !isRoot && err == nil:
		refusal = l.checkFile(path, digest)
	case isRoot && l.mustBeTrusted:
		refusal = l.checkRoot(digest)
	case isRoot:
		l.seen.SHA256 = digest
	}
	return data, refusal, err
}

// needsDigest is false for the user's own files, and for most of what a person's command reads.
func (l *layer) needsDigest(path string) bool {
	if path == l.path {
		return l.mustBeTrusted || l.mode == ForReview && !l.isUsers
	}
	return l.mode != ForPerson && !dialect.IsUserFile(path)
}

func isPlainFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}

func (l *layer) untrusted(path string, wasTrusted bool) error {
	failure := fault.New(fault.ConfigUntrusted, "%s is not trusted", path)
	if _, err := os.Stat(path); wasTrusted && configfile.IsMissing(err) {
		failure.Message = path + " was trusted, and is gone"
	} else if wasTrusted {
		failure.Message = path + " has changed since it was trusted"
	}
	return failure.Suggest("ask a person to run: %s", l.trustCommand())
}

func (l *layer) trustCommand(words ...string) string {
	command := []string{"mcp-cli", "auth", "trust"}
	if !l.isUsers && !l.isFound {
		command = append(command, "-c", l.path)
	}
	return text.Command(append(command, words...)...)
}

// CheckFile returns CONFIG_UNTRUSTED if an agent may not use one of the server's documents. The digest must be
// that of the very bytes that are used.
func (s *Server) CheckFile(path, digest string) error { return s.layer.checkFile(path, digest) }

// ReadFile returns the text of a file that decides what the server does, unless CheckFile refuses it.
func (s *Server) ReadFile(path string) ([]byte, error) {
	if s.layer == nil || s.layer.mode == ForPerson {
		return configfile.ReadText(path)
	}
	data, digest, err := configfile.ReadWithDigest(path)
	if err != nil {
		return nil, err
	}
	if err := s.CheckFile(path, digest); err != nil {
		return nil, err
	}
	return data, nil
}

// Pin returns what a person pinned of the server, or nil.
func (s *Server) Pin() (*trust.Pin, error) {
	if s.pin == nil {
		return nil, nil
	}
	return s.pin()
}

// PinCommand returns the command with which a person pins the server.
func (s *Server) PinCommand() string { return s.layer.trustCommand(s.Name) }
