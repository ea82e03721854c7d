package gateway

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rpcserve"
	"mcp-cli/internal/wire"
)

// ioTimeout bounds the reading of a request, the writing of one event, and the writing of each
// replyChunkBytes of a plain reply.
const ioTimeout = time.Minute

const replyChunkBytes = 1 << 20

func (s *HTTPServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defer extendWriteDeadline(w) // The end of a reply is written after we return.
	if s.gateway.draining.Err() != nil {
		w.Header().Set("Connection", "close")
	}
	path := strings.TrimSuffix(r.URL.Path, "/")
	if path == "/healthz" {
		s.serveHealth(w)
		return
	}
	account := s.admit(w, r)
	if account == nil {
		return
	}
	route := r.Method + " " + path
	if route == "GET /metrics" {
		s.gateway.serveMetrics(w, account)
		return
	}
	s.sawRequest.Store(true)
	from := origin{r.RemoteAddr, account, s.gateway.budgetOf(account)}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(account.valid, cancel)()
	// Only this chain goes on to the servers: none of the client's own headers do.
	via := strings.TrimPrefix(viaChain(r)+", "+s.via, ", ")
	r = r.WithContext(wire.WithHeaders(ctx, http.Header{"Via": {via}}))
	body := &countedBody{ReadCloser: r.Body, quota: from.budget.RequestBytes}
	defer body.release()
	r.Body = body
	switch {
	case route == "POST /mcp":
		s.serveStreamable(w, r, from)
	case route == "GET /sse":
		s.serveSSE(w, r, from)
	case route == "POST /sse" && r.URL.Query().Has(sessionParameter):
		s.postToSSE(w, r, from)
	case path == "/mcp":
		refuseMethod(w, http.MethodPost)
	case path == "/sse", path == "/metrics":
		refuseMethod(w, http.MethodGet)
	default:
		http.Error(w, "The endpoints are /mcp, /sse, /healthz and /metrics.", http.StatusNotFound)
	}
}

func refuseMethod(w http.ResponseWriter, allowed string) {
	w.Header().Set("Allow", allowed)
	http.Error(w, "Method not allowed.", http.StatusMethodNotAllowed)
}

// readMessages answers a bad request itself, and then returns none.
func (s *HTTPServer) readMessages(w http.ResponseWriter, r *http.Request) []jsonrpc.Message {
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != "application/json" {
		http.Error(w, "Content-Type must be application/json.", http.StatusUnsupportedMediaType)
		return nil
	}
	body, err := readBody(w, r)
	if errors.Is(err, errBodyTooLarge) {
		s.gateway.refusals.add(string(fault.TooLarge))
		message := fmt.Sprintf("The request is over the limit of %d MiB.", maxRequestBytes>>20)
		http.Error(w, message, http.StatusRequestEntityTooLarge)
		return nil
	}
	if errors.Is(err, rpcserve.ErrBusy) {
		s.replyBusy(w)
		return nil
	}
	if err != nil {
		http.Error(w, "The request did not arrive whole.", http.StatusBadRequest)
		return nil
	}
	if r.Context().Err() != nil { // Its client was shut out while the body came.
		s.refuseToken(w)
		return nil
	}
	messages, refusal := decode(body)
	if refusal != nil {
		_ = replyJSON(w, http.StatusBadRequest, &jsonrpc.Response{Error: refusal})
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

func (s *HTTPServer) replyBusy(w http.ResponseWriter) {
	s.gateway.refusals.add(reasonBusy)
	_ = replyJSON(w, http.StatusTooManyRequests, &jsonrpc.Response{Error: rpcserve.ErrBusy})
}

// replyJSON fails if the client stops reading for ioTimeout.
func replyJSON(w http.ResponseWriter, status int, response *jsonrpc.Response) error {
	w.Header().Set("Content-Type", "application/json")
	if status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "1")
	}
	w.WriteHeader(status)
	out := bufio.NewWriterSize(deadlineWriter{w}, 512)
	wire.EncodeLine(out, response)
	return out.Flush()
}

// deadlineWriter gives each chunk a deadline of its own, so that a slow client still gets a large reply.
type deadlineWriter struct{ w http.ResponseWriter }

func (d deadlineWriter) Write(p []byte) (written int, _ error) {
	for chunk := range slices.Chunk(p, replyChunkBytes) {
		extendWriteDeadline(d.w)
		n, err := d.w.Write(chunk)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

func extendWriteDeadline(w http.ResponseWriter) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(ioTimeout))
}
