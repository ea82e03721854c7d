// Package build says which build of mcp-cli this is.
package build

import (
	"runtime/debug"
	"strings"
)

// Name is the command's name, and how it introduces itself to servers.
const Name = "mcp-cli"

const unstamped = "dev"

// Version is the tag or commit where scripts/build.sh set it, with -ldflags -X.
var Version = unstamped

// Describe returns Version, or else the tag or commit that a plain go build
// recorded. That takes parsing, so the hot path uses Version.
func Describe() string {
	if Version != unstamped {
		return Version
	}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return unstamped
	}
	var commit, dirty string
	for _, setting := range info.Settings {
		switch {
		case setting.Key == "vcs.revision":
			commit = setting.Value[:min(len(setting.Value), 12)]
		case setting.Key == "vcs.modified" && setting.Value == "true":
			dirty = "-dirty"
		}
	}
	if commit == "" {
		return unstamped
	}
	// Between tags, Go makes up a version that ends in the commit.
	tag, _, _ := strings.Cut(info.Main.Version, "+")
	if strings.HasPrefix(tag, "v") && !strings.HasSuffix(tag, commit) {
		return tag + dirty
	}
	return commit + dirty
}
