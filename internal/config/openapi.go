package config

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"mcp-cli/internal/protocol"
)

func (r *entryReader) readOpenAPI() {
	s := r.server
	s.OpenAPI = strings.TrimSpace(r.text("openapi"))
	if s.OpenAPI == "" {
		return // Other tools' entries have an "auth" of their own, which must not be read as ours.
	}
	if !strings.Contains(s.OpenAPI, "://") {
		s.OpenAPI = r.absolute(s.OpenAPI)
	}
	s.BaseURL = strings.TrimSpace(r.text("baseUrl"))
	s.Auth = r.stringMap("auth")
}

func (r *entryReader) checkOpenAPI() {
	s := r.server
	if s.hasTransportKeys() {
		r.fail(`"openapi" goes without "command", "url", "type" and "protocolVersion"; ` +
			`the API's address is "baseUrl"`)
	}
	if err := protocol.CheckAPI(s.OpenAPI, s.BaseURL, s.Headers); err != nil {
		r.fail("%v", err)
	}
	for _, scheme := range slices.Sorted(maps.Keys(s.Auth)) {
		if strings.ContainsFunc(strings.TrimSpace(s.Auth[scheme]), unicode.IsControl) {
			r.fail(`the value of %q in "auth" holds a line break or a control character`, scheme)
		}
	}
}
