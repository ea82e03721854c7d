package wire

import (
	"bufio"
	"errors"
	"io"
	"runtime/debug"
	"strings"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
)

// maxBlockSize is large, because the runtime never frees its bookkeeping for small blocks.
const maxBlockSize = 1 << 20

// Buffer collects bytes in blocks, and so takes hardly more memory than it holds.
// A slice that grows takes up to four times that. The zero value is empty.
type Buffer struct {
	blocks [][]byte
	size   int
}

// Len returns the number of bytes in the buffer.
func (b *Buffer) Len() int { return b.size }

// Write never fails.
func (b *Buffer) Write(p []byte) (int, error) {
	b.Append(p)
	return len(p), nil
}

// Append adds a copy of p.
func (b *Buffer) Append(p []byte) {
	rest := p
	if last := len(b.blocks) - 1; last >= 0 {
		block := b.blocks[last]
		fits := min(len(p), cap(block)-len(block))
		b.blocks[last] = append(block, p[:fits]...)
		rest = p[fits:]
	}
	if len(rest) > 0 {
		block := make([]byte, 0, max(len(rest), min(b.size, maxBlockSize)))
		b.blocks = append(b.blocks, append(block, rest...))
	}
	b.size += len(p)
}

// Read takes bytes from the start, and lets go of each block that it has emptied.
func (b *Buffer) Read(p []byte) (int, error) {
	if b.size == 0 {
		return 0, io.EOF
	}
	n := copy(p, b.blocks[0])
	b.size -= n
	b.blocks[0] = b.blocks[0][n:]
	if len(b.blocks[0]) == 0 {
		b.blocks[0] = nil
		b.blocks = b.blocks[1:]
	}
	return n, nil
}

// Bytes returns the content, which later writes do not change.
func (b *Buffer) Bytes() []byte {
	if b.size == 0 {
		return []byte{}
	}
	if len(b.blocks) > 1 {
		b.blocks = [][]byte{b.join()}
	}
	return b.blocks[0][:b.size:b.size]
}

// join empties the blocks into one. It gives a large buffer's blocks back to the system as it goes, and the new
// one takes memory only as it is filled. So the content is never held twice.
func (b *Buffer) join() []byte {
	const freeEvery = 16 << 20
	var joined strings.Builder
	joined.Grow(b.size) // Unlike make, this does not touch the memory to clear it.
	freed := 0
	for i := range b.blocks {
		joined.Write(b.blocks[i])
		b.blocks[i] = nil
		if joined.Len()-freed > freeEvery {
			debug.FreeOSMemory()
			freed = joined.Len()
		}
	}
	return rawjson.Data(joined.String())
}

// String is Bytes as a string, without a further copy.
func (b *Buffer) String() string { return rawjson.Text(b.Bytes()) }

// ReadAll reads source to its end. Past rawjson.MaxMessage it fails with an error
// that names what. An expectedSize, if it is positive and right, saves a copy.
func ReadAll(source io.Reader, expectedSize int64, what string) ([]byte, error) {
	if expectedSize > rawjson.MaxMessage {
		return nil, rawjson.TooLarge(what)
	}
	var data Buffer
	if expectedSize > 0 {
		data.blocks = [][]byte{make([]byte, 0, expectedSize)}
	}
	if _, err := io.Copy(&data, io.LimitReader(source, rawjson.MaxMessage+1)); err != nil {
		return nil, err
	}
	if data.Len() > rawjson.MaxMessage {
		return nil, rawjson.TooLarge(what)
	}
	return data.Bytes(), nil
}

// ReadLine returns the next line, in a buffer of its own. Past
// rawjson.MaxMessage it fails with an error that names what.
func ReadLine(reader *bufio.Reader, what string) ([]byte, error) {
	var line Buffer
	for {
		chunk, err := reader.ReadSlice('\n')
		line.Append(chunk)
		switch {
		case line.Len() > rawjson.MaxMessage+len("\r\n"):
			return nil, rawjson.TooLarge(what)
		case errors.Is(err, bufio.ErrBufferFull):
		case line.Len() == 0, fault.Is(err, fault.TooLarge): // The reader may have a limit of its own.
			return nil, err
		default:
			return line.Bytes(), nil
		}
	}
}
