package clitool

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/links"
	"mcp-cli/internal/wire"
)

// split reads a command that was given as one word with spaces, unless that is a file.
func split(command []string) []string {
	if len(command) != 1 || !strings.Contains(command[0], " ") {
		return command
	}
	parser := shellwords.NewParser()
	words, err := parser.Parse(command[0])
	if _, missing := os.Stat(command[0]); missing == nil || err != nil || parser.Position >= 0 || len(words) == 0 {
		return command
	}
	return words
}

// programName returns tool for "python3 -u /bin/tool.py".
func programName(command []string) string {
	name := command[0]
	for _, word := range command[1:] {
		if !strings.HasPrefix(word, "-") {
			name = word
		}
	}
	name = filepath.Base(name)
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// prepare returns argv as a command with an entry's folder and variables.
func prepare(entry *config.Server, argv []string) (*exec.Cmd, error) {
	place := *entry
	place.Command, place.Args = argv[0], argv[1:]
	cmd, err := wire.Command(&place)
	if err != nil {
		return nil, err
	}
	if link := links.At(cmd.Path); link != nil { // It may lead back to this entry, without end.
		if cmd.Path, err = link.Hidden(entry.Env["PATH"]); err != nil {
			return nil, err
		}
	}
	if runtime.GOOS == "windows" && slices.Contains([]string{".bat", ".cmd"}, strings.ToLower(filepath.Ext(cmd.Path))) {
		return nil, fault.New(fault.ConnectionFailed, "%s is a batch file, whose arguments a shell would read", cmd.Path).Suggest("name the program that it starts")
	}
	cmd.Args[0] = argv[0] // Its messages start with this.
	return cmd, nil
}
