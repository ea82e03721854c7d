package clitool

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/mattn/go-shellwords"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/links"
	"mcp-cli/internal/proc"
	"mcp-cli/internal/wire"
)

// splitCommand reads a command that was given as one word with spaces, unless that is a file.
func splitCommand(command []string) []string {
	if len(command) != 1 || !strings.Contains(command[0], " ") {
		return command
	}
	if exists(command[0]) {
		return command
	}
	parser := shellwords.NewParser()
	words, err := parser.Parse(command[0])
	hasOperator := parser.Position >= 0 // The parser stopped at something like | or ;.
	if err != nil || hasOperator || len(words) == 0 {
		return command
	}
	return words
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// programName returns "tool" for "python3 -u /bin/tool.py".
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

// newCommand returns argv as a command with an entry's folder and variables.
func newCommand(entry *config.Server, argv []string) (*exec.Cmd, error) {
	withArgv := *entry
	withArgv.Command = argv[0]
	withArgv.Args = argv[1:]
	cmd, err := wire.Command(&withArgv)
	if err != nil {
		return nil, err
	}
	if link := links.At(cmd.Path); link != nil { // It may lead back to this entry, without end.
		if cmd.Path, err = link.ShadowedProgram(entry.OwnPath()); err != nil {
			return nil, err
		}
	}
	if proc.IsBatchFile(cmd) {
		return nil, fault.New(fault.ConnectionFailed,
			"%s is a batch file, whose arguments a shell would read", cmd.Path).
			Suggest("name the program that it starts")
	}
	cmd.Args[0] = argv[0] // Its messages start with this.
	return cmd, nil
}
