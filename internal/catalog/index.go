package catalog

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"path/filepath"
	"slices"
	"time"

	"github.com/adrg/xdg"

	"mcp-cli/internal/search"
	"mcp-cli/internal/store"
)

// indexFormat starts the file of an Index. The number of its sources follows, then a row for each, a checksum of
// all this, and the words.
const indexFormat = "mcp-cli search 1"

// sourceRowSize is that of a version, a time and a count.
const sourceRowSize = store.DigestLength + 8 + 4

// Index is the words of several lists, for search.
type Index struct {
	// Sources are the lists, in the order of their tools in Words.
	Sources []IndexSource
	Words   *search.Index
}

// IndexSource is one list that an index was made from.
type IndexSource struct {
	// Version is a store.Digest of all that decides the list's words.
	Version string
	Expires time.Time
	Tools   int
}

// IndexFile names where one index is stored.
type IndexFile string

func (f IndexFile) path() string { return filepath.Join(xdg.CacheHome, "mcp-cli", "search", string(f)) }

// Load returns the index, or nil.
func (f IndexFile) Load() *Index {
	data, _ := store.Read(f.path())
	rows, isOurs := bytes.CutPrefix(data, []byte(indexFormat))
	if !isOurs || len(rows) < 4 {
		return nil
	}
	count := int(binary.LittleEndian.Uint32(rows))
	end := len(indexFormat) + 4 + count*sourceRowSize
	if len(data) < end+4 || binary.LittleEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]) {
		return nil
	}
	index := &Index{Sources: make([]IndexSource, 0, count), Words: search.Decode(data[end+4:])}
	if index.Words == nil {
		return nil
	}
	for row := range slices.Chunk(rows[4:][:count*sourceRowSize], sourceRowSize) {
		version, numbers := row[:store.DigestLength], row[store.DigestLength:]
		index.Sources = append(index.Sources, IndexSource{
			Version: string(version),
			Expires: time.Unix(0, int64(binary.LittleEndian.Uint64(numbers))),
			Tools:   int(binary.LittleEndian.Uint32(numbers[8:])),
		})
	}
	return index
}

// Save replaces the index.
func (f IndexFile) Save(index *Index) {
	data := binary.LittleEndian.AppendUint32([]byte(indexFormat), uint32(len(index.Sources)))
	for _, source := range index.Sources {
		data = append(data, source.Version...)
		data = binary.LittleEndian.AppendUint64(data, uint64(source.Expires.UnixNano()))
		data = binary.LittleEndian.AppendUint32(data, uint32(source.Tools))
	}
	data = binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
	store.Prune(filepath.Dir(f.path()), maxAge, maxBytes)
	_ = store.Write(f.path(), append(data, index.Words.Encode()...))
}
