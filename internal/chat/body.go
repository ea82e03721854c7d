package chat

import (
	"io"
	"time"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/wire"
)

// modelsAnswer is what errors call a response's body.
const modelsAnswer = "the model's answer"

// responseBody reads a response within the limits on its size and on each wait.
type responseBody struct {
	source io.Reader
	// timer ends the request. It runs for timeout during each read.
	timer   *time.Timer
	timeout time.Duration
	// isDumped is set if a copy is kept for dump.
	isDumped bool

	size int
	copy wire.Buffer
}

func (b *responseBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.timeout)
	defer b.timer.Stop() // Time spent printing to a slow reader must not count against the model.
	n, err := b.source.Read(p)
	b.size += n
	if b.isTooLarge() {
		return 0, rawjson.TooLarge(modelsAnswer)
	}
	if b.isDumped {
		b.copy.Append(p[:n])
	}
	return n, err
}

func (b *responseBody) isTooLarge() bool { return b.size > rawjson.MaxMessage }

// dump returns what was read, for the file in Model.DumpDir.
func (b *responseBody) dump() []byte {
	if b.isTooLarge() {
		return []byte("(The body is over the limit, and was not saved.)\n")
	}
	return b.copy.Bytes()
}
