package wire

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/links"
)

// Command returns an entry's program, in its folder and with its variables.
func Command(server *config.Server) (*exec.Cmd, error) {
	if server.Dir != "" {
		if info, err := os.Stat(server.Dir); err != nil || !info.IsDir() {
			return nil, fault.New(fault.ConnectionFailed,
				"cannot start %s: there is no folder %s", server.Name, server.Dir).
				Suggest(`create it, or correct "cwd"`)
		}
	}
	program, err := findProgram(server)
	if err != nil {
		failure := fault.New(fault.ConnectionFailed,
			"cannot start %s: program %q was not found", server.Name, server.Command)
		if strings.Contains(server.Command, " ") {
			return nil, failure.Suggest(`put only the program in "command", and its arguments in "args"`)
		}
		return nil, failure.Suggest("install it, or give its full path")
	}
	// A link to this very server would start itself without end.
	if link := links.At(program); link != nil && link.Server == server.Name {
		if program, err = link.ShadowedProgram(server.OwnPath()); err != nil {
			return nil, err
		}
	}
	cmd := exec.Command(program, server.Args...)
	cmd.Dir = server.Dir
	cmd.Env = server.Environ()
	return cmd, nil
}

// findProgram tries the PATH that the entry sets before the caller's.
func findProgram(server *config.Server) (string, error) {
	if filepath.Base(server.Command) != server.Command {
		return server.Command, nil
	}
	for _, dir := range filepath.SplitList(server.OwnPath()) {
		if program, err := exec.LookPath(filepath.Join(dir, server.Command)); err == nil {
			return program, nil
		}
	}
	return exec.LookPath(server.Command)
}
