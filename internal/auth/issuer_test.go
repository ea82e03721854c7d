package auth

import (
	"net/http"
	"net/url"
	"testing"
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
		{"https://b.invalid/team/mcp", "https://a.invalid" + wellKnown, false},
	} {
		if mayClaim(parse("https://a.invalid/team/mcp"), parse(test.claimed), parse(test.document)) != test.want {
			t.Errorf("%+v", test)
		}
	}
}
