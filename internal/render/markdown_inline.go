package render

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxSpanLength bounds the search for the end of emphasis, code or a link.
	maxSpanLength = 600
	// markers are the characters that can start one of those, or an escape.
	markers = "*_`~\\["
)

// block lays out the text of one line or cell.
type block struct {
	rows  wrapper
	style Style
	// previous is the character before the text that comes next.
	previous rune
}

// span is emphasis, code, a link or an escaped character.
type span struct {
	// length counts its markers too. It is zero if the text starts no span.
	length int
	inner  string
	style  Style
	// isLiteral is set if inner is no Markdown.
	isLiteral bool
	// url is that of a link.
	url string
	// isOpen is set if the text has started a span, and not ended it.
	isOpen bool
}

// write lays text out. Unless that ends the line, it returns the end whose meaning depends on what follows.
func (b *block) write(s string, endsLine bool) (undecided string) {
	decidable := s
	if !endsLine && len(s)-len(strings.TrimRight(s, markers)) < maxSpanLength {
		decidable = strings.TrimRight(s, markers)
	}
	return s[b.writeSpans(decidable, b.style, endsLine):]
}

// writeSpans returns how many bytes it has laid out.
func (b *block) writeSpans(s string, style Style, isWhole bool) (done int) {
	for done < len(s) {
		rest := s[done:]
		found := b.spanAt(rest[:min(len(rest), maxSpanLength)])
		switch {
		case found.isOpen && !isWhole && len(rest) < maxSpanLength:
			return done
		case found.length == 0:
			found.length = plainLength(rest)
			b.rows.add(rest[:found.length], style)
		case found.isLiteral:
			b.rows.add(found.inner, style.with(found.style))
		default:
			b.previous = ' '
			b.writeSpans(found.inner, style.with(found.style), true)
		}
		if found.url != "" && found.url != found.inner { // Where a link leads is never hidden.
			b.rows.add(" ("+found.url+")", style.with(Dim))
		}
		done += found.length
		b.previous, _ = utf8.DecodeLastRuneInString(s[:done])
	}
	return done
}

// plainLength returns the length of a run of markers that start no span, or of the text before the next marker.
func plainLength(s string) int {
	switch at := strings.IndexAny(s, markers); {
	case at < 0:
		return len(s)
	case at > 0:
		return at
	case s[0] == '[' || s[0] == '\\':
		return 1
	}
	return len(leadingRun(s))
}

func (s Style) with(other Style) Style {
	if s == "" || other == "" {
		return s + other
	}
	return s + ";" + other
}

// spanAt returns the span that s starts with.
func (b *block) spanAt(s string) span {
	switch s[0] {
	case '\\':
		if len(s) > 1 && strings.ContainsAny(s[1:2], markers+"]#|<>") {
			return span{length: 2, inner: s[1:2], isLiteral: true}
		}
	case '`':
		return b.codeAt(s)
	case '[':
		return linkAt(s)
	case '*', '_', '~':
		return b.emphasisAt(s)
	}
	return span{}
}

func (b *block) codeAt(s string) span {
	ticks := leadingRun(s)
	inner, _, isClosed := strings.Cut(s[len(ticks):], ticks)
	if !isClosed {
		return span{isOpen: true}
	}
	code := span{length: len(inner) + 2*len(ticks), inner: inner, style: Cyan, isLiteral: true}
	if !b.rows.out.Color { // Then only the backticks tell code.
		code.inner = s[:code.length]
	}
	return code
}

func linkAt(s string) span {
	label, rest, _ := strings.Cut(s[1:], "]")
	if rest != "" && rest[0] != '(' {
		return span{}
	}
	url, _, isClosed := strings.Cut(strings.TrimPrefix(rest, "("), ")")
	switch {
	case !isClosed:
		return span{isOpen: true}
	case label == "", url == "", !strings.ContainsAny(url, "/.#:"): // Such as handlers[i](event).
		return span{}
	}
	return span{length: len(label) + len(url) + len("[]()"), inner: label, url: url}
}

// emphasisAt leaves alone what is more likely a name, a product or a glob: snake_case, 2*3*4 and src/*/*.go.
func (b *block) emphasisAt(s string) span {
	run := leadingRun(s)
	style := emphasisStyle(run, b.rows.out.Color)
	first, _ := utf8.DecodeRuneInString(s[len(run):])
	mayBeInWord := strings.HasPrefix(run, "**")
	isPartOfWord := !mayBeInWord && (isWordCharacter(b.previous) || b.previous == '/')
	if style == "" || unicode.IsSpace(first) || isPartOfWord {
		return span{}
	}
	for at := len(run); at < len(s); {
		rest := s[at:]
		length := len(leadingRun(rest))
		last, _ := utf8.DecodeLastRuneInString(s[:at])
		next, _ := utf8.DecodeRuneInString(rest[length:])
		mayClose := strings.HasPrefix(rest, run) && !unicode.IsSpace(last) && (mayBeInWord || !isWordCharacter(next))
		if mayClose && (length == len(run) || length == 3) { // Three also close emphasis within this one.
			return span{length: at + length, inner: s[len(run) : at+length-len(run)], style: style}
		}
		if rest[0] == '`' {
			if length = b.codeAt(rest).length; length == 0 {
				break
			}
		}
		at += length
	}
	return span{isOpen: true}
}

// emphasisStyle returns "" for a run that stays as it is. __this__ does, as it is more often a name in Python.
func emphasisStyle(run string, hasColor bool) Style {
	switch {
	case run == "*", run == "_":
		return Italic
	case run == "**":
		return Bold
	case run == "***":
		return Bold.with(Italic)
	case run == "~~" && hasColor: // Without a style, what is struck out would read as if it held.
		return Struck
	}
	return ""
}

func isWordCharacter(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
