package rawjson

import "bytes"

// DepthMeter measures how deeply JSON text nests, without parsing it. The text
// may come in pieces.
type DepthMeter struct {
	// Max is the deepest level so far.
	Max int

	depth               int
	inString, isEscaped bool
}

// Scan takes the next piece of the text.
func (m *DepthMeter) Scan(data []byte) {
	// Most pieces of a large message lie within one string, and change nothing.
	if m.inString && !m.isEscaped && bytes.IndexByte(data, '"') < 0 && !bytes.HasSuffix(data, []byte(`\`)) {
		return
	}
	for _, c := range data {
		switch {
		case m.isEscaped:
			m.isEscaped = false
		case c == '"':
			m.inString = !m.inString
		case m.inString:
			m.isEscaped = c == '\\'
		case c == '[' || c == '{':
			m.depth++
			m.Max = max(m.Max, m.depth)
		case c == ']' || c == '}':
			m.depth--
		}
	}
}

// IsClosed reports whether the text so far has opened an object or an array, and closed all that it opened.
func (m *DepthMeter) IsClosed() bool { return m.Max > 0 && m.depth == 0 && !m.inString }

func isDeeper(data []byte, levels int) bool {
	if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) <= levels {
		return false
	}
	var meter DepthMeter
	meter.Scan(data)
	return meter.Max > levels
}
