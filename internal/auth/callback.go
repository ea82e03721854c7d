package auth

import (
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
)

// PageOpener sends the user to the sign-in page. It returns a channel for the
// redirect's address if the user may paste that, or else nil.
type PageOpener func(page string) (pasted <-chan string)

// callback is the loopback address to which the issuer sends the browser back.
type callback struct {
	url      string
	listener net.Listener
	server   http.Server
}

// listen opens the callback on the entry's port. Without one it prefers the port
// of the last sign-in, for which the client is registered.
func (s *Signer) listen(earlierURL string) (*callback, error) {
	host, port := "127.0.0.1", "0"
	if fixed := s.server.OAuth.CallbackPort; fixed != 0 {
		host, port = "localhost", strconv.Itoa(fixed) // Issuers' consoles and other clients spell it so.
	} else if earlier, err := url.Parse(earlierURL); err == nil && earlier.Port() != "" {
		port = earlier.Port()
	}
	listener, err := net.Listen("tcp", "127.0.0.1:"+port)
	if err != nil && s.server.OAuth.CallbackPort == 0 {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, fault.New(fault.AuthRequired, "cannot wait for the browser: %v", err).
			Suggest(`free that port, or change "callbackPort" in the entry of %s`, s.server.Name)
	}
	address := fmt.Sprintf("http://%s:%d/callback", host, listener.Addr().(*net.TCPAddr).Port)
	return &callback{url: address, listener: listener}, nil
}

func (c *callback) close() {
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
		if r.URL.Path != "/callback" || r.URL.Query().Get("state") != state {
			http.Error(w, "This is not the sign-in that mcp-cli is waiting for.", http.StatusBadRequest)
			return
		}
		fmt.Fprintln(w, "You can close this page, and go back to the terminal.")
		select {
		case returned <- r.URL.Query():
		default:
		}
	})
	go func() { _ = c.server.Serve(c.listener) }()
	var query url.Values
	select {
	case query = <-returned:
	case address := <-openPage(page.String()):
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
