package config

import (
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
)

// ServerVariable puts one configured server in view. No server inherits it, as one that runs this program would
// then have the wrong view.
const ServerVariable = "MCP_CLI_SERVER"

// basicVariables are what a program needs to run at all, on Unix and Windows.
var basicVariables = []string{
	"PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM", "LANG", "LC_ALL", "TZ", "TMPDIR",
	"MCP_SERVING", // so that a gateway does not start itself
	"APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROGRAMFILES",
	"SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP", "USERNAME", "USERPROFILE", "PROCESSOR_ARCHITECTURE", "WINDIR",
}

// networkVariables name proxies and certificate authorities, without which a server reaches nothing in some networks.
var networkVariables = []string{
	"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "NODE_USE_ENV_PROXY",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "NODE_USE_SYSTEM_CA", "REQUESTS_CA_BUNDLE",
	"CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "AWS_CA_BUNDLE", "PIP_CERT", "NPM_CONFIG_CAFILE", "DENO_CERT", "UV_NATIVE_TLS",
}

// inherits reports whether the server gets one of the caller's variables.
func (s *Server) inherits(name string) bool {
	if name == ServerVariable {
		return false
	}
	if s.InheritEnv || slices.Contains(s.PassedVariables, name) {
		return true
	}
	name = strings.ToUpper(name)
	return slices.Contains(basicVariables, name) || s.IsForAgent && slices.Contains(networkVariables, name)
}

// Withholds reports whether the caller has a variable that the server does not get.
func (s *Server) Withholds(name string) bool {
	_, isSet := os.LookupEnv(name)
	_, isOwn := s.ownVariable(name)
	return isSet && !isOwn && !s.inherits(name)
}

// variableKey is equal for two names of the same variable. Windows ignores their case.
func variableKey(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

// ownVariable returns a variable that the entry itself sets.
func (s *Server) ownVariable(name string) (value string, isSet bool) {
	for _, own := range slices.Sorted(maps.Keys(s.Env)) {
		if variableKey(own) == variableKey(name) {
			value, isSet = s.Env[own], true
		}
	}
	return value, isSet
}

// OwnPath returns the PATH that the entry sets, or "".
func (s *Server) OwnPath() string {
	path, _ := s.ownVariable("PATH")
	return path
}

// Environ returns the environment of the server's process, sorted by name. The entry's variables win.
func (s *Server) Environ() []string {
	pairs := map[string]string{}
	for _, pair := range os.Environ() {
		// Those without a name are cmd.exe's notes of each drive's folder.
		if name, _, _ := strings.Cut(pair, "="); name != "" && s.inherits(name) {
			pairs[variableKey(name)] = pair
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		pairs[variableKey(name)] = name + "=" + s.Env[name]
	}
	environ := slices.Sorted(maps.Keys(pairs))
	for i, key := range environ {
		environ[i] = pairs[key]
	}
	return environ
}
