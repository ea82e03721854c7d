package search

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"unsafe"

	"mcp-cli/internal/build"
)

// field is a part of a tool's definition.
type field uint8

const (
	inName field = iota
	inTitle
	inSummary // the first sentence of the description
	inDetail  // the rest of it
	inParameter
	inParameterText
	inServerName
	inServerText
	inInstructions
	fieldCount
)

// Index holds the text of some tools or entries, with a number in place of each word. Its tables hold no pointers,
// so a stored index is used as it is read, with nothing to decode.
type Index struct {
	documents []document
	tokens    []token
	vocabulary
}

// document is one tool or entry.
type document struct {
	// server numbers its Server. A server's documents are next to each other.
	server int32
	// start and end delimit its tokens, of which the name's come first.
	start, end int32
	// lengths counts the words in each field, without stop words.
	lengths [fieldCount]uint16
	// serverWords has a bit for each of the first words of the name, which is set if it only names the server.
	serverWords  uint16
	effect       effect
	isDeprecated bool
}

// token is one occurrence of a word: the word's number, above four bits for its field.
type token uint32

func newToken(word int32, in field) token { return token(word)<<4 | token(in) }

func (t token) word() int32 { return int32(t >> 4) }

func (t token) field() field { return field(t & 0xf) }

// Len returns the number of tools or entries.
func (x *Index) Len() int { return len(x.documents) }

// format names the layout of a stored index. It changes with the tables, and with how text is split into them.
const format = "mcp-cli index 2"

// headerSize is the room for the first line of a stored index. Like each table's size, it is a multiple of 4.
const headerSize = 32

// header returns the first line for a stored index. Its checksum also covers the build and the lexicon, since they
// decide what is in the tables.
func header(body []byte) []byte {
	sum := crc32.ChecksumIEEE(unsafe.Slice(unsafe.StringData(lexiconText), len(lexiconText)))
	sum = crc32.Update(sum, crc32.IEEETable, []byte(build.Version))
	sum = crc32.Update(sum, crc32.IEEETable, body)
	return fmt.Appendf(nil, "%s %*d\n", format, headerSize-len(format)-2, sum)
}

// Encode returns the index as Decode reads it on this machine. It holds each word of the text, in order.
func (x *Index) Encode() []byte {
	data := make([]byte, headerSize)
	data = appendTable(data, x.documents)
	data = appendTable(data, x.tokens)
	data = appendTable(data, x.words)
	data = appendTable(data, x.sorted)
	data = append(data, x.spellings...)
	copy(data, header(data[headerSize:]))
	return data
}

// Decode returns the index in data, which must not change afterwards. It returns nil for one that is damaged, or
// that another build has encoded.
func Decode(data []byte) *Index {
	if len(data) <= headerSize || !bytes.HasPrefix(data, header(data[headerSize:])) {
		return nil
	}
	if uintptr(unsafe.Pointer(&data[0]))%4 != 0 {
		data = bytes.Clone(data)
	}
	x := new(Index)
	x.documents, data = cutTable[document](data[headerSize:])
	x.tokens, data = cutTable[token](data)
	x.words, data = cutTable[word](data)
	x.sorted, data = cutTable[int32](data)
	x.spellings = unsafe.String(unsafe.SliceData(data), len(data))
	return x
}

// appendTable appends the number of rows, and then their memory.
func appendTable[Row any](data []byte, rows []Row) []byte {
	size := len(rows) * int(unsafe.Sizeof(*new(Row)))
	data = binary.NativeEndian.AppendUint32(data, uint32(len(rows)))
	return append(data, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(rows))), size)...)
}

// cutTable returns the rows that data starts with, without a copy, and what follows them.
func cutTable[Row any](data []byte) (rows []Row, rest []byte) {
	count := int(binary.NativeEndian.Uint32(data))
	rest = data[4+count*int(unsafe.Sizeof(*new(Row))):]
	if count == 0 {
		return nil, rest
	}
	return unsafe.Slice((*Row)(unsafe.Pointer(&data[4])), count), rest
}
