// Package chat is a small agent loop on an OpenAI-compatible endpoint.
package chat

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"time"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/wire"
)

const (
	maxRetries    = 4
	maxRetryDelay = time.Minute
	// defaultReadTimeout allows for a local model that has to load.
	defaultReadTimeout = 5 * time.Minute
	// maxErrorBody is how much is read of a response with an error status.
	maxErrorBody = 64 << 10
)

// Model is a model at an endpoint.
type Model struct {
	Name string
	// Silence is the longest wait for the next bytes of a response. Zero is no limit.
	Silence time.Duration
	// RetryDelay is the first wait after a response without Retry-After. It doubles with each retry.
	RetryDelay time.Duration
	// DumpDir, unless it is empty, gets each request and response.
	DumpDir string
	Warn    func(message string)

	url *url.URL
	key string
	// prefix is what was taken off the model's name, with its slash.
	prefix string
	// followsPrefix is set if no provider or URL is, so that the name chooses the endpoint.
	followsPrefix bool
	// isFromDotEnv is set if ./.env names the endpoint, and lacksKey if that kept the only API key from it.
	isFromDotEnv, lacksKey bool
	// provider is the first that the settings name, or "".
	provider string
	// reasoningEffort is not sent if it is empty.
	reasoningEffort string
}

func (m *Model) String() string { return m.Name }

// Host returns the host and port of the endpoint.
func (m *Model) Host() string { return m.url.Host }

// complete adds the model's settings to a request, sends it, and streams the reply's text
// to show. It retries temporary errors. With an error, the reply is nil or incomplete.
func (m *Model) complete(ctx context.Context, request rawjson.Object, show func(string)) (*reply, error) {
	settings := rawjson.Object{}.With("model", m.Name).With("stream", true)
	if m.reasoningEffort != "" {
		settings = settings.With("reasoning_effort", m.reasoningEffort)
	}
	body := append(settings, request...).JSON()
	for retries := 0; ; retries++ {
		answer, err := m.post(ctx, body, show)
		refused := asEndpointError(err)
		if !refused.isTemporary() || retries == maxRetries {
			return answer, m.explain(ctx, err)
		}
		delay := wire.ParseRetryAfter(refused.header, m.RetryDelay<<retries)
		if delay > maxRetryDelay {
			return nil, fault.From(m.explain(ctx, err)).Suggest("try again in %v", delay.Round(time.Second))
		}
		m.Warn(fmt.Sprintf("the model's endpoint answered %d; trying again in %v",
			refused.status, delay.Round(time.Millisecond)))
		if wire.Sleep(ctx, delay) != nil {
			return nil, ctx.Err()
		}
	}
}

// post sends a request once, and reads its reply.
func (m *Model) post(ctx context.Context, requestBody []byte, show func(string)) (*reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timeout := cmp.Or(m.Silence, math.MaxInt64)
	timer := time.AfterFunc(timeout, func() { cancel(errReadTimeout) })
	defer timer.Stop()

	request, err := m.newRequest(ctx, requestBody)
	if err != nil {
		return nil, err
	}
	saveResponse := m.dump(requestBody)
	response, err := m.send(request)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	defer response.Body.Close()
	body := &responseBody{source: response.Body, timer: timer, timeout: timeout, isDumped: m.DumpDir != ""}
	defer func() { saveResponse(response.Status, body.dump()) }()

	if response.StatusCode/100 != 2 {
		start, _ := io.ReadAll(io.LimitReader(body, maxErrorBody))
		return nil, newEndpointError(response.StatusCode, response.Header, start)
	}
	answer, err := readReply(body, show)
	if body.isTooLarge() { // Its text is too large to keep in the conversation.
		return nil, rawjson.TooLarge(modelsAnswer)
	}
	if err != nil {
		return answer, cmp.Or(context.Cause(ctx), err)
	}
	return answer, nil
}

func (m *Model) newRequest(ctx context.Context, body []byte) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, m.url.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	return request, nil
}

// send adds the API key to a request. It follows no redirect, so the key goes nowhere else.
func (m *Model) send(request *http.Request) (*http.Response, error) {
	if m.key != "" {
		request.Header.Set("Authorization", "Bearer "+m.key)
	}
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return client.Do(request)
}
