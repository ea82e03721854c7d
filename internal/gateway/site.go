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

// A gateway that a balancer watches goes on listening after SIGTERM, until no
// request has come for lullTime. Closing at once would reset the connections
// that are on their way in.
const (
	lullTime     = time.Second
	longestLeave = 10 * time.Second
)

// Site is a gateway's place on the network.
type Site struct {
	// Token must come with every request, unless it is empty.
	Token string
	// Hosts are the names beside loopback's that Host and Origin may have.
	Hosts []string

	listener   net.Listener
	isLoopback bool
	gateway    *Gateway
	// via names this gateway in the requests that it makes.
	via      string
	sessions sync.Map // id of an SSE stream → *sseSession
	cancels  rpcserve.Cancels[labelledRequest]
	held     atomic.Int64
	// isWatched is set by the first health check, and wasUsed by any other request.
	isWatched, wasUsed atomic.Bool
}

// Listen takes PORT, :PORT or HOST:PORT, and returns the address in use.
func (s *Site) Listen(address string) (string, error) {
	resolved, err := s.resolve(address)
	if err != nil {
		return "", err
	}
	if s.listener, err = net.ListenTCP("tcp", resolved); err != nil {
		return "", fault.New(fault.Usage, "cannot listen on %s: %v", address, errors.Unwrap(err)).Suggest("choose another port, or 0 for a free one")
	}
	s.isLoopback = resolved.IP.IsLoopback()
	return s.listener.Addr().String(), nil
}

// resolve refuses an address that others can reach without a token.
func (s *Site) resolve(address string) (*net.TCPAddr, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		port = address
	}
	resolved, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err != nil {
		return nil, fault.New(fault.Usage, "cannot listen on %s: %v", address, err).Suggest("give PORT or HOST:PORT, as in --http 8080")
	}
	if !resolved.IP.IsLoopback() && s.Token == "" {
		return nil, fault.New(fault.Usage, "other machines can reach %s, and would get every tool", address).
			Suggest("set MCP_SERVE_TOKEN to a long random secret, or use --http %s", port)
	}
	return resolved, nil
}

// Serve runs until the gateway has drained.
func (s *Site) Serve(ctx context.Context, g *Gateway) error {
	s.gateway, s.via = g, "1.1 mcp-cli-"+rand.Text()
	// The heap is so small that the collector would run every hundred calls.
	// These pages, which are never touched, space it out.
	defer runtime.KeepAlive(make([]byte, 16<<20))
	calls, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	server := &http.Server{
		Handler: s, ReadHeaderTimeout: readTime, IdleTimeout: 10 * time.Minute, MaxHeaderBytes: 64 << 10,
		BaseContext: func(net.Listener) context.Context { return calls }, ErrorLog: log.New(io.Discard, "", 0),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	select {
	case err := <-failed:
		return err
	case <-g.draining.Done():
	}
	defer time.AfterFunc(drainTime, cancel).Stop()
	last, giveUp := context.WithTimeout(context.WithoutCancel(ctx), drainTime+2*time.Second)
	defer giveUp()
	s.awaitLull()
	if server.Shutdown(last) != nil {
		return server.Close()
	}
	return nil
}

func (s *Site) awaitLull() {
	s.wasUsed.Store(s.isWatched.Load())
	for waited := time.Duration(0); s.wasUsed.Swap(false) && waited < longestLeave; waited += lullTime {
		time.Sleep(lullTime)
	}
}

func (s *Site) serveHealth(w http.ResponseWriter) {
	s.isWatched.Store(true)
	if s.gateway.draining.Err() != nil {
		http.Error(w, "draining", http.StatusServiceUnavailable)
	} else {
		fmt.Fprintln(w, "ok")
	}
}
