package server

import "io"

// stall stops reading stdin in the middle of a long line. It records "stalled",
// and goes on once the journal has a line "resume".
var stall = newFault("stall")

// stallAfter is more than a handshake and a few small calls take.
const stallAfter = 64 << 10

// withStall returns stdin as the server reads it.
func (s *server) withStall(stdin io.Reader) io.Reader {
	if s.faults[stallOnFile] {
		return fileStall{stdin, s.journal.StallFile()}
	}
	if !s.faults[stall] {
		return stdin
	}
	return io.MultiReader(io.LimitReader(stdin, stallAfter), pause{s}, stdin)
}

// pause is an empty reader that takes until the test says "resume".
type pause struct{ *server }

func (p pause) Read([]byte) (int, error) {
	p.record("stalled")
	check(p.journal.Await("^resume"))
	return 0, io.EOF
}
