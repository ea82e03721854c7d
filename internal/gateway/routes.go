package gateway

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/wire"
)

// ioTimeout bounds the reading of a request, and the writing of one event.
const ioTimeout = time.Minute

func (s *HTTPServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s.gateway.draining.Err() != nil {
		w.Header().Set("Connection", "close")
	}
	path := strings.TrimSuffix(r.URL.Path, "/")
	if path == "/healthz" {
		s.serveHealth(w)
		return
	}
	if !s.checkAccess(w, r) {
		return
	}
	s.sawRequest.Store(true)
	// Only this chain goes on to the servers: none of the client's own headers do.
	via := strings.TrimPrefix(viaChain(r)+", "+s.via, ", ")
	r = r.WithContext(wire.WithHeaders(r.Context(), http.Header{"Via": {via}}))
	body := &countedBody{ReadCloser: r.Body, sum: &s.openBodyBytes}
	defer body.release()
	r.Body = body
	route := r.Method + " " + path
	switch {
	case route == "POST /mcp":
		s.serveStreamable(w, r)
	case route == "GET /sse":
		s.serveSSE(w, r)
	case route == "POST /sse" && r.URL.Query().Has(sessionParameter):
		s.postToSSE(w, r)
	case path == "/mcp":
		refuseMethod(w, http.MethodPost)
	case path == "/sse":
		refuseMethod(w, http.MethodGet)
	default:
		http.Error(w, "The endpoints are /mcp, /sse and /healthz.", http.StatusNotFound)
	}
}

func refuseMethod(w http.ResponseWriter, allowed string) {
	w.Header().Set("Allow", allowed)
	http.Error(w, "Method not allowed.", http.StatusMethodNotAllowed)
}

// readMessages answers a bad request itself, and then returns none.
func readMessages(w http.ResponseWriter, r *http.Request) []jsonrpc.Message {
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != "application/json" {
		http.Error(w, "Content-Type must be application/json.", http.StatusUnsupportedMediaType)
		return nil
	}
	body, err := readBody(w, r)
	if errors.Is(err, errBodyTooLarge) {
		message := fmt.Sprintf("The request is over the limit of %d MiB.", maxRequestBytes>>20)
		http.Error(w, message, http.StatusRequestEntityTooLarge)
		return nil
	}
	if busy, isBusy := errors.AsType[*jsonrpc.Error](err); isBusy {
		replyJSON(w, http.StatusTooManyRequests, &jsonrpc.Response{Error: busy})
		return nil
	}
	if err != nil {
		http.Error(w, "The request did not arrive whole.", http.StatusBadRequest)
		return nil
	}
	messages, refusal := decode(body)
	if refusal != nil {
		replyJSON(w, http.StatusBadRequest, &jsonrpc.Response{Error: refusal})
	}
	return messages
}

var errBodyTooLarge = errors.New("the body is too large")

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength > maxRequestBytes {
		return nil, errBodyTooLarge
	}
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(ioTimeout))
	body, err := io.ReadAll(io.LimitReader(r.Body, maxRequestBytes+1))
	if err == nil {
		_ = control.SetReadDeadline(time.Time{})
	}
	if len(body) > maxRequestBytes {
		return nil, errBodyTooLarge
	}
	return body, err
}

func replyJSON(w http.ResponseWriter, status int, response *jsonrpc.Response) {
	w.Header().Set("Content-Type", "application/json")
	if status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "1")
	}
	w.WriteHeader(status)
	out := bufio.NewWriterSize(w, 512)
	wire.EncodeLine(out, response)
	_ = out.Flush()
}
