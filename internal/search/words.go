package search

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
)

// class is a kind of character. A word ends where it changes.
type class uint8

const (
	separator class = iota
	lower
	upper
	katakana
	// ideograph is a character of a script without spaces. Each is a word.
	ideograph
)

// classify returns the first character of s in lower case and normal width,
// with its class and its size in s.
func classify(s string) (r rune, kind class, size int) {
	r, size = utf8.DecodeRuneInString(s)
	if '！' <= r && r <= '～' {
		r -= '！' - '!'
	}
	switch {
	case 'a' <= r && r <= 'z', '0' <= r && r <= '9':
		kind = lower
	case 'A' <= r && r <= 'Z':
		r += 'a' - 'A'
		kind = upper
	case r < utf8.RuneSelf:
		kind = separator
	case 'ァ' <= r && r <= 'ヺ', r == 'ー':
		kind = katakana
	case isIdeograph(r):
		kind = ideograph
	case unicode.IsUpper(r):
		r = unicode.ToLower(r)
		kind = upper
	case unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark):
		kind = lower
	}
	return r, kind, size
}

func isIdeograph(r rune) bool {
	if '一' <= r && r <= '鿿' { // This common range needs no table.
		return true
	}
	return r >= 0x3000 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Hangul)
}

// cutWord appends the first word of s to word, in lower case, and returns what
// follows it. Words end at punctuation and as in getHTTPHeaders.
func cutWord(word []byte, s string) (_ []byte, rest string) {
	last := separator
	for s != "" {
		// Most text is small letters and spaces, which need no classifying.
		for ; s != "" && isLowerASCII(s[0]) && last <= upper; s = s[1:] {
			word = append(word, s[0])
			last = lower
		}
		if s == "" || s[0] == ' ' && last != separator {
			return word, strings.TrimPrefix(s, " ")
		}
		r, kind, size := classify(s)
		if last != separator && endsWord(last, kind, s[size:]) {
			break
		}
		s = s[size:]
		last = kind
		if kind != separator {
			word = utf8.AppendRune(word, r)
		}
	}
	return word, s
}

// endsWord reports whether a word ends between characters of two classes. The text in after
// follows the second.
func endsWord(last, next class, after string) bool {
	if last == upper && next == upper {
		// Two small letters start a word, but one makes a plural: URLs.
		return len(after) >= 2 && isLowerASCII(after[0]) && isLowerASCII(after[1])
	}
	if last == upper && next == lower {
		return false
	}
	return last == ideograph || last != next
}

func isLowerASCII(b byte) bool { return 'a' <= b && b <= 'z' }

func split(s string) (words []string) {
	for s != "" {
		var word []byte
		word, s = cutWord(nil, s)
		if len(word) > 0 {
			words = append(words, string(word))
		}
	}
	return words
}

// stem drops an English ending, or the long vowel that Japanese may leave off.
func stem(word string) string {
	if word[0] >= utf8.RuneSelf {
		return word[:1] + strings.TrimSuffix(word[1:], "ー")
	}
	return english.Stem(word, true)
}

// stemPrefix returns how every word with this stem begins.
func stemPrefix(stem string) string {
	if len(stem) > 3 || strings.HasSuffix(stem, "i") {
		return stem[:max(1, len(stem)-1)]
	}
	return stem
}

// kindOfValue returns "url", "email", "domain" or "file" for a chunk of a task that looks like one,
// and otherwise "".
func kindOfValue(chunk string) string {
	chunk = strings.Trim(chunk, `"'()<>.,;:?!`+"`")
	dot := strings.LastIndexByte(chunk, '.')
	ending := chunk[dot+1:]
	switch {
	case strings.Contains(chunk, "://") || strings.HasPrefix(chunk, "www."):
		return "url"
	case dot > 0 && strings.Contains(chunk, "@"):
		return "email"
	case dot > 0 && slices.Contains([]string{"com", "org", "net", "io"}, ending):
		return "domain"
	case strings.HasPrefix(chunk, "/") || strings.HasPrefix(chunk, "~/") || strings.HasPrefix(chunk, "./"):
		return "file"
	case dot > 0 && len(ending) >= 2 && len(ending) <= 4 && isLowerASCII(ending[0]):
		return "file"
	}
	return ""
}

// isStopWord reports whether a word says next to nothing about a task.
func isStopWord(word string) bool {
	switch word {
	case "please", "want", "need", "would", "could", "like", "let", "help", "using", "use", "via",
		"also", "able", "know", "tool", "us", "d", "m", "ll", "ve", "re", "e", "g", "etc",
		"的", "了", "我", "你", "请", "帮", "把", "个", "吗", "和", "在", "是", "一", "这", "些", "给":
		return true
	}
	first, _ := utf8.DecodeRuneInString(word)
	isHiragana := 'ぁ' <= first && first <= 'ゖ' // It mostly spells particles and endings.
	return isHiragana || english.IsStopWord(word)
}

// isFiller reports whether a word mostly pads a task, though a tool may be named by it.
func isFiller(word string) bool {
	switch word {
	case "related", "relevant", "regarding", "according", "based", "including", "given", "specific", "different",
		"various", "detailed", "corresponding", "thing", "things", "something":
		return true
	}
	return false
}
