package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
)

// PageOpener sends the user to the sign-in page. It returns a channel for the redirect's address if the user may
// paste that, or else nil. With needsPaste, the redirect cannot reach us in any other way.
type PageOpener func(page string, needsPaste bool) (pasted <-chan string)

// callback is the address to which the issuer sends the browser back.
type callback struct {
	url, path string
	// listener is nil if the address is not this machine's.
	listener net.Listener
	server   http.Server
}

// listen opens the callback that the entry asks for. The earlier URL is that of the last sign-in.
func (s *Signer) listen(earlierURL string) (*callback, error) {
	settings := s.server.OAuth
	written := settings.RedirectURI
	if written == "" && settings.CallbackPort != 0 {
		written = "http://localhost/callback" // Issuers' consoles and other clients spell it so.
	} else if written == "" {
		written = "http://127.0.0.1/callback"
	}
	address, err := parseRedirectURI(written)
	if err != nil {
		return nil, fault.New(fault.ConfigInvalid, "server %q: %v", s.server.Name, err).
			Suggest(`write it as it is registered, such as "http://localhost:8080/callback"`)
	}

	c := &callback{url: written, path: cmp.Or(address.Path, "/")}
	isLocal := address.Scheme == "http"
	host := "127.0.0.1"
	if isLocal && net.ParseIP(address.Hostname()) != nil {
		host = address.Hostname()
	}
	portKey := "callbackPort"
	switch {
	case isLocal && address.Port() != "":
		portKey = "redirectUri"
		c.listener, err = net.Listen("tcp", net.JoinHostPort(host, address.Port()))
	case settings.CallbackPort != 0:
		c.listener, err = net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(settings.CallbackPort)))
	case isLocal:
		c.listener, err = listenOnFreePort(host, earlierURL)
	}
	if err != nil {
		return nil, fault.New(fault.AuthRequired, "cannot wait for the browser: %v", err).
			Suggest(`free that port, or change %q in the entry of %s`, portKey, s.server.Name)
	}
	if isLocal && address.Port() == "" { // An issuer must allow any port on loopback (RFC 8252, section 7.3).
		address.Host = net.JoinHostPort(address.Hostname(), strconv.Itoa(c.listener.Addr().(*net.TCPAddr).Port))
		c.url = address.String()
	}
	return c, nil
}

// parseRedirectURI takes the addresses that MCP allows: http on loopback, and https.
func parseRedirectURI(written string) (*url.URL, error) {
	address, err := url.Parse(written)
	if err != nil || address.Hostname() == "" || strings.Contains(written, "#") {
		return nil, errors.New(`"redirectUri" must be a whole URL without a fragment`)
	}
	isLocal := address.Scheme == "http" && protocol.IsLoopback(address.Hostname())
	if !isLocal && address.Scheme != "https" {
		return nil, errors.New(`"redirectUri" must be http:// on loopback, or https://`)
	}
	return address, nil
}

// listenOnFreePort prefers the port of the last sign-in, for which the client is registered.
func listenOnFreePort(host, earlierURL string) (net.Listener, error) {
	if earlier, err := url.Parse(earlierURL); err == nil && earlier.Port() != "" {
		if listener, err := net.Listen("tcp", net.JoinHostPort(host, earlier.Port())); err == nil {
			return listener, nil
		}
	}
	return net.Listen("tcp", net.JoinHostPort(host, "0"))
}

func (c *callback) close() {
	if c.listener == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	_ = c.server.Shutdown(ctx)
	_ = c.listener.Close()
}

// await returns the query of the redirect. It ignores requests without the
// page's state, which anyone may send, and those for another path (RFC 8252).
func (c *callback) await(ctx context.Context, page *url.URL, openPage PageOpener) (url.Values, error) {
	state := page.Query().Get("state")
	returned := make(chan url.Values, 1)
	c.server.ReadHeaderTimeout = issuerTimeout
	c.server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != c.path || r.URL.Query().Get("state") != state {
			http.Error(w, "This is not the sign-in that mcp-cli is waiting for.", http.StatusBadRequest)
			return
		}
		fmt.Fprintln(w, "You can close this page, and go back to the terminal.")
		select {
		case returned <- r.URL.Query():
		default:
		}
	})
	if c.listener != nil {
		go func() { _ = c.server.Serve(c.listener) }()
	}
	var query url.Values
	select {
	case query = <-returned:
	case address := <-openPage(page.String(), c.listener == nil):
		address, _, _ = strings.Cut(strings.Trim(address, " \t\r\n'\""), "#")
		query, _ = url.ParseQuery(address[strings.Index(address, "?")+1:])
		if query.Get("state") != state {
			return nil, errors.New("that is not the whole address that this sign-in ended at")
		}
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	return query, nil
}
