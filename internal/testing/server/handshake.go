package server

import "slices"

// firstModern is the first revision without an initialize handshake.
const firstModern = "2026-07-28"

func (s *server) speaksModern() bool { return s.revisions[0] >= firstModern }

func (s *server) legacyRevisions() []string {
	return slices.DeleteFunc(slices.Clone(s.revisions), func(revision string) bool { return revision >= firstModern })
}

// checkRequest says why a request breaks the rules of the server's revisions, or
// is nil. The server is strict, so that a sloppy client fails its tests.
func (s *server) checkRequest(from *peer, m message) *failure {
	requested := m.meta("protocolVersion").Str
	modern := m.isModern() && s.speaksModern()
	switch {
	case s.handler(m.method, modern) == nil:
		return &failure{Code: methodNotFound, Message: "Method not found"}
	case modern && !slices.Contains(s.revisions, requested), !modern && len(s.legacyRevisions()) == 0:
		data := object{"supported": s.revisions, "requested": requested}
		return &failure{unsupportedRevision, "Unsupported protocol version", data}
	case modern && !m.meta("clientCapabilities").IsObject():
		return &failure{Code: invalidParams, Message: "_meta lacks the client's capabilities"}
	case !modern && m.method != "initialize" && m.method != "ping" && !from.initialized.Load():
		return &failure{Code: invalidRequest, Message: "Server not initialized"}
	}
	return nil
}

func initialize(r *request) any {
	spoken := r.legacyRevisions()
	revision := r.params.Get("protocolVersion").Str
	if !slices.Contains(spoken, revision) {
		revision = spoken[0]
	}
	r.from.capabilities.Store(r.params.Get("capabilities").Raw)
	return r.withCapabilities(object{"protocolVersion": revision, "serverInfo": r.info()})
}

func discover(r *request) any {
	return r.withCapabilities(object{
		"supportedVersions": r.revisions,
		"_meta":             object{"io.modelcontextprotocol/serverInfo": r.info()},
	})
}

func (s *server) info() object {
	info := object{"name": s.name, "version": "1.0.0"}
	if s.title != "" {
		info["title"] = s.title
	}
	return info
}

func (r *request) withCapabilities(result object) object {
	offered := object{"tools": object{"listChanged": true}}
	if r.full {
		offered["resources"] = object{"listChanged": true, "subscribe": !r.faults[noSubscribe]}
		offered["prompts"] = object{"listChanged": true}
		offered["completions"] = object{}
		offered["logging"] = object{}
		if r.isModern() {
			offered["extensions"] = object{tasksExtension: object{}}
		} else {
			offered["tasks"] = object{"cancel": object{}, "requests": object{"tools": object{"call": object{}}}}
		}
	}
	if r.skills != "" {
		offered["resources"] = object{}
		offered["extensions"] = object{skillsExtension: object{"directoryRead": true}}
	}
	result["capabilities"] = offered
	if r.instructions != "" {
		result["instructions"] = r.instructions
	}
	return result
}
