package config

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/store"
)

// readCommand reads "command" and "args". Without arguments, the command may be a whole command line.
// It needs the server's Dir and Env.
func (r *entryReader) readCommand() {
	s := r.server
	written := r.literal("command")
	s.Command = configfile.ExpandHome(r.expand(written))
	s.Args = r.list("args")
	words := splitWords(written)
	if len(s.Args) > 0 || len(words) == 0 || words[0] == written {
		return
	}
	program := configfile.ExpandHome(r.expand(words[0]))
	if !s.startsCommandLine(program) {
		return
	}
	s.Command = program
	for _, word := range words[1:] {
		s.Args = append(s.Args, r.expand(word))
	}
}

// startsCommandLine reports whether Command is a program with arguments, and not one whose path has a space.
func (s *Server) startsCommandLine(first string) bool {
	if !isBareName(s.Command) && isBareName(first) && s.hasProgram(first) {
		return true // A file that is named "npx -y @scope/package" must not run in place of npx.
	}
	if s.hasProgram(s.Command) {
		return false
	}
	return isBareName(first) || s.hasProgram(first)
}

func isBareName(program string) bool { return filepath.Base(program) == program }

func (s *Server) hasProgram(program string) bool {
	if !isBareName(program) {
		return store.IsFile(configfile.Absolute(s.Dir, program))
	}
	isFound := func(path string) bool {
		_, err := exec.LookPath(path)
		return err == nil
	}
	isIn := func(dir string) bool { return isFound(filepath.Join(dir, program)) }
	return slices.ContainsFunc(filepath.SplitList(s.OwnPath()), isIn) || isFound(program)
}

// splitWords splits a command line at the blanks outside quotes and variables, which it leaves unexpanded so that
// a value stays one word. A backslash escapes only a blank or a quote, since Windows's paths have it.
func splitWords(line string) (words []string) {
	var word strings.Builder
	var quote byte
	var isInWord bool
	for i := 0; i < len(line); i++ {
		c, rest := line[i], line[i+1:]
		switch {
		case quote == 0 && (c == ' ' || c == '\t'):
			if isInWord {
				words = append(words, word.String())
			}
			word.Reset()
			isInWord = false
			continue
		case c == '$' && strings.HasPrefix(rest, "{") && referenceLength(rest[1:]) >= 0:
			length := len("${}") + referenceLength(rest[1:])
			word.WriteString(line[i : i+length])
			i += length - 1
		case c == '\\' && quote != '\'' && rest != "" && strings.ContainsAny(rest[:1], ` "'`):
			word.WriteByte(rest[0])
			i++
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		default:
			word.WriteByte(c)
		}
		isInWord = true
	}
	if isInWord {
		words = append(words, word.String())
	}
	return words
}

// TildeAdvice says what to write if an argument starts with a ~, which no shell is there to expand. Otherwise it
// is "". The argument stays as it is, since it may be meant for another machine, as with ssh.
func (s *Server) TildeAdvice() string {
	isFromHome := func(argument string) bool {
		if _, value, hasValue := strings.Cut(argument, "="); hasValue && strings.HasPrefix(argument, "-") {
			argument = value
		}
		return argument == "~" || strings.HasPrefix(argument, "~/")
	}
	if !slices.ContainsFunc(s.Args, isFromHome) {
		return ""
	}
	return `~ is not expanded in "args"; write the whole path, or ${HOME} in its place`
}
