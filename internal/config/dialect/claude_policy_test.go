package dialect

import "testing"

func TestMatchesURL(t *testing.T) {
	for _, test := range []struct {
		pattern, address string
		want             bool
	}{
		{"https://a.test/*", "https://a.test", true},
		{"https://a.test", "https://a.test/deep/path", true},
		{"https://A.test/*", "https://user@a.TEST.:443/m", true},
		{"https://a.test/*", "https://a.test:8443/m", false},
		{"https://a.test/*", "http://a.test/m", false},
		{"https://a.test/m", "https://a.test/m?key=1", true},
		{"https://a.test/M", "https://a.test/m", false},
		{"https://*.a.test/*", "https://b.c.a.test:1/m", true},
		{"https://*.a.test/*", "https://b.test/c.a.test/", false},
		{"https://a.test/*", "https://a.test@b.test/m", false},
		{"http://localhost:*/*", "http://localhost:3000/m", true},
		{"http://localhost:*", "http://localhost/m", true},
		{"*://[::1]/*", "http://[::1]/m", true},
		{"*a.test*", "https://a.test/m", true},
	} {
		if got := matchesURL(test.pattern, test.address); got != test.want {
			t.Errorf("%s on %s gives %v", test.pattern, test.address, got)
		}
	}
}
