package config

import (
	"maps"
	"os"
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
	"SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP", "USERNAME", "USERPROFILE",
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
	_, isOwn := s.Env[name]
	return isSet && !isOwn && !s.inherits(name)
}

// Environ returns the environment of the server's process, sorted by name.
func (s *Server) Environ() []string {
	variables := map[string]string{}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		if s.inherits(name) {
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
