package events

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"
)

// webhook posts each event by itself.
type webhook struct {
	address string
	client  *http.Client
}

func newWebhook(address string) webhook {
	return webhook{address, &http.Client{
		Timeout: 10 * time.Second,
		// Events go only where the user said.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

func (w webhook) deliver(ctx context.Context, line []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.address, bytes.NewReader(line))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := w.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // Reading the body lets the connection be reused.
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("it answered HTTP %d", response.StatusCode)
	}
	return nil
}

func (webhook) close() {}
