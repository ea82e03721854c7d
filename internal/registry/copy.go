package registry

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"slices"
	"sort"
	"strings"
	"time"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/registry/serverjson"
	"mcp-cli/internal/search"
	"mcp-cli/internal/store"
)

// copyFormat starts the copy's file, and names its version. The file then has the rest of a header, the search
// index, a place for each server, and the servers' JSON. So a search reads only the index and its hits.
const copyFormat = "mcp-cli servers 1\n\x00\x00"

type header struct {
	Format           [len(copyFormat)]byte
	Count, IndexSize uint32
	// Since is the Unix time after which the registry may have changes that the copy lacks.
	Since int64
}

// place says where a server's JSON is, from the start of all servers' JSON.
type place struct{ Offset, Size, Checksum uint32 }

// errDamaged is for a copy that cannot be used, also for being in another format.
var errDamaged = errors.New("the copy of the registry is damaged")

// localCopy is the open file with the latest version of each server, in the order of compareServers.
type localCopy struct {
	header
	file *os.File
	info os.FileInfo
}

// compareServers puts deprecated servers last, so that they lose a tie in a search.
func compareServers(a, b serverjson.Server) int {
	if a.IsDeprecated() == b.IsDeprecated() {
		return cmp.Compare(a.Name, b.Name)
	}
	if a.IsDeprecated() {
		return 1
	}
	return -1
}

func writeCopy(path string, since time.Time, byName map[string]serverjson.Server) error {
	servers := slices.SortedFunc(maps.Values(byName), compareServers)
	entries, places := make([]search.Entry, len(servers)), make([]place, len(servers))
	size := 0
	for i, server := range servers {
		entries[i] = searchEntry(server)
		places[i] = place{uint32(size), uint32(len(server.JSON)), crc32.ChecksumIEEE(server.JSON)}
		size += len(server.JSON)
	}
	index := search.IndexEntries(entries).Encode()
	head := header{Count: uint32(len(servers)), IndexSize: uint32(len(index)), Since: since.Unix()}
	copy(head.Format[:], copyFormat)

	var data bytes.Buffer
	data.Grow(int(head.serversOffset()) + size)
	_ = binary.Write(&data, binary.LittleEndian, head)
	data.Write(index)
	_ = binary.Write(&data, binary.LittleEndian, places)
	for _, server := range servers {
		data.Write(server.JSON)
	}
	return store.Write(path, data.Bytes())
}

func searchEntry(server serverjson.Server) search.Entry {
	// Most namespaces start so, which would make them all match "github".
	keywords := []string{strings.TrimPrefix(server.Namespace(), "io.github.")}
	for _, identifier := range rawjson.Strings(rawjson.Get(server.JSON, "server.packages.#.identifier")) {
		if !strings.Contains(identifier, "://") && !slices.Contains(keywords, identifier) {
			keywords = append(keywords, identifier)
		}
	}
	return search.Entry{
		Name: server.ShortName(), Title: server.Title, Description: server.Description,
		Keywords: strings.Join(keywords, " "),
	}
}

func (h header) placesOffset() int64 { return int64(binary.Size(h)) + int64(h.IndexSize) }

func (h header) placeOffset(position int) int64 {
	return h.placesOffset() + int64(position)*int64(binary.Size(place{}))
}

func (h header) serversOffset() int64 { return h.placeOffset(int(h.Count)) }

func openCopy(path string) (*localCopy, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	c := &localCopy{file: file}
	c.info, err = file.Stat()
	if err == nil {
		err = c.decode(0, &c.header)
	}
	if err != nil || string(c.Format[:]) != copyFormat || c.serversOffset() > c.info.Size() {
		c.close()
		return nil, errDamaged
	}
	return c, nil
}

func (c *localCopy) close() { _ = c.file.Close() }

func (c *localCopy) since() time.Time { return time.Unix(c.Since, 0) }

func (c *localCopy) decode(offset int64, into any) error {
	return binary.Read(io.NewSectionReader(c.file, offset, c.info.Size()), binary.LittleEndian, into)
}

func (c *localCopy) read(offset int64, size uint32) ([]byte, error) {
	if offset+int64(size) > c.info.Size() {
		return nil, errDamaged
	}
	data := make([]byte, size)
	if _, err := c.file.ReadAt(data, offset); err != nil {
		return nil, errDamaged
	}
	return data, nil
}

// at returns the server at a position in the copy's order.
func (c *localCopy) at(position int) (serverjson.Server, error) {
	var where place
	if c.decode(c.placeOffset(position), &where) != nil {
		return serverjson.Server{}, errDamaged
	}
	data, err := c.read(c.serversOffset()+int64(where.Offset), where.Size)
	if err != nil || crc32.ChecksumIEEE(data) != where.Checksum {
		return serverjson.Server{}, errDamaged
	}
	server, err := serverjson.Parse(data)
	if err != nil {
		return server, errDamaged
	}
	return server, nil
}

func (c *localCopy) all() (map[string]serverjson.Server, error) {
	servers := make(map[string]serverjson.Server, c.Count)
	for position := range int(c.Count) {
		server, err := c.at(position)
		if err != nil {
			return nil, err
		}
		servers[server.Name] = server
	}
	return servers, nil
}

// readCopy returns all of a copy's servers, and the time from which changes are due. Without a copy, that is zero.
func readCopy(path string) (map[string]serverjson.Server, time.Time, error) {
	c, err := openCopy(path)
	if errors.Is(err, os.ErrNotExist) {
		return map[string]serverjson.Server{}, time.Time{}, nil
	} else if err != nil {
		return nil, time.Time{}, err
	}
	defer c.close()
	servers, err := c.all()
	return servers, c.since(), err
}

// find counts a server that is damaged as missing.
func (c *localCopy) find(name string) (server serverjson.Server, found bool) {
	for _, wanted := range []serverjson.Server{{Name: name}, {Name: name, Status: "deprecated"}} {
		position, found := sort.Find(int(c.Count), func(position int) int {
			server, _ := c.at(position)
			return compareServers(wanted, server)
		})
		if found {
			server, err := c.at(position)
			return server, err == nil
		}
	}
	return server, false
}

// errStaleIndex is for an index that another build made, or that alone is damaged.
var errStaleIndex = errors.New("the index of the registry's copy cannot be read")

func (c *localCopy) search(task string, limit int) ([]serverjson.Server, error) {
	data, err := c.read(int64(binary.Size(c.header)), c.IndexSize)
	if err != nil {
		return nil, err
	}
	index := search.Decode(data)
	if index == nil {
		return nil, errStaleIndex
	}
	if index.Len() != int(c.Count) {
		return nil, errDamaged
	}
	var servers []serverjson.Server
	for _, position := range index.Rank(task, limit).Positions {
		server, err := c.at(position)
		if err != nil {
			return nil, err
		}
		servers = append(servers, server)
	}
	return servers, nil
}

// reindex closes the copy, and writes it again with an index of this build's. The copy keeps its age.
func (c *localCopy) reindex() error {
	servers, err := c.all()
	c.close() // Windows replaces no file that is open.
	if err != nil {
		return err
	}
	if err := writeCopy(c.file.Name(), c.since(), servers); err != nil {
		return err
	}
	return os.Chtimes(c.file.Name(), time.Time{}, c.info.ModTime())
}
