package openapi

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/store"
	"mcp-cli/internal/text"
	"mcp-cli/internal/wire"
)

const maxFiles = 10_000

// file is one file of a document.
type file struct {
	rawjson.Document
	address *url.URL
	err     error
}

// value is a part of a document, with the file that its references are relative to.
type value struct {
	gjson.Result
	file *file
}

func (v value) get(path string) value { return value{v.Get(path), v.file} }

func (v value) members() iter.Seq2[string, value] {
	return func(yield func(string, value) bool) {
		if v.IsObject() {
			v.ForEach(func(key, member gjson.Result) bool { return yield(key.Str, value{member, v.file}) })
		}
	}
}

// fields scans an object once. An absent key gives a value that does not exist.
func (v value) fields() map[string]value {
	fields := map[string]value{}
	for key, member := range v.members() {
		fields[key] = member
	}
	return fields
}

func (v value) elements() (all []value) {
	if v.IsArray() {
		for _, element := range v.Array() {
			all = append(all, value{element, v.file})
		}
	}
	return all
}

// loader reads the files of one document, each once.
type loader struct {
	ctx   context.Context // A loader lives for one conversion.
	entry *config.Server
	files map[string]*file
	// size counts the bytes of all files.
	size int
	// stamps tell whether each local file has changed. Each is taken before its file is read.
	stamps map[string]string
	// digests has the SHA-256 of each local file. untrusted is the refusal of one, which fails the whole document.
	digests   map[string]string
	untrusted error
}

// open returns the file at an address. A failure is in its err, and is not tried again.
func (l *loader) open(address *url.URL) *file {
	key := address.String()
	if known := l.files[key]; known != nil {
		return known
	}
	opened := &file{address: address}
	var data []byte
	switch {
	case len(l.files) >= maxFiles || l.size > rawjson.MaxMessage:
		opened.err = fault.New(fault.TooLarge,
			"the document is over the limit of 10,000 files or %d MiB", rawjson.MaxMessage>>20)
	case address.Scheme == "file":
		path := filePath(address)
		l.stamps[path] = store.Stamp(path)
		if len(l.files) > 0 && isStream(path) {
			opened.err = errors.New("it is not a regular file")
		} else {
			data, opened.err = l.readTrusted(path)
		}
	default:
		data, opened.address, opened.err = download(l.ctx, l.entry, address)
	}
	l.size += len(data)
	if opened.err == nil {
		data, opened.err = toJSON(data)
		opened.Root = rawjson.Parse(data)
	}
	l.files[key] = opened
	return opened
}

func (l *loader) readTrusted(path string) ([]byte, error) {
	data, digest, err := readFile(l.ctx, path)
	if err != nil {
		return nil, err
	}
	l.digests[path] = digest
	if err := l.entry.CheckFile(path, digest); err != nil {
		l.untrusted = err
		return nil, err
	}
	return data, nil
}

// isStream reports whether a path is something like a pipe, to be read only once.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}

// target returns what a reference points to, and a name that is the same for
// every way to spell it. A reference never leaves its own origin: a file reaches
// only files, and a URL only its own host.
func (l *loader) target(from *file, ref string) (found value, id string, err error) {
	location, pointer, _ := strings.Cut(ref, "#")
	if location != "" {
		address, err := from.address.Parse(strings.ReplaceAll(location, `\`, "/"))
		if err != nil || address.Path == "" || !wire.SameOrigin(address, from.address) {
			return found, "", fmt.Errorf(
				"$ref %q is not followed, as it leaves the document's own place", text.Clip(ref, 200))
		}
		from = l.open(address)
		if from.err != nil {
			return found, "", fmt.Errorf("$ref %q cannot be read: %w", text.Clip(ref, 200), from.err)
		}
	}
	if unescaped, err := url.PathUnescape(pointer); err == nil {
		pointer = unescaped
	}
	found = value{from.At(pointer), from}
	if !found.IsObject() && !found.IsBool() {
		return found, "", fmt.Errorf("$ref %q points to nothing", text.Clip(ref, 200))
	}
	return found, from.address.String() + "#" + pointer, nil
}

// resolve follows a chain of references to its end.
func (l *loader) resolve(v value) (_ value, err error) {
	const maxChainLength = 32
	for range maxChainLength {
		ref := v.Get("$ref")
		if ref.Type != gjson.String {
			return v, nil
		}
		if v, _, err = l.target(v.file, ref.Str); err != nil {
			return value{}, err
		}
	}
	return value{}, errors.New("its $ref goes in a circle")
}
