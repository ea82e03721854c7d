package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"mcp-cli/internal/build"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/registry/serverjson"
	"mcp-cli/internal/text"
)

const (
	requestTimeout = 30 * time.Second
	maxAnswerSize  = 16 << 20
	maxRetryDelay  = 10 * time.Second
)

// errNotFound is the cause of the error for a status of 404.
var errNotFound = errors.New("not found")

// page is a part of the registry's list.
type page struct {
	Servers []json.RawMessage `json:"servers"`
	// Next is the cursor of the following page, or "" on the last.
	Next string `json:"next"`
	// Date is when the registry answered, by its own clock.
	Date time.Time `json:"date"`
	// Since is the time after which the list has changes. It is zero for the list of all servers.
	Since time.Time `json:"since"`
}

// fetchPage asks for the latest versions or, unless since is zero, for all versions that have changed.
//
// Changes are not narrowed to the latest versions. When a latest version is deleted, the one before takes its
// place without counting as changed, so such a list would have neither.
func (r *Registry) fetchPage(ctx context.Context, since time.Time, cursor string) (page, error) {
	address := *r.list
	query := address.Query()
	query.Set("limit", "100")
	if since.IsZero() {
		query.Set("version", "latest")
	} else {
		query.Set("updated_since", since.UTC().Format(time.RFC3339))
	}
	if cursor != "" {
		query.Set("cursor", cursor)
	}
	address.RawQuery = query.Encode()
	body, header, err := r.get(ctx, &address)
	if err != nil {
		return page{}, err
	}
	answer := rawjson.Parse(body)
	servers := answer.Get("servers")
	if !servers.IsArray() && servers.Raw != "null" {
		return page{}, r.failure("sent no list of servers")
	}
	fetched := page{Next: answer.Get("metadata.nextCursor").Str, Since: since}
	for _, server := range servers.Array() {
		fetched.Servers = append(fetched.Servers, json.RawMessage(server.Raw))
	}
	if fetched.Date, err = http.ParseTime(header.Get("Date")); err != nil {
		fetched.Date = time.Now()
	}
	return fetched, nil
}

// fetchServer asks for one version of a server, which may be "latest". A deleted one is errNotFound.
func (r *Registry) fetchServer(ctx context.Context, name, version string) (serverjson.Server, error) {
	address := *r.list
	address.RawPath = r.list.EscapedPath() + "/" + url.PathEscape(name) + "/versions/" + url.PathEscape(version)
	address.Path += "/" + name + "/versions/" + version
	body, _, err := r.get(ctx, &address)
	if err != nil {
		return serverjson.Server{}, err
	}
	server, err := serverjson.Parse(body)
	if err != nil || server.Name != name || version != latest && server.Version != version {
		return serverjson.Server{}, r.failure("did not answer with the server that was asked for")
	}
	if server.IsDeleted() {
		return serverjson.Server{}, errNotFound
	}
	return server, nil
}

// get returns the JSON at an address. It asks again while the registry says that it is busy.
func (r *Registry) get(ctx context.Context, address *url.URL) ([]byte, http.Header, error) {
	for attempt, delay := 0, r.options.RetryDelay; ; attempt, delay = attempt+1, min(2*delay, maxRetryDelay) {
		body, status, header, err := request(ctx, address)
		isBusy := status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
		switch {
		case ctx.Err() != nil:
			return nil, nil, context.Cause(ctx)
		case err != nil:
			return nil, nil, r.failure("could not be read: %s", serverjson.Printable(err.Error()))
		case status == http.StatusNotFound:
			return nil, nil, r.failure("answered 404 Not Found").Because(errNotFound)
		case status == http.StatusOK && !json.Valid(body):
			return nil, nil, r.failure("did not answer with JSON")
		case status == http.StatusOK:
			return body, header, nil
		case !isBusy || attempt >= r.options.Retries:
			return nil, nil, r.failure("answered %d %s", status, http.StatusText(status)).Because(statusError(status))
		}
		seconds, _ := strconv.ParseUint(header.Get("Retry-After"), 10, 16)
		select {
		case <-time.After(max(delay, min(time.Duration(seconds)*time.Second, maxRetryDelay))):
		case <-ctx.Done():
		}
	}
}

// statusError is the cause of the error for an HTTP status.
type statusError int

func (s statusError) Error() string { return http.StatusText(int(s)) }

func request(ctx context.Context, address *url.URL) (body []byte, status int, _ http.Header, _ error) {
	ctx, cancel := context.WithTimeoutCause(ctx, requestTimeout, fmt.Errorf("no answer in %v", requestTimeout))
	defer cancel()
	asked, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, 0, nil, errors.Unwrap(err) // The outer error quotes the address, which may hold a secret.
	}
	asked.Header.Set("Accept", "application/json")
	asked.Header.Set("User-Agent", build.Name)
	response, err := http.DefaultClient.Do(asked)
	if err != nil {
		return nil, 0, nil, errors.Unwrap(err)
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxAnswerSize+1))
	if len(body) > maxAnswerSize {
		err = fmt.Errorf("an answer is over %s", text.Size(maxAnswerSize))
	}
	return body, response.StatusCode, response.Header, err
}

func (r *Registry) failure(format string, args ...any) *fault.Error {
	failure := fault.New(fault.ConnectionFailed, "the registry at %s %s", r.Host(), fmt.Sprintf(format, args...))
	if r.options.URL != "" {
		return failure.Suggest("check MCP_REGISTRY_URL and the network, and try again")
	}
	return failure.Suggest("check the network, and try again")
}
