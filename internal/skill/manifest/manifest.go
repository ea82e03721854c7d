// Package manifest reads the entry by which a server describes a skill in MCP's Skills extension, and verifies the
// skill's files against it.
package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// MainFile is the path of a skill's instructions.
const MainFile = "SKILL.md"

// Manifest is a valid entry of skills/list or skills/get.
type Manifest struct {
	// Root is the URI of the skill's folder.
	Root string
	// Name is the last step of Root. It is safe as a folder's name.
	Name        string
	Frontmatter gjson.Result
	// Files start with MainFile. A dynamic skill has none, since its server makes them as they are read.
	Files []File
}

// File is one file of a skill.
type File struct {
	// Path is relative to the skill's folder, and stays inside it. It has forward slashes.
	Path string
	URI  string
	// Digest is empty for a file of a dynamic skill.
	Digest string
	Size   int64
}

// RootOf returns the URI of a skill's folder, given that of its SKILL.md.
func RootOf(uri string) (root string, isSkill bool) {
	root, isSkill = strings.CutSuffix(uri, "/"+MainFile)
	return root, isSkill && strings.Contains(root, ":")
}

// Parse checks an entry. Its error says what the extension forbids.
func Parse(entry json.RawMessage) (*Manifest, error) {
	fields := rawjson.Parse(entry).Map()
	root, isSkill := RootOf(fields["uri"].Str)
	if !isSkill || !isPlainURI(root) {
		return nil, errors.New("its uri is not that of a " + MainFile)
	}
	m := &Manifest{Root: root, Name: root[strings.LastIndexByte(root, '/')+1:], Frontmatter: fields["frontmatter"]}
	switch {
	case m.Frontmatter.Get("name").Str != m.Name:
		return nil, errors.New("its name differs from the folder in its uri")
	case !isValidName(m.Name):
		return nil, errors.New("its name is not up to 64 lower-case letters, digits and single hyphens")
	case m.Description() == "":
		return nil, errors.New("it has no description")
	case fields["resources"].Str == "dynamic":
		return m, nil
	case !fields["resources"].IsArray():
		return nil, errors.New(`its resources are neither a list nor "dynamic"`)
	}
	return m, m.readFiles(fields["resources"])
}

func (m *Manifest) readFiles(resources gjson.Result) error {
	isListed := map[string]bool{}
	for resource := range rawjson.Elements(resources) {
		file, err := m.readFile(resource)
		if err == nil && isListed[file.Path] {
			err = errors.New("is listed twice")
		}
		if err != nil {
			return fmt.Errorf("its file %.200q %w", file.URI, err)
		}
		isListed[file.Path] = true
		m.Files = append(m.Files, file)
	}
	i := slices.IndexFunc(m.Files, func(file File) bool { return file.URI == m.URI() })
	if i < 0 {
		return errors.New("its resources lack its " + MainFile)
	}
	main := m.Files[i]
	m.Files = slices.Insert(slices.Delete(m.Files, i, i+1), 0, main)
	return nil
}

func (m *Manifest) readFile(resource gjson.Result) (File, error) {
	size := resource.Get("size")
	file := File{URI: resource.Get("uri").Str, Digest: resource.Get("digest").Str, Size: size.Int()}
	path, isInside := strings.CutPrefix(file.URI, m.Root+"/")
	if decoded, err := url.PathUnescape(path); err == nil {
		path = decoded
	}
	file.Path = path
	switch {
	case !isInside || !isConfined(path):
		return file, errors.New("is outside its folder")
	case !isPlainURI(file.URI) || strings.ContainsFunc(path, unicode.IsControl):
		return file, errors.New("has no valid uri")
	case !isDigest(file.Digest):
		return file, errors.New("has no SHA-256 digest")
	case size.Type != gjson.Number || file.Size < 0:
		return file, errors.New("has no size")
	}
	return file, nil
}

// isPlainURI rules out what would be read as a template, or obeyed by a terminal.
func isPlainURI(uri string) bool {
	return !strings.ContainsAny(uri, "{}") && !strings.ContainsFunc(uri, unicode.IsControl)
}

// isConfined reports whether a path names a file below a folder, on any system.
func isConfined(path string) bool {
	return path != "." && fs.ValidPath(path) && !strings.Contains(path, `\`)
}

// isValidName follows the Agent Skills specification.
func isValidName(name string) bool {
	const maxLength = 64
	hasLoneHyphens := !slices.Contains(strings.Split(name, "-"), "")
	return len(name) <= maxLength && hasLoneHyphens && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

// URI returns that of the skill's SKILL.md, which identifies it on its server.
func (m *Manifest) URI() string { return m.Root + "/" + MainFile }

// Description says what the skill is for.
func (m *Manifest) Description() string { return m.Frontmatter.Get("description").Str }

// IsDynamic reports whether the server gives no digests, so that nothing can be verified.
func (m *Manifest) IsDynamic() bool { return m.Files == nil }

// Paths returns those of the files.
func (m *Manifest) Paths() []string {
	paths := make([]string, len(m.Files))
	for i, file := range m.Files {
		paths[i] = file.Path
	}
	return paths
}

// File returns the file at a path. A dynamic skill may have any in its folder.
func (m *Manifest) File(path string) (_ File, found bool) {
	path = strings.TrimPrefix(path, "./")
	if m.IsDynamic() {
		escaped := (&url.URL{Path: "/" + path}).EscapedPath()
		return File{Path: path, URI: m.Root + escaped}, isConfined(path)
	}
	i := slices.IndexFunc(m.Files, func(file File) bool { return file.Path == path })
	if i < 0 {
		return File{}, false
	}
	return m.Files[i], true
}

// WithPrefix returns an entry or a resource whose URIs all start with a prefix.
func WithPrefix(entry json.RawMessage, prefix string) json.RawMessage {
	members := rawjson.Members(entry)
	if uri := members.Get("uri"); uri != nil {
		members = members.With("uri", prefix+rawjson.Parse(uri).Str)
	}
	if resources := rawjson.Parse(members.Get("resources")); resources.IsArray() {
		var prefixed []json.RawMessage
		for resource := range rawjson.Elements(resources) {
			fields := rawjson.Members(rawjson.Bytes(resource))
			prefixed = append(prefixed, fields.With("uri", prefix+resource.Get("uri").Str).JSON())
		}
		members = members.With("resources", rawjson.Array(prefixed))
	}
	return members.JSON()
}
