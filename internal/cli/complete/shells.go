package complete

import (
	"cmp"
	"context"
	"embed"
	"encoding/base64"
	"strings"
	"unicode"

	"github.com/mattn/go-shellwords"

	"mcp-cli/internal/text"
)

// shellScripts call "completion SHELL -- WORDS…" back, and add no logic of their own.
//
//go:embed shells
var shellScripts embed.FS

// Shells are the shells that have a script.
var Shells = []string{"bash", "zsh", "fish", "powershell"}

// Replies returns the lines with which a shell's script is answered, given the words that it sent.
func (c Completer) Replies(ctx context.Context, shell string, words []string) []string {
	switch {
	case shell == "bash" && len(words) == 2:
		return c.bashReplies(ctx, words[0], words[1])
	case shell == "zsh":
		return c.zshReplies(ctx, words)
	case shell == "fish":
		return c.fishReplies(ctx, words)
	case shell == "powershell":
		return c.powerShellReplies(ctx, words[0])
	}
	return nil
}

// Script returns the script with which a shell completes the command of that name.
func Script(shell, name string) string {
	script, _ := shellScripts.ReadFile("shells/" + shell)
	function := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, "_"+name)
	placeholders := strings.NewReplacer(
		"{{command}}", text.Quote(name), "{{function}}", function, "{{name}}", quoteForPowerShell(name))
	return placeholders.Replace(string(script))
}

// bashReplies takes the line up to the cursor, since bash's own words are
// split at = and :, and still quoted. Each reply replaces piece, the end of the line.
func (c Completer) bashReplies(ctx context.Context, line, piece string) []string {
	words, quote := splitUnfinished(line)
	var found []candidate
	switch {
	case len(words) > 1:
		found = c.candidates(ctx, words[1:])
	case len(words) == 0: // The line has a redirection.
		words, _ = splitUnfinished(piece)
		if len(words) == 1 {
			found = startingWith(words[0], fileCandidates("", words[0]))
		}
	}
	backslashes := len(piece) - len(strings.TrimRight(piece, `\`))
	if backslashes%2 == 1 && quote != "'" { // The last one escapes nothing yet.
		piece = piece[:len(piece)-1]
	}
	var replies []string
	for _, one := range found {
		reply := piece + escapeForBash(strings.TrimPrefix(one.word, words[len(words)-1]), quote)
		if quote != "" && strings.HasPrefix(reply, quote) { // Bash would merge it with the opening one.
			continue
		}
		if !one.isPartial {
			reply += cmp.Or(quote, " ")
		}
		replies = append(replies, reply)
	}
	return replies
}

// splitUnfinished returns a line's words, of which the last may be empty, and
// the quote that it leaves open. It expands nothing. A line that is more than
// one plain command has no words.
func splitUnfinished(line string) (words []string, quote string) {
	const cursor = "\x00"
	for _, quote := range []string{"", "'", `"`} {
		parser := shellwords.NewParser()
		words, err := parser.Parse(line + cursor + quote)
		if err == nil && parser.Position < 0 {
			words[len(words)-1] = strings.TrimSuffix(words[len(words)-1], cursor)
			return words, quote
		}
	}
	return nil, ""
}

func escapeForBash(s, quote string) string {
	switch quote {
	case "'":
		return strings.ReplaceAll(s, "'", `'\''`)
	case `"`:
		return strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`", "!", `"\!"`).Replace(s)
	}
	var escaped strings.Builder
	for _, r := range s {
		if r <= unicode.MaxASCII && text.Quote(string(r)) != string(r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

// zshReplies are for _describe, and leave out what the script's compset has set aside.
func (c Completer) zshReplies(ctx context.Context, words []string) (replies []string) {
	stem := strings.LastIndexAny(words[len(words)-1], "/=@") + 1
	escaper := strings.NewReplacer(`\`, `\\`, ":", `\:`)
	for _, one := range c.candidates(ctx, words) {
		kind := "whole:"
		if one.isPartial {
			kind = "partial:"
		}
		reply := kind + escaper.Replace(one.word[stem:])
		if summary := one.summary(); summary != "" {
			reply += ":" + escaper.Replace(summary)
		}
		replies = append(replies, reply)
	}
	return replies
}

// fishReplies need not mark partial words: fish adds no space after / = or a dot.
func (c Completer) fishReplies(ctx context.Context, words []string) (replies []string) {
	for _, one := range c.candidates(ctx, words) {
		replies = append(replies, strings.TrimSuffix(one.word+"\t"+one.summary(), "\t"))
	}
	return replies
}

// powerShellReplies takes the words in base64, each ended by a NUL. A reply has the text to insert, the word and
// its summary, none of which may be empty.
func (c Completer) powerShellReplies(ctx context.Context, encoded string) (replies []string) {
	decoded, _ := base64.StdEncoding.DecodeString(encoded)
	words := strings.Split(strings.TrimSuffix(string(decoded), "\x00"), "\x00")
	for _, one := range c.candidates(ctx, words) {
		inserted := one.word
		if text.Quote(inserted) != inserted || strings.Contains(inserted, ",") || strings.HasPrefix(inserted, "@") {
			inserted = quoteForPowerShell(inserted)
		}
		replies = append(replies, inserted+"\t"+one.word+"\t"+cmp.Or(one.summary(), one.word))
	}
	return replies
}

// quoteForPowerShell doubles each character that PowerShell takes for a single quote.
func quoteForPowerShell(word string) string {
	return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(word) + "'"
}
