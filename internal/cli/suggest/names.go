package suggest

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/text"
)

// verbSynonym returns our verb for another program's word, or "".
func verbSynonym(word string) string {
	switch word {
	case "run", "exec", "execute", "invoke":
		return "call"
	case "inspect", "show", "schema":
		return "info"
	case "find":
		return "search"
	case "servers", "server":
		return "list"
	}
	return ""
}

// nearestVerb returns the verb that a word misspells, or "". Most unknown words are meant as servers' names,
// and many are one letter from a verb, as "remote" is from remove.
func nearestVerb(word string) string {
	for _, verb := range cmdline.Verbs {
		if len(word) >= 3 && IsMistyped(word, verb.Name) {
			return verb.Name
		}
	}
	// These only read, so a wrong letter is enough.
	for _, name := range []string{"search", "resources", "prompts", "prompt", "doctor", "version"} {
		if strings.HasPrefix(word, name[:1]) && text.IsTypo(word, name) {
			return name
		}
	}
	return ""
}

// IsMistyped reports whether typed is name in another case, or with a letter dropped, doubled, or swapped with
// its neighbour. Such a word is hardly ever another name, so it is the test for suggesting what has effects.
func IsMistyped(typed, name string) bool {
	typed, name = text.Fold(typed), text.Fold(name)
	if len(typed) < 2 || len(typed) > len(name)+1 {
		return false
	}
	letters := []rune(name)
	for i, letter := range letters {
		if unicode.IsDigit(letter) { // db1 and db12 are two servers.
			continue
		}
		before, after := string(letters[:i]), string(letters[i+1:])
		variants := []string{name, before + after, before + string(letter) + string(letter) + after}
		if i > 0 {
			variants = append(variants, string(letters[:i-1])+string(letter)+string(letters[i-1])+after)
		}
		if slices.Contains(variants, typed) {
			return true
		}
	}
	return false
}

// forUnknownFlag corrects a flag that is misspelt. It returns other errors as they are.
func forUnknownFlag(cmd cmdline.Command, err error) error {
	if corrected, found := withOutputFlag(cmd, err); found {
		return Correct(err, corrected)
	}
	if typed, meant := misspeltFlag(cmd, err); meant != "" {
		return Correct(err, cmd.WithFlagRenamed(typed, meant))
	}
	return err
}

// misspeltFlag returns the unknown flag that an error is about, and the flag that was meant, or "".
func misspeltFlag(cmd cmdline.Command, err error) (typed, meant string) {
	mistake, _ := errors.AsType[*cmdline.Mistake](err)
	if mistake == nil || mistake.Kind != cmdline.UnknownFlag {
		return "", ""
	}
	name := strings.TrimLeft(mistake.Flag, "-")
	var candidates []string
	for _, f := range cmdline.Flags {
		isOpposite := f.Long == "no-"+name || name == "no-"+f.Long
		if f.Suits(cmd.Verb) && !isOpposite && (text.IsTypo(name, f.Long) || abbreviates(name, f.Long)) {
			candidates = append(candidates, f.Long)
		}
	}
	if len(candidates) == 0 {
		return mistake.Flag, ""
	}
	distance := func(long string) int { return text.Distance([]rune(name), []rune(long)) }
	return mistake.Flag, "--" + slices.MinFunc(candidates, func(a, b string) int { return distance(a) - distance(b) })
}

// abbreviates reports whether typed is the start of a flag, or the flag less its "with-".
func abbreviates(typed, long string) bool {
	return len(typed) >= 3 && (strings.HasPrefix(long, typed) || strings.HasPrefix(long, "with-"+typed))
}
