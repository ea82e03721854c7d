package config

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// ScanFileName returns a server's name for a scan file: "git" for git.tools.json.
func ScanFileName(path string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(filepath.Base(path), ".-"), ".")
	return cmp.Or(strings.Join(strings.Fields(name), "-"), "program")
}

// IsScanFile reports whether the config is a scan file that stands for one.
func (c *Config) IsScanFile() bool { return len(c.sources) > 0 && c.sources[0].isScanFile }

func isScanFile(top gjson.Result) bool {
	return !top.Get("mcpServers").Exists() && top.Get("command").Exists() && top.Get("tools").Exists()
}

// configOfScanFile returns the config that a scan file stands for, with the file as its only server. So a person
// trusts it, and an agent is refused it, as any other config.
func configOfScanFile(path string) gjson.Result {
	entry := rawjson.Object{}.With("cli", strings.ReplaceAll(path, "${", "${$}{"))
	servers := rawjson.Object{}.With(ScanFileName(path), entry.JSON())
	return rawjson.Parse(rawjson.Object{}.With("mcpServers", servers.JSON()).JSON())
}
