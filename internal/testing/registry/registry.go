// Package registry is a small MCP registry for tests and benchmarks. It answers the two routes that we read as
// the reference registry does, which a test with the tag realservers checks by running the same scripts on both.
package registry

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"mcp-cli/internal/rawjson"
)

// Registry is an http.Handler. Its zero value is an empty registry.
type Registry struct {
	mu sync.Mutex
	// versions holds each server's versions, the oldest first.
	versions map[string][]*version
	// sorted is all versions by their cursor, or nil after a change.
	sorted   []*version
	requests []string
	// faults are what the next requests get in place of their answers. A nil one lets a request pass.
	faults []http.HandlerFunc
}

type version struct {
	name, number    string
	server          json.RawMessage
	status, message string
	updated         time.Time
}

func (v *version) cursor() string { return v.name + ":" + v.number }

// Publish adds a server.json as the newest version of its server.
func (r *Registry) Publish(server json.RawMessage, at time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.versions == nil {
		r.versions = map[string][]*version{}
	}
	v := &version{server: server, status: "active", updated: at}
	v.name, v.number = rawjson.Get(server, "name").Str, rawjson.Get(server, "version").Str
	r.versions[v.name], r.sorted = append(r.versions[v.name], v), nil
}

// SetStatus makes a version "active", "deprecated" or "deleted".
func (r *Registry) SetStatus(name, number, status, message string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, v := range r.versions[name] {
		if v.number == number {
			v.status, v.message, v.updated = status, message, time.Now()
		}
	}
}

// Fail gives the next requests to these handlers, one each. A nil one lets its request pass.
func (r *Registry) Fail(faults ...http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.faults = faults
}

// Requests returns the path and query of each request since it was last called.
func (r *Registry) Requests() (requests []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	requests, r.requests = r.requests, nil
	return requests
}

func (r *Registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if fault := r.receive(request); fault != nil {
		fault(w, request)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	routes := http.NewServeMux()
	routes.HandleFunc("GET /v0.1/servers", r.list)
	routes.HandleFunc("GET /v0.1/servers/{name}/versions/{version}", r.one)
	routes.ServeHTTP(w, request)
}

func (r *Registry) receive(request *http.Request) (fault http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.requests = append(r.requests, request.URL.RequestURI())
	if len(r.faults) > 0 {
		fault, r.faults = r.faults[0], r.faults[1:]
	}
	return fault
}

// isLatest holds for the newest version that is not deleted, or if all are, for the newest.
func (r *Registry) isLatest(v *version) bool {
	versions := r.versions[v.name]
	for _, other := range slices.Backward(versions) {
		if other.status != "deleted" {
			return other == v
		}
	}
	return v == versions[len(versions)-1]
}

func (r *Registry) view(v *version) json.RawMessage {
	official := rawjson.Object{}.With("status", v.status).With("statusMessage", v.message).
		With("updatedAt", v.updated).With("isLatest", r.isLatest(v))
	meta := rawjson.Object{}.With("io.modelcontextprotocol.registry/official", official.JSON())
	return rawjson.Object{}.With("server", v.server).With("_meta", meta.JSON()).JSON()
}

func (r *Registry) one(w http.ResponseWriter, request *http.Request) {
	number := request.PathValue("version")
	for _, v := range r.versions[request.PathValue("name")] {
		isMeant := v.number == number || number == "latest" && r.isLatest(v)
		if isMeant && v.status != "deleted" {
			_, _ = w.Write(r.view(v))
			return
		}
	}
	http.NotFound(w, request)
}

func (r *Registry) list(w http.ResponseWriter, request *http.Request) {
	query := request.URL.Query()
	limit, _ := strconv.Atoi(query.Get("limit"))
	since, _ := time.Parse(time.RFC3339, query.Get("updated_since"))
	var servers []json.RawMessage
	metadata := rawjson.Object{}
	for _, v := range r.after(query.Get("cursor")) {
		switch {
		case query.Get("version") == "latest" && !r.isLatest(v):
		case !query.Has("updated_since") && v.status == "deleted":
		case v.updated.After(since):
			servers = append(servers, r.view(v))
		}
		if len(servers) == cmp.Or(limit, 30) {
			metadata = metadata.With("nextCursor", v.cursor())
			break
		}
	}
	_, _ = w.Write(rawjson.Object{}.With("servers", rawjson.Array(servers)).With("metadata", metadata.JSON()).JSON())
}

// after returns the versions that follow a cursor.
func (r *Registry) after(cursor string) []*version {
	if r.sorted == nil {
		for _, versions := range r.versions {
			r.sorted = append(r.sorted, versions...)
		}
		slices.SortFunc(r.sorted, func(a, b *version) int { return cmp.Compare(a.cursor(), b.cursor()) })
	}
	byCursor := func(v *version, cursor string) int { return cmp.Compare(v.cursor(), cursor) }
	at, found := slices.BinarySearchFunc(r.sorted, cursor, byCursor)
	if found {
		at++
	}
	return r.sorted[at:]
}
