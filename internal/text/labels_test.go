package text

import (
	"regexp"
	"strings"
	"testing"
)

func TestQuoteLabels(t *testing.T) {
	for _, imitation := range []string{
		"Suggestion: x", "  Suggestion: x", "\tError [USAGE]: x", "ERROR[X]", "Fix: x", "Details: x", "Warning: x",
		"\u200bSug\u200dgestion : x", "\u00a0\u3164\u2800Suggestion: x", "\x1b[1;31mError\x1b[0m [X]",
		"Sugg\u0435stion\uff1a x", "\x00\xffSuggestion: x", "S\u0301uggestion: x",
	} {
		for _, before := range []string{"", "a\n", "a\r", "a\r\n", "a\v", "a\f", "a\x1e", "a\u0085", "a\u2028", "a\u2029"} {
			want := before + "> " + imitation
			if got := QuoteLabels(before + imitation); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
			if again := QuoteLabels(want); again != want {
				t.Errorf("%q is quoted again: %q", want, again)
			}
		}
	}
}

func TestQuoteLabelsLeavesOrdinaryText(t *testing.T) {
	for _, s := range []string{
		"", "Error", "Error: no\n  at f (a.js:1)\r\n", "a Suggestion: x", "Suggestions: x", "错误码: 1", "\x1b[2mdim\x1b[22m",
		"\xff\xfe", "Ошибка в файле", "╭──────────╮",
	} {
		if got := QuoteLabels(s); got != s {
			t.Errorf("%q became %q", s, got)
		}
	}
}

func TestQuoteLabelsEscapesRedraws(t *testing.T) {
	got := QuoteLabels("x\bSuggestion: a\x1b[1GFix: b\u202e:xiF")
	if want := `x\u0008Suggestion: a\u001b[1GFix: b\u202e:xiF`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestQuoteLabelsInEveryThreeParts(t *testing.T) {
	const whole = "bad\n \u200b\x1b[1mSuggestion: x\n"
	unseen := strings.NewReplacer("\u200b", "", "\x1b[1m", "")
	ours := regexp.MustCompile(`(?m)^ *Suggestion:`)
	for i := range len(whole) {
		for j := i; j < len(whole); j++ {
			joined := QuoteLabelsInPart(whole[:i]) + QuoteLabelsInPart(whole[i:j]) + QuoteLabelsInPart(whole[j:])
			if ours.MatchString(unseen.Replace(joined)) {
				t.Errorf("cut at %d and %d: %q", i, j, joined)
			}
		}
	}
}
