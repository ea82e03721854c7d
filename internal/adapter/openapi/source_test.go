package openapi

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"mcp-cli/internal/config"
)

func TestHeadersReachOnlyADocumentAtTheAPI(t *testing.T) {
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.Header.Get("X-Key"))
	}))
	defer host.Close()
	address, _ := url.Parse(host.URL)
	for base, want := range map[string]string{host.URL + "/v1": "secret", "http://127.0.0.1:1": "", "": ""} {
		entry := &config.Server{BaseURL: base, Headers: map[string]string{"X-Key": "secret"}}
		got, _, err := download(t.Context(), entry, address)
		if err != nil || string(got) != want {
			t.Errorf("with the base URL %q, the document's host got %q, want %q (%v)", base, got, want, err)
		}
	}
}
