package schema

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// patternTokens splits a regular expression into escapes, classes, counts, the starts of groups, and lone brackets.
var patternTokens = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\\[pPu]\{[^{}]*\}|\\.?|\[(?:\\.|[^\]\\])*\]|\{\d+,?\d*\}|\(\?.|[\[\]{}]`)
})

// mayBeJavaScript is false of a pattern that JavaScript certainly refuses with the u flag, as validators set it.
func mayBeJavaScript(pattern string) bool {
	for _, token := range patternTokens().FindAllString(pattern, -1) {
		if !isJavaScriptToken(token) {
			return false
		}
	}
	if strings.Contains(pattern, "[]") || strings.Contains(pattern, "[^]") { // Go reads these classes otherwise.
		return true
	}
	_, err := syntax.Parse(pattern, syntax.Perl)
	failure, _ := errors.AsType[*syntax.Error](err)
	return failure == nil || !slices.Contains([]syntax.ErrorCode{
		syntax.ErrMissingParen, syntax.ErrUnexpectedParen, syntax.ErrMissingRepeatArgument, syntax.ErrInvalidRepeatOp,
	}, failure.Code)
}

func isJavaScriptToken(token string) bool {
	const escapable = `^$\.*+?()[]{}|/dDsSwWbBfnrtvcxupPk0123456789`
	switch {
	case len(token) == 1:
		return false
	case token[0] == '(': // Other languages have (?i) and (?P<name>.
		return strings.ContainsAny(token[2:], ":=!<")
	case token[0] == '\\':
		return strings.ContainsAny(token[1:2], escapable)
	}
	for i := 0; i < len(token); i++ { // In a class, a hyphen may be escaped too.
		if token[i] == '\\' {
			i++
			if !strings.ContainsAny(token[i:i+1], escapable+"-") {
				return false
			}
		}
	}
	return true
}

// sampleOf returns a short string that probably matches a pattern.
func sampleOf(pattern string) string {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return ""
	}
	return string(appendSample(nil, parsed))
}

// appendSample takes the first alternative and the fewest repeats.
func appendSample(sample []rune, part *syntax.Regexp) []rune {
	if len(sample) > maxExampleLength {
		return sample
	}
	switch part.Op {
	case syntax.OpLiteral:
		return append(sample, part.Rune...)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return append(sample, 'a')
	case syntax.OpCharClass:
		return append(sample, plainestOf(part.Rune))
	case syntax.OpCapture, syntax.OpPlus, syntax.OpAlternate:
		return appendSample(sample, part.Sub[0])
	case syntax.OpRepeat:
		for range part.Min {
			sample = appendSample(sample, part.Sub[0])
		}
	case syntax.OpConcat:
		for _, next := range part.Sub {
			sample = appendSample(sample, next)
		}
	}
	return sample
}

// plainestOf returns a character of a class, which is given as the two ends of each of its ranges.
func plainestOf(class []rune) rune {
	for _, plain := range "a1A-" {
		for ends := range slices.Chunk(class, 2) {
			if ends[0] <= plain && plain <= ends[1] {
				return plain
			}
		}
	}
	if len(class) == 0 {
		return 'a'
	}
	return class[0]
}
