package wire

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func setCookies(jar *CookieJar, lines ...string) {
	from := httptest.NewRequest(http.MethodPost, "https://example.com/mcp", nil).URL
	jar.takeFrom(&http.Response{Header: http.Header{"Set-Cookie": lines}}, from)
}

func cookiesFor(jar *CookieJar, address string, configured ...string) string {
	request := httptest.NewRequest(http.MethodPost, address, nil)
	request.Header["Cookie"] = configured
	jar.addTo(request)
	return request.Header.Get("Cookie")
}

func TestCookiesGoBackOnlyWhereTheyCameFrom(t *testing.T) {
	jar := new(CookieJar)
	setCookies(jar, "a=old", `b="q"; Path=/mcp; Domain=example.com`, "gone=1", "past=1", "c=3; Path=/mc; Max-Age=60")
	setCookies(jar, "a=1", "gone=; Max-Age=0", "past=; Expires=Thu, 01 Jan 1970 00:00:00 GMT")
	for _, jar := range []*CookieJar{jar, ReadCookieJar(jar.Changes())} {
		for address, want := range map[string]string{
			"https://example.com/mcp":       `a=1; b="q"`,
			"https://EXAMPLE.com:443/mcp/x": `a=1; b="q"`,
			"https://example.com/mc":        "a=1; c=3",
			"https://example.com:8443/mcp":  "",
			"https://api.example.com/mcp":   "",
			"http://example.com/mcp":        "",
		} {
			if got := cookiesFor(jar, address); got != want {
				t.Errorf("%s gets %q, want %q", address, got, want)
			}
		}
		if got := cookiesFor(jar, "https://example.com/mcp", "a=mine"); got != `a=mine; b="q"` {
			t.Errorf("beside the entry's own: %q", got)
		}
		if setCookies(jar, "a=1"); jar.Changes() != nil {
			t.Error("the same cookie again counts as a change")
		}
	}
}

func TestCookieJarIsBounded(t *testing.T) {
	jar := new(CookieJar)
	for i := range 2 * maxCookies {
		setCookies(jar, fmt.Sprintf("c%d=1", i), "huge="+strings.Repeat("x", maxCookieBytes))
	}
	got := cookiesFor(jar, "https://example.com/")
	if strings.Count(got, "=") != maxCookies || !strings.HasSuffix(got, "c99=1") {
		t.Errorf("got %.400q", got)
	}
}
