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
	"strconv"
	"time"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/wire"
)

const (
	mostRetries  = 4
	longestRetry = time.Minute
	// usualSilence allows for a local model that has to load.
	usualSilence = 5 * time.Minute
)

// Model is a model at an endpoint.
type Model struct {
	Name string
	// Silence is the longest wait for its next bytes. Zero is no limit.
	Silence time.Duration
	// RetryDelay doubles each time that an answer has no Retry-After.
	RetryDelay time.Duration
	// DumpDir, unless it is empty, gets each request and reply.
	DumpDir string
	Warn    func(message string)

	url *url.URL
	key string
}

func (m *Model) String() string { return m.Name }

// complete sends a request that lacks only the model, and streams text to show.
// With an error, the reply is nil or what came before it.
func (m *Model) complete(ctx context.Context, request rawjson.Object, show func(string)) (*reply, error) {
	body := append(rawjson.Object{}.With("model", m.Name).With("stream", true), request...).JSON()
	for retry := 0; ; retry++ {
		answer, err := m.attempt(ctx, body, show)
		busy := refusalIn(err)
		if busy.status != http.StatusTooManyRequests && busy.status < 500 || retry == mostRetries {
			return answer, m.explain(ctx, err)
		}
		delay := retryAfter(busy.header, m.RetryDelay<<retry)
		if delay > longestRetry {
			return nil, fault.From(m.explain(ctx, err)).Suggest("try again in %v", delay.Round(time.Second))
		}
		m.Warn(fmt.Sprintf("the model's endpoint answered %d; trying again in %v", busy.status, delay.Round(time.Millisecond)))
		if wire.Sleep(ctx, delay) != nil {
			return nil, ctx.Err()
		}
	}
}

func retryAfter(header http.Header, usual time.Duration) time.Duration {
	if seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, 1e6) * float64(time.Second))
	} else if when, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(0, time.Until(when))
	}
	return usual
}

func (m *Model) attempt(ctx context.Context, body []byte, show func(string)) (*reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := cmp.Or(m.Silence, math.MaxInt64)
	watchdog := time.AfterFunc(silence, func() { cancel(errSilent) })
	defer watchdog.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, m.url.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if m.key != "" {
		request.Header.Set("Authorization", "Bearer "+m.key)
	}
	saveReply := m.dump(body)
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	defer response.Body.Close()
	var seen wire.Buffer
	defer func() { saveReply(response.Status, seen.Bytes()) }()
	size := 0
	source := readerFunc(func(p []byte) (int, error) {
		watchdog.Reset(silence)
		defer watchdog.Stop() // A slow reader of our output is not the model's silence.
		n, err := response.Body.Read(p)
		size += n
		if size > rawjson.MaxMessage {
			cancel(rawjson.TooLarge("the model's answer"))
			seen = wire.Buffer{}
			seen.Append([]byte("(The body is over the limit, and was not saved.)\n"))
			return 0, context.Cause(ctx)
		} else if m.DumpDir != "" {
			seen.Append(p[:n])
		}
		return n, err
	})
	if response.StatusCode/100 != 2 {
		start, _ := io.ReadAll(io.LimitReader(source, 64<<10))
		return nil, newRefusal(response.StatusCode, response.Header, start)
	}
	answer, err := readReply(source, show)
	if size > rawjson.MaxMessage { // Its text is too large to keep in the conversation.
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return answer, cmp.Or(context.Cause(ctx), err)
	}
	return answer, nil
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
