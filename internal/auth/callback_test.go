package auth

import (
	"net/http"
	"net/url"
	"testing"

	"mcp-cli/internal/config"
)

func TestCallbackTakesOnlyItsOwnRedirect(t *testing.T) {
	redirect, err := New(&config.Server{}, nil).listen("")
	if err != nil {
		t.Fatal(err)
	}
	defer redirect.close()
	query, err := redirect.await(t.Context(), &url.URL{RawQuery: "state=s"}, func(string) <-chan string {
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
