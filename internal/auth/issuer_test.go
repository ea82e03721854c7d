package auth

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"testing"

	"mcp-cli/internal/config"
)

// These rules are about hosts that no test may reach, so nothing is sent.

func parse(address string) *url.URL {
	parsed, _ := url.Parse(address)
	return parsed
}

func TestIsConfidential(t *testing.T) {
	for address, want := range map[string]bool{
		"https://a.invalid/revoke": true, "http://localhost:1/revoke": true, "http://[::1]/revoke": true,
		"http://a.invalid/revoke": false, "http://localhost.invalid/revoke": false,
	} {
		if isConfidential(parse(address)) != want {
			t.Errorf("%s: want %v", address, want)
		}
	}
}

func TestMayFollow(t *testing.T) {
	for _, test := range []struct {
		method, nextMethod, next string
		want                     bool
	}{
		{"GET", "GET", "https://b.invalid/", true},
		{"GET", "GET", "http://a.invalid/", false},
		{"POST", "POST", "https://a.invalid/moved", true},
		{"POST", "GET", "https://a.invalid/moved", false},
		{"POST", "POST", "https://b.invalid/", false},
	} {
		first := &http.Request{Method: test.method, URL: parse("https://a.invalid/")}
		if mayFollow(first, &http.Request{Method: test.nextMethod, URL: parse(test.next)}) != test.want {
			t.Errorf("%+v", test)
		}
	}
}

func TestMayClaim(t *testing.T) {
	for _, test := range []struct {
		claimed, document string
		want              bool
	}{
		{"https://A.invalid:443/team/mcp/", "https://b.invalid/metadata", true},
		{"https://a.invalid/", "https://a.invalid" + wellKnown, true},
		{"https://a.invalid/", "https://a.invalid/team/metadata", false},
		{"https://a.invalid/", "https://b.invalid" + wellKnown, false},
		{"https://a.invalid", "https://a.invalid/metadata", true},
		{"https://a.invalid/team", "https://a.invalid/team/metadata", true},
		{"https://a.invalid/team/", "https://b.invalid/metadata", true},
		{"https://a.invalid/te", "https://a.invalid" + wellKnown, false},
		{"https://a.invalid/team/other", "https://a.invalid" + wellKnown, false},
		{"https://a.invalid/team/mcp/deeper", "https://a.invalid" + wellKnown, false},
		{"https://b.invalid/team/mcp", "https://a.invalid" + wellKnown, false},
	} {
		if mayClaim(parse("https://a.invalid/team/mcp"), parse(test.claimed), parse(test.document)) != test.want {
			t.Errorf("%+v", test)
		}
	}
}

func TestGuardChecksWrittenAddresses(t *testing.T) {
	public := guard{isServerPublic: true, trustedHost: "localhost:2"}
	for _, test := range []struct {
		address               string
		fromPublic, fromLocal bool
	}{
		{"https://a.invalid/metadata", true, true},
		{"https://203.0.113.7/metadata", true, true},
		{"http://localhost:2/metadata", true, true},
		{"http://localhost:1/metadata", false, true},
		{"https://127.0.0.2/metadata", false, true},
		{"https://[::ffff:127.0.0.1]/metadata", false, true},
		{"http://a.invalid/metadata", false, false},
		{"https://10.1.2.3/metadata", false, false},
		{"https://169.254.1.2/metadata", false, false},
		{"https://[fe80::1%25eth0]/metadata", false, false},
		{"https://0.0.0.0/metadata", false, false},
		{"javascript://localhost/metadata", false, false},
		{"/metadata", false, false},
	} {
		fromPublic, fromLocal := public.check(test.address), guard{}.check(test.address)
		if (fromPublic == nil) != test.fromPublic || (fromLocal == nil) != test.fromLocal {
			t.Errorf("%+v: got %v, and %v", test, fromPublic, fromLocal)
		}
	}
}

func TestCheckDialed(t *testing.T) {
	for dialed, want := range map[string]bool{
		"203.0.113.7:443": true, "[2001:db8::1]:443": true,
		"127.0.0.1:443": false, "[::1]:443": false, "192.168.1.2:443": false, "[::ffff:172.16.0.1]:443": false,
		"169.254.1.2:443": false, "[fd00::1]:443": false, "100.64.0.1:443": false, "0.0.0.0:443": false,
	} {
		if err := checkDialed(parse("https://a.invalid/"), dialed); (err == nil) != want {
			t.Errorf("%s: got %v", dialed, err)
		}
	}
}

func TestIsPublicHost(t *testing.T) {
	private, public := netip.MustParseAddr("10.1.2.3"), netip.MustParseAddr("203.0.113.7")
	hosts := map[string][]netip.Addr{"inner": {private}, "outer": {public}, "both": {private, public}}
	lookup := func(_ context.Context, _, host string) ([]netip.Addr, error) {
		if hosts[host] == nil {
			return nil, errors.New("no such host")
		}
		return hosts[host], nil
	}
	for host, want := range map[string]bool{
		"localhost": false, "inner": false, "outer": true, "both": true, "unknown": true,
	} {
		if isPublicHost(t.Context(), host, lookup) != want {
			t.Errorf("%s: want %v", host, want)
		}
	}
}

func TestUnencryptedTokenWarnsOnce(t *testing.T) {
	for address, want := range map[string]int{
		"http://a.invalid/mcp": 1, "https://a.invalid/mcp": 0, "http://localhost:1/mcp": 0,
	} {
		dir, warnings := t.TempDir(), 0
		newSigner := func() *Signer {
			signer := New(&config.Server{URL: address}, nil)
			signer.dir, signer.Warn = dir, func(string) { warnings++ }
			return signer
		}
		if _, _ = newSigner().Token(t.Context()); warnings != 0 {
			t.Errorf("%s: a warning without a token", address)
		}
		if err := newSigner().Store(t.Context(), "token"); err != nil || warnings != want {
			t.Errorf("%s: storing gave %d warnings, %v", address, warnings, err)
		}
		warnings = 0
		signer := newSigner()
		for range 2 {
			if token, _ := signer.Token(t.Context()); token.Value != "token" || warnings != want {
				t.Errorf("%s: got %q with %d warnings", address, token, warnings)
			}
		}
	}
}
