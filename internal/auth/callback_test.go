package auth

import (
	"net/http"
	"net/url"
	"regexp"
	"testing"

	"mcp-cli/internal/config"
)

func TestCallbackTakesOnlyItsOwnRedirect(t *testing.T) {
	redirect, err := New(&config.Server{}, nil).listen("")
	if err != nil {
		t.Fatal(err)
	}
	defer redirect.close()
	query, err := redirect.await(t.Context(), &url.URL{RawQuery: "state=s"}, func(string, bool) <-chan string {
		ends := []string{"?state=other&code=wrong", "/other?state=s&code=wrong", "?state=s&code=right"}
		for _, rest := range ends {
			response, err := http.Get(redirect.url + rest)
			if err != nil {
				t.Fatal(err)
			}
			_ = response.Body.Close()
		}
		return nil
	})
	if err != nil || query.Get("code") != "right" {
		t.Errorf("got %v, %v", query, err)
	}
}

func TestRedirectURI(t *testing.T) {
	for _, test := range []struct {
		written, pattern string
		isHeard          bool
	}{
		{"http://localhost", `^http://localhost:\d+$`, true},
		{"http://127.0.0.1/oauth/done?a=b", `^http://127.0.0.1:\d+/oauth/done\?a=b$`, true},
		{"https://a.invalid/done", `^https://a.invalid/done$`, false},
		{"https://localhost:8443/done", `^https://localhost:8443/done$`, false},
	} {
		redirect, err := New(&config.Server{OAuth: config.OAuth{RedirectURI: test.written}}, nil).listen("")
		if err != nil {
			t.Fatal(err)
		}
		redirect.close()
		if !regexp.MustCompile(test.pattern).MatchString(redirect.url) || test.isHeard != (redirect.listener != nil) {
			t.Errorf("%+v: got %s, %v", test, redirect.url, redirect.listener)
		}
	}
	for _, written := range []string{"/done", "http://a.invalid/done", "http://localhost/#done", "app://done", "%"} {
		if _, err := parseRedirectURI(written); err == nil {
			t.Errorf("%s was taken", written)
		}
	}
}
