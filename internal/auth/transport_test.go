package auth

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
)

func TestPublicServerCannotReachLoopback(t *testing.T) {
	var requests atomic.Int32
	local := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer local.Close()
	public := guard{isServerPublic: true}
	if _, err := public.sendJSON(t.Context(), local.URL, nil); err == nil || isTemporary(err) {
		t.Errorf("by its address: got %v", err)
	}
	// This skips the check of the written address, as a host's name would pass it.
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, local.URL, nil)
	response, err := public.transportFor(request).RoundTrip(request)
	if err == nil {
		_ = response.Body.Close()
	}
	if err == nil || isTemporary(err) {
		t.Errorf("when dialed: got %v", err)
	}
	if _, err := (guard{}).sendJSON(t.Context(), local.URL, nil); err != nil || requests.Load() != 1 {
		t.Errorf("got %d requests, %v; want only the one for a local server", requests.Load(), err)
	}
}
