package openapi

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// nameSet hands out names that differ. It counts how often each was asked for.
type nameSet map[string]int

// unique returns the wanted name, with a number if it is taken.
func (n nameSet) unique(wanted string) string {
	name := wanted
	for n[name] > 0 {
		n[wanted]++
		name = wanted + "_" + strconv.Itoa(n[wanted])
	}
	n[name] = 1
	return name
}

// camelCase joins the runs of letters and digits in s: "get /v1/elevation" is
// getV1Elevation.
func camelCase(s, fallback string) string {
	words := strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i := 1; i < len(words); i++ {
		first, size := utf8.DecodeRuneInString(words[i])
		words[i] = string(unicode.ToUpper(first)) + words[i][size:]
	}
	return cmp.Or(strings.Join(words, ""), fallback)
}
