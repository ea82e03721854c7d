package wire

import (
	"bufio"
	"bytes"
	"io"
	"runtime"
	"strings"
	"testing"
)

// FuzzStream wants every message that is read to go out again as one line, and
// to read back the same.
func FuzzStream(f *testing.F) {
	f.Add("banner\n\uFEFF" + `{"jsonrpc":"2.0","id":9007199254740993,"result":{"a":[1e400]}}` + "\r\n")
	f.Add(`[{"jsonrpc":"2.0","method":"m","params":{}},{"jsonrpc":"2.0","id":"1","error":"no"},7]`)
	f.Add(`{"jsonrpc":"2.0","id":1,"result":{"cut":` + "\n" +
		`{"jsonrpc":"2.0","id":1.5,"error":{"code":"x","data":null}}`)
	f.Add(`{"jsonrpc":"2.0","id":0}`)
	f.Add(`{"jsonrpc":"2.0","id":"` + "\xbc" + `","result":1}`)
	plain := func(line []byte) string { // A byte that is no UTF-8 has three spellings.
		return strings.ReplaceAll(string(bytes.Runes(line)), `\ufffd`, "\uFFFD")
	}
	ctx := f.Context()
	encode := func(stream *Stream) (lines [][]byte) {
		for message, err := stream.Read(ctx); err == nil; message, err = stream.Read(ctx) {
			var line bytes.Buffer
			out := bufio.NewWriter(&line)
			EncodeLine(out, message)
			_ = out.Flush()
			lines = append(lines, line.Bytes())
		}
		return lines
	}
	f.Fuzz(func(t *testing.T, input string) {
		for _, line := range encode(NewStream(bytes.NewBufferString(input), nil, io.Discard)) {
			again := encode(NewStream(bytes.NewReader(line), nil, io.Discard))
			if bytes.Count(line, []byte("\n")) != 1 || len(again) != 1 || plain(again[0]) != plain(line) {
				t.Fatalf("%q reads back as %q", line, again)
			}
		}
	})
}

func TestABatchOfNoMessagesTakesNoMemory(t *testing.T) {
	line := []byte("[" + strings.Repeat("0,", 100_000) + "0]")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	messages := Decode(line)
	runtime.ReadMemStats(&after)
	taken := after.TotalAlloc - before.TotalAlloc
	if messages != nil || taken > uint64(4*len(line)) {
		t.Errorf("%d bytes gave %d messages, and took %d bytes", len(line), len(messages), taken)
	}
}
