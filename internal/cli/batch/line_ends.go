package batch

import "io"

// lineEnds turns CR and CRLF into LF. Excel's "CSV (Macintosh)" ends its rows with CR alone.
type lineEnds struct {
	in        io.Reader
	isAfterCR bool
}

func (l *lineEnds) Read(p []byte) (int, error) {
	count, err := l.in.Read(p)
	kept := p[:0]
	for _, c := range p[:count] {
		switch {
		case c == '\r':
			kept = append(kept, '\n')
		case c != '\n' || !l.isAfterCR:
			kept = append(kept, c)
		}
		l.isAfterCR = c == '\r'
	}
	return len(kept), err
}
