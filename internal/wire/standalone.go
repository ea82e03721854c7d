package wire

import (
	"bufio"
	"context"
	"net/http"
)

// Standalone opens the GET stream on which a legacy server sends what belongs
// to no request. Its messages arrive through Read. The channel is closed when
// the stream has ended, and the time that the server asks us to wait has passed.
func (c *Streamable) Standalone() (ended <-chan struct{}, err error) {
	request, err := http.NewRequestWithContext(c.alive, http.MethodGet, c.server.URL, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "text/event-stream")
	trace := &requestTrace{wantsAnswer: true}
	request = request.WithContext(trace.attach(c.alive))
	response, err := c.client.Do(request) //nolint:bodyclose // The goroutine closes it.
	if err != nil {
		return nil, trace.explain(err)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		c.deliverEvents(c.alive, bufio.NewReader(response.Body))
		_ = response.Body.Close()
		waitFor(c.alive.Done(), c.retry)
	}()
	return done, nil
}

func (c *Streamable) deliverEvents(ctx context.Context, stream *bufio.Reader) {
	for data := range eventData(stream, &c.retry) {
		for _, message := range Decode(data) {
			if !c.deliver(ctx, message) {
				return
			}
		}
	}
}
