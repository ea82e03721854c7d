package wire

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"mcp-cli/internal/rawjson"
)

const (
	// maxCookies and maxCookieBytes are what RFC 6265 asks a client to hold for one server.
	maxCookies     = 50
	maxCookieBytes = 4096
	// minMaskedLength keeps short values, which are no secrets, from masking ordinary words.
	minMaskedLength = 6
)

// CookieJar holds the cookies of one connection, such as those by which a load balancer finds a session's node.
// Unlike a browser's, it returns a cookie only to the very origin that set it. The zero value is empty.
type CookieJar struct {
	mu         sync.Mutex
	cookies    []cookie
	hasChanged bool
}

type cookie struct {
	origin, path string
	// name and value are as they are sent, with any quotes.
	name, value string
	// expires is in Unix seconds, or zero for never.
	expires int64
	// earlierValue is still masked, since a response may repeat it as it sets the next.
	earlierValue string
}

func (c cookie) hasExpired() bool { return c.expires != 0 && c.expires <= time.Now().Unix() }

// appliesTo follows the path-match of RFC 6265, section 5.1.4. A cookie without a path is for the whole origin.
func (c cookie) appliesTo(address *url.URL) bool {
	rest, hasPrefix := strings.CutPrefix(address.EscapedPath(), strings.TrimSuffix(c.path, "/"))
	isBelow := hasPrefix && (rest == "" || rest[0] == '/')
	return isBelow && c.origin == originOf(address) && !c.hasExpired()
}

// ReadCookieJar decodes what Changes returned. Any other text gives an empty jar.
func ReadCookieJar(data []byte) *CookieJar {
	jar := new(CookieJar)
	if len(data) == 0 || rawjson.Check("", data) != nil {
		return jar
	}
	for stored := range rawjson.Elements(rawjson.Parse(data)) {
		jar.cookies = append(jar.cookies, cookie{
			origin: stored.Get("origin").Str, path: stored.Get("path").Str,
			name: stored.Get("name").Str, value: stored.Get("value").Str, expires: stored.Get("expires").Int(),
		})
	}
	return jar
}

// Changes returns all the cookies as JSON if any has changed since the last call, and else nil.
func (j *CookieJar) Changes() json.RawMessage {
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.hasChanged {
		return nil
	}
	j.hasChanged = false
	var all []json.RawMessage
	for _, c := range j.cookies {
		if !c.hasExpired() {
			all = append(all, rawjson.Object{}.With("origin", c.origin).With("path", c.path).
				With("name", c.name).With("value", c.value).With("expires", c.expires).JSON())
		}
	}
	return rawjson.Array(all)
}

// Redact hides the cookies' values in a message. The jar may be nil.
func (j *CookieJar) Redact(message string) string {
	if j == nil {
		return message
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, c := range j.cookies {
		for _, value := range []string{c.value, c.earlierValue} {
			if value = strings.Trim(value, `"`); len(value) >= minMaskedLength {
				message = strings.ReplaceAll(message, value, masked)
			}
		}
	}
	return message
}

// addTo puts the cookies in a request, after those that its entry's own Cookie header has. Those win.
func (j *CookieJar) addTo(request *http.Request) {
	j.mu.Lock()
	defer j.mu.Unlock()
	var pairs []string
	for _, c := range j.cookies {
		if _, err := request.Cookie(c.name); err != nil && c.appliesTo(request.URL) {
			pairs = append(pairs, c.name+"="+c.value)
		}
	}
	if len(pairs) > 0 {
		request.Header.Set("Cookie", strings.Join(append(request.Header.Values("Cookie"), pairs...), "; "))
	}
}

// takeFrom stores the cookies that a response from an address sets.
func (j *CookieJar) takeFrom(response *http.Response, address *url.URL) {
	for _, set := range response.Cookies() {
		taken := cookie{origin: originOf(address), path: set.Path, name: set.Name, value: set.Value}
		if set.Quoted {
			taken.value = `"` + set.Value + `"`
		}
		if !strings.HasPrefix(set.Path, "/") {
			taken.path = "/"
		}
		if set.MaxAge != 0 { // It is negative for a cookie that is to be deleted.
			taken.expires = time.Now().Unix() + int64(min(set.MaxAge, 1<<30))
		} else if !set.Expires.IsZero() {
			taken.expires = max(set.Expires.Unix(), 1)
		}
		if len(taken.name)+len(taken.value)+len(taken.path) <= maxCookieBytes {
			j.put(taken)
		}
	}
}

// put replaces the cookie of that name and place, or else adds it in place of the oldest if the jar is full.
func (j *CookieJar) put(taken cookie) {
	j.mu.Lock()
	defer j.mu.Unlock()
	i := slices.IndexFunc(j.cookies, func(c cookie) bool {
		return c.name == taken.name && c.path == taken.path && c.origin == taken.origin
	})
	if i < 0 {
		j.cookies = append(j.cookies[max(0, len(j.cookies)+1-maxCookies):], taken)
		j.hasChanged = true
		return
	}
	if earlier := j.cookies[i]; earlier.value != taken.value || earlier.expires != taken.expires {
		taken.earlierValue = earlier.value
		j.cookies[i] = taken
		j.hasChanged = true
	}
}
