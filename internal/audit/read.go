package audit

import (
	"bytes"
	"errors"
	"io/fs"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/store"
)

// Read returns the calls and refusals of a server, or with "" of all, the oldest first. It also counts the lines
// that it could not read.
func Read(server string) (entries []rawjson.Object, unreadable int, _ error) {
	indexOf := map[string]int{}
	for _, path := range []string{previousPath(), currentPath()} {
		data, err := store.Read(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, 0, fault.New(fault.Usage, "cannot read %s: %v", path, fault.Reason(err))
		}
		for line := range bytes.Lines(data) {
			if rawjson.Check("", line) != nil || rawjson.Get(line, "version").Int() != version {
				unreadable++
				continue
			}
			id, fields := rawjson.Get(line, "id").Str, rawjson.Members(line).Without("version").Without("id")
			at, isStarted := indexOf[id]
			switch {
			case isStarted && id != "":
				entries[at] = entries[at].WithAll(fields)
			case fields.Get("time") == nil: // Its first line is for another server, or was rotated away.
			case server == "" || rawjson.Get(line, "server").Str == server:
				indexOf[id] = len(entries)
				entries = append(entries, fields)
			}
		}
	}
	return entries, unreadable, nil
}
