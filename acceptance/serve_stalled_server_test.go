//go:build unix

package acceptance

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/protocol"
)

func TestServeDropsCallsThatAStalledServerNeverGot(t *testing.T) {
	t.Parallel()
	for _, transport := range []string{"stdio", "mcp", "sse"} {
		t.Run(transport, func(t *testing.T) {
			f := newFixture(t)
			f.server("a", "-fault stall")
			c := f.serve(transport, "a").connect(protocol.Legacy, "{}")
			c.begin("tools/call", callOf("echo", `{"message":"`+strings.Repeat(".", 1<<20)+`"}`))
			f.awaitJournal("^a stalled")

			patient := c.begin("tools/call", callOf("echo", `{"message":"patient"}`))
			c.abandon(callOf("echo", `{"message":"abandoned"}`))
			f.unblock("resume")
			f.want(c.await("id", patient), firstText, "patient")
			f.want(c.call("echo", `{"message":"later"}`), firstText, "later")
			f.wantJournal(0, "abandoned|notifications/cancelled")
		})
	}
}

// abandon makes a call and cancels it. It returns once the gateway has taken the cancellation.
func (c *rawClient) abandon(params string) {
	const timeToQueue = 200 * time.Millisecond
	if !c.isStateless() {
		id := c.begin("tools/call", params)
		time.Sleep(timeToQueue)
		c.cancel(id)
		c.ask("ping", "{}")
		return
	}
	// On /mcp a cancellation may overtake its call, so it is repeated until the call's POST ends.
	text := c.request("1", "tools/call", params)
	request := newRequest(c.Context(), http.MethodPost, c.target, text, c.headers(gjson.Parse(text))...)
	ended := make(chan error, 1)
	go func() {
		response, err := http.DefaultClient.Do(request)
		if err == nil {
			_, err = io.Copy(io.Discard, response.Body)
			_ = response.Body.Close()
		}
		ended <- err
	}()
	c.eventually(func() bool {
		time.Sleep(timeToQueue)
		c.cancel("1")
		return len(ended) > 0
	})
	c.check(<-ended)
}
