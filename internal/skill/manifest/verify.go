package manifest

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/yamljson"
)

// The extension's limits on one skill.
const (
	MaxFiles = 512
	MaxBytes = 16 << 20
)

// maxFrontmatter bounds the YAML that is parsed.
const maxFrontmatter = 1 << 20

const digestPrefix = "sha256:"

// Digest returns a file's digest, as entries have it.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return digestPrefix + hex.EncodeToString(sum[:])
}

func isDigest(digest string) bool {
	digits, hasPrefix := strings.CutPrefix(digest, digestPrefix)
	return hasPrefix && len(digits) == 2*sha256.Size && strings.Trim(digits, "0123456789abcdef") == ""
}

// IsWithinLimits reports whether the whole skill is no larger than every host must take.
func (m *Manifest) IsWithinLimits() bool {
	var total int64
	for _, file := range m.Files {
		total += min(file.Size, MaxBytes+1)
	}
	return len(m.Files) <= MaxFiles && total <= MaxBytes
}

// Verify says how a file's content differs from the entry, if it does.
func (m *Manifest) Verify(file File, content []byte) error {
	switch {
	case m.IsDynamic():
	case int64(len(content)) != file.Size:
		return fmt.Errorf("it has %d bytes, and not %d", len(content), file.Size)
	case Digest(content) != file.Digest:
		return errors.New("its SHA-256 digest differs")
	}
	if file.Path != MainFile {
		return nil
	}
	return m.compareFrontmatter(content)
}

func (m *Manifest) compareFrontmatter(content []byte) error {
	written, err := Frontmatter(content)
	if err != nil {
		return err
	}
	inFile, listed := rawjson.Parse(written).Map(), m.Frontmatter.Map()
	keys := slices.AppendSeq(slices.Collect(maps.Keys(inFile)), maps.Keys(listed))
	slices.Sort(keys)
	for _, key := range keys {
		if !reflect.DeepEqual(inFile[key].Value(), listed[key].Value()) {
			return fmt.Errorf("the %.80q of its frontmatter differs", key)
		}
	}
	return nil
}

// Frontmatter returns as JSON the YAML that a SKILL.md starts with, between two lines of three hyphens.
func Frontmatter(content []byte) ([]byte, error) {
	content = bytes.TrimPrefix(content, []byte("\ufeff"))
	isFence := func(line []byte) bool { return string(bytes.TrimRight(line, " \t\r\n")) == "---" }
	length := 0
	for line := range bytes.Lines(content) {
		if length == 0 && !isFence(line) || length > maxFrontmatter {
			break
		}
		if length > 0 && isFence(line) {
			converted, err := yamljson.Convert(content[:length])
			if err != nil {
				return nil, errors.New("its frontmatter cannot be read: " + err.Error())
			}
			return converted, nil
		}
		length += len(line)
	}
	return nil, errors.New("it does not start with frontmatter of at most 1 MiB")
}
