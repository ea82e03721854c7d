package suggest

import (
	"fmt"
	"slices"
	"strings"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/protocol"
)

// forAdd returns the fix for a misused add, or "". Any word of an entry may hold a secret, so it repeats few.
func forAdd(cmd cmdline.Command, failure error) string {
	if start, _ := upToEntry(cmd); start.Registry { // Later on, --registry may be a program's.
		return ""
	}
	if isCallOfAdd(cmd) {
		return "for a tool of that name: " + cmd.WithVerbAsTool().String()
	}
	if lacksDashes(cmd) { // The flags after a program's name are its own.
		return "put -- before the command" + addOutline(cmd)
	}
	if ours, changes := withoutForeignFlags(cmd); changes != nil {
		return strings.Join(changes, ", and ") + addOutline(ours)
	}
	if typed, meant := misspeltFlag(cmd, failure); meant != "" {
		return fmt.Sprintf("write %s for %s", meant, typed)
	}
	return ""
}

// isCallOfAdd reports whether the line looks like a call of a tool named add, on the one server in view.
func isCallOfAdd(cmd cmdline.Command) bool {
	start := cmd.UpToVerb()
	if !start.HasSingleServer() {
		return false
	}
	if len(cmd.Operands) == 0 || cmdline.IsArgument(cmd.Operands[0]) {
		return true
	}
	next := cmd.Words()[len(start.Words())]
	return strings.HasPrefix(next, "--") && cmdline.LongFlagIn(next) == nil
}

// withoutForeignFlags returns the line less the flags of other tools' "mcp add", and says what to do about each.
func withoutForeignFlags(cmd cmdline.Command) (ours cmdline.Command, changes []string) {
	ours = cmd.ReplaceUnknownFlags(func(name, value string) ([]string, bool) {
		isTransport := slices.Contains([]string{"--transport", "-t", "--type"}, name)
		if isTransport && slices.Contains([]string{"stdio", "http", "sse", "streamable-http"}, value) {
			changes = append(changes, fmt.Sprintf("leave out %s %s", name, value))
			return nil, true
		}
		isScope := name == "--scope" || name == "-s"
		if isScope && slices.Contains([]string{"user", "project", "local"}, value) {
			// A local server is private, so it must stay out of the project's file.
			flag := "--" + strings.Replace(value, "local", "user", 1)
			changes = append(changes, fmt.Sprintf("write %s for %s %s", flag, name, value))
			return []string{flag}, true
		}
		return nil, false
	})
	return ours, changes
}

// upToEntry returns the line as far as the word after the server's name. After an unknown flag that word may be
// the flag's value instead, so then found is false.
func upToEntry(cmd cmdline.Command) (start cmdline.Command, found bool) {
	if len(cmd.Operands) < 2 {
		return cmd, false
	}
	start, mistake := cmd.UpToOperand(1)
	return start, mistake == nil
}

// lacksDashes reports whether add seems to have a command that does not follow --.
func lacksDashes(cmd cmdline.Command) bool {
	_, hasEntry := upToEntry(cmd)
	return hasEntry && !cmd.FlagsEnded && cmdline.IsServerName(cmd.Operands[0]) && isProgram(cmd.Operands[1])
}

func isProgram(word string) bool {
	return protocol.IsToken(strings.ReplaceAll(word, "/", "")) && !cmdline.IsPastedEntry(word)
}

// addOutline returns ": " and the command as far as its URL or its program, or "".
func addOutline(cmd cmdline.Command) string {
	start, hasEntry := upToEntry(cmd)
	if !hasEntry {
		return ""
	}
	words := []string{"add"}
	if start.Edit.User {
		words = append(words, "--user")
	} else if start.Edit.Project {
		words = append(words, "--project")
	}
	name, entry := cmd.Operands[0], cmd.Operands[1]
	switch {
	case cmdline.IsURL(entry):
		outline := ": " + cmd.Related(append(words, name, cmdline.ServerOptions{URL: entry}.Mask(entry))...)
		if len(start.Words()) < len(cmd.Words()) || cmd.Edit.Env != nil {
			outline += " …"
		}
		return outline
	case isProgram(entry):
		return ": " + cmd.Related(append(words, name, "--", entry)...) + " …"
	}
	return ""
}
