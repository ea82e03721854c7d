package wire

import (
	"bytes"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
)

func TestBufferAgreesWithBytesBuffer(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	var got Buffer
	var want bytes.Buffer
	var earlier, earlierCopy []byte
	for step := range 5000 {
		piece := make([]byte, random.IntN(1<<random.IntN(12)))
		switch random.IntN(5) {
		case 0:
			earlier, earlierCopy = got.Bytes(), bytes.Clone(want.Bytes())
		case 1, 2:
			_, _ = source.Read(piece)
			got.Append(piece)
			want.Write(piece)
		default:
			n, _ := io.ReadFull(&got, piece)
			if !bytes.Equal(piece[:n], want.Next(len(piece))) {
				t.Fatalf("step %d read other bytes", step)
			}
		}
		if got.Len() != want.Len() || !bytes.Equal(earlier, earlierCopy) {
			t.Fatalf("step %d: the length is %d for %d, or what Bytes returned is wrong", step, got.Len(), want.Len())
		}
	}
}

func TestBufferTakesLittleMoreThanItHolds(t *testing.T) {
	const size = 16 << 20
	piece := make([]byte, 4096)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	var buffer Buffer
	for buffer.Len() < size {
		buffer.Append(piece)
	}
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; taken > size+2*maxBlockSize {
		t.Errorf("%d bytes took %d", size, taken)
	}
}

func TestReadAllDoesNotTrustTheExpectedSize(t *testing.T) {
	for _, want := range []string{"", "some text"} {
		for _, expected := range []int64{-1, 0, 4, 9, 100} {
			got, err := ReadAll(iotest.OneByteReader(strings.NewReader(want)), expected, "it")
			if err != nil || string(got) != want {
				t.Errorf("expecting %d bytes: got %q, %v, want %q", expected, got, err, want)
			}
		}
	}
	if _, err := ReadAll(strings.NewReader(""), rawjson.MaxMessage+1, "it"); !fault.Is(err, fault.TooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestALargeEventArrivesWhole(t *testing.T) {
	large := strings.Repeat("x", largeMessage+100_000)
	if got := dataOf("data: 1\n\ndata: " + large + "\n\ndata: 3\n\n"); !slices.Equal(got, []string{"1", large, "3"}) {
		t.Errorf("got %d events: %.20q", len(got), got)
	}
}
