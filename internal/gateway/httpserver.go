package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rpcserve"
)

// Behind a load balancer, a gateway goes on listening after SIGTERM until no
// request has come for quietPeriod, and at most for maxLinger. Closing at once
// would reset the connections that are on their way in.
const (
	quietPeriod = time.Second
	maxLinger   = 10 * time.Second
)

// HTTPServer serves a gateway over Streamable HTTP and HTTP+SSE. Call Listen, and then Serve.
type HTTPServer struct {
	// Hosts are the names beside loopback's that Host and Origin may have.
	Hosts []string

	listener   net.Listener
	isLoopback bool
	gateway    *Gateway
	// via names this gateway in the requests that it makes.
	via      string
	sessions sync.Map // id of an SSE stream → *sseSession
	cancels  rpcserve.Cancels[requestKey]
	// isHealthChecked is set by the first health check, and sawRequest by any other request.
	isHealthChecked, sawRequest atomic.Bool
}

// Listen takes PORT, :PORT or HOST:PORT, and returns the address in use.
func (s *HTTPServer) Listen(g *Gateway, address string) (string, error) {
	s.gateway = g
	resolved, err := resolve(address, g.NeedsToken())
	if err != nil {
		return "", err
	}
	if s.listener, err = net.ListenTCP("tcp", resolved); err != nil {
		return "", fault.New(fault.Usage, "cannot listen on %s: %v", address, errors.Unwrap(err)).
			Suggest("choose another port, or 0 for a free one")
	}
	s.isLoopback = resolved.IP.IsLoopback()
	return s.listener.Addr().String(), nil
}

// resolve refuses an address that others can reach without a token.
func resolve(address string, needsToken bool) (*net.TCPAddr, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		port = address
	}
	resolved, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err != nil {
		return nil, fault.New(fault.Usage, "cannot listen on %s: %v", address, err).
			Suggest("give PORT or HOST:PORT, as in --http 8080")
	}
	if !resolved.IP.IsLoopback() && !needsToken {
		return nil, fault.New(fault.Usage, "other machines can reach %s, and would get every tool", address).
			Suggest("run mcp-cli auth token NAME, set MCP_SERVE_TOKEN to a long random secret, or use --http %s", port)
	}
	return resolved, nil
}

// Serve runs until the gateway has drained.
func (s *HTTPServer) Serve(ctx context.Context) error {
	s.via = "1.1 mcp-cli-" + rand.Text()
	// The heap is so small that the collector would run every hundred calls.
	// These pages, which are never touched, space it out.
	defer runtime.KeepAlive(make([]byte, 16<<20))
	calls, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	server := &http.Server{
		Handler:           s,
		ReadHeaderTimeout: ioTimeout,
		IdleTimeout:       10 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		BaseContext:       func(net.Listener) context.Context { return calls },
		ErrorLog:          log.New(io.Discard, "", 0),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	select {
	case err := <-failed:
		return err
	case <-s.gateway.draining.Done():
	}
	defer time.AfterFunc(drainTimeout, cancel).Stop()
	shutdown, giveUp := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer giveUp()
	s.awaitQuiet()
	if server.Shutdown(shutdown) != nil {
		return server.Close()
	}
	return nil
}

// awaitQuiet returns at once unless a health check has shown that there is a load balancer.
func (s *HTTPServer) awaitQuiet() {
	if !s.isHealthChecked.Load() {
		return
	}
	for range maxLinger / quietPeriod {
		s.sawRequest.Store(false)
		time.Sleep(quietPeriod)
		if !s.sawRequest.Load() {
			return
		}
	}
}

func (s *HTTPServer) serveHealth(w http.ResponseWriter) {
	s.isHealthChecked.Store(true)
	if s.gateway.draining.Err() != nil {
		http.Error(w, "draining", http.StatusServiceUnavailable)
	} else {
		fmt.Fprintln(w, "ok")
	}
}
