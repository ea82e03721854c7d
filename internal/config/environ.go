package config

import (
	"maps"
	"os"
	"slices"
	"strings"
)

// basicVariables are what a program needs to run at all, on Unix and Windows.
var basicVariables = []string{
	"PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM", "LANG", "LC_ALL", "TZ", "TMPDIR",
	"MCP_SERVING", // so that a gateway does not start itself
	"APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROGRAMFILES",
	"SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP", "USERNAME", "USERPROFILE",
}

// Environ returns the environment of the server's process, sorted by name.
func (s *Server) Environ() []string {
	variables := map[string]string{}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		isBasic := slices.Contains(basicVariables, strings.ToUpper(name))
		if s.InheritEnv || isBasic || slices.Contains(s.PassedVariables, name) {
			variables[name] = value
		}
	}
	maps.Copy(variables, s.Env)
	environ := slices.Sorted(maps.Keys(variables))
	for i, name := range environ {
		environ[i] = name + "=" + variables[name]
	}
	return environ
}
