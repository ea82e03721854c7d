package wire

import (
	"bufio"
	"bytes"
	"iter"
	"strconv"
	"time"

	"mcp-cli/internal/rawjson"
)

// EventData yields the data of each server-sent event, until the stream ends.
func EventData(stream *bufio.Reader) iter.Seq[[]byte] { return eventData(stream, new(time.Duration)) }

// minRetry keeps a server's retry field from causing a busy loop.
const minRetry = 100 * time.Millisecond

// eventData is EventData, and also stores the stream's retry field in retry.
func eventData(stream *bufio.Reader, retry *time.Duration) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var data Buffer
		hasData := false
		for data.Len() <= rawjson.MaxMessage {
			line, err := ReadLine(stream, "an event")
			if err != nil {
				return
			}
			line = bytes.TrimRight(line, "\r\n")
			if value, isData := bytes.CutPrefix(line, []byte("data:")); isData {
				if hasData {
					data.Append([]byte("\n"))
				}
				data.Append(bytes.TrimPrefix(value, []byte(" ")))
				hasData = true
			} else if value, isRetry := bytes.CutPrefix(line, []byte("retry:")); isRetry {
				if milliseconds, err := strconv.ParseUint(string(bytes.TrimSpace(value)), 10, 32); err == nil {
					*retry = max(time.Duration(milliseconds)*time.Millisecond, minRetry)
				}
			} else if len(line) == 0 && hasData {
				if !yield(data.Bytes()) {
					return
				}
				data = Buffer{}
				hasData = false
			}
		}
	}
}
