package server

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"

	"mcp-cli/internal/rawjson"
)

func listTools(r *request) any {
	r.applyListFaults()
	return r.page("tools", r.definitions())
}

func (r *request) definitions() []json.RawMessage {
	s := r.server
	var all []json.RawMessage
	if s.toolsFile != "" {
		check(json.Unmarshal(must(os.ReadFile(s.toolsFile)), &all))
	} else {
		for _, builtIn := range s.builtIns() {
			all = append(all, builtIn.definition())
		}
		if s.full {
			all = append(all, jobDefinitions(r.isModern())...)
		}
	}
	if s.only != nil {
		all = slices.DeleteFunc(all, func(definition json.RawMessage) bool {
			return !slices.Contains(s.only, nameOf(definition))
		})
	}
	for i := range s.filler {
		all = append(all, fmt.Appendf(nil, `{"name":"filler_%d"}`, i))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range s.added {
		all = append(all, tool{name: name, description: "Added while running."}.definition())
	}
	return all
}

func nameOf(definition json.RawMessage) string { return rawjson.Get(definition, "name").Str }

// page returns the part of a list that the request's cursor asks for.
func (r *request) page(key string, entries []json.RawMessage) object {
	result := object{key: append([]json.RawMessage{}, entries...)}
	if r.ttl >= 0 {
		result["ttlMs"] = r.ttl
	}
	if r.pageSize == 0 {
		return result
	}
	start := min(int(r.params.Get("cursor").Int()), len(entries))
	if r.params.Get("cursor").Raw == `""` {
		start = r.pageSize
	}
	end := min(start+r.pageSize, len(entries))
	result[key] = entries[start:end]
	switch {
	case start == 0 && r.faults[emptyCursor]:
		result["nextCursor"] = ""
	case end < len(entries):
		result["nextCursor"] = strconv.Itoa(end)
	case r.faults[repeatCursor]:
		result["nextCursor"] = strconv.Itoa(r.pageSize)
	}
	return result
}
