//go:build unix && released

package acceptance

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// release is a released commit, unpacked and built.
type release struct {
	// source is the folder with the commit's files.
	source string
	// binary is the path of its mcp-cli.
	binary string
}

// TestPromises holds this checkout to each commit in testdata/released/commits.txt.
func TestPromises(t *testing.T) {
	list, err := os.ReadFile("testdata/released/commits.txt")
	commits := strings.Fields(string(list))
	if len(commits) == 0 {
		t.Fatalf("no released commit is listed: %v", err)
	}
	for _, commit := range commits {
		t.Run(commit, func(t *testing.T) {
			released := buildRelease(t, commit)
			t.Run("commands", func(t *testing.T) { testCommands(t, released) })
			t.Run("gateway", func(t *testing.T) { testGateway(t, released) })
			t.Run("upgrade", func(t *testing.T) { testUpgrade(t, released) })
			t.Run("api", func(t *testing.T) { testAPI(t, released) })
		})
	}
}

func buildRelease(t *testing.T, commit string) release {
	if err := exec.Command("git", "cat-file", "-e", commit+"^{commit}").Run(); err != nil {
		t.Fatalf("git's history lacks the release %s (%v). In a shallow clone, run: git fetch --unshallow", commit, err)
	}
	released := release{source: t.TempDir(), binary: filepath.Join(t.TempDir(), "mcp-cli")}
	archive := filepath.Join(t.TempDir(), "source.tar")
	mustRun(t, "..", "git", "archive", "-o", archive, commit)
	mustRun(t, released.source, "tar", "-xf", archive)
	// These are a release's flags. With -trimpath, the build cache serves the next run, in another folder.
	mustRun(t, released.source, "env", "CGO_ENABLED=0",
		"go", "build", "-trimpath", "-buildvcs=false", "-o", released.binary, ".")
	return released
}

// mustRun runs a program in a folder, and returns its stdout.
func mustRun(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", cmd, err, stdout, &stderr)
	}
	return string(stdout)
}

// currentBinary returns the path of the mcp-cli that TestMain built.
func currentBinary(t *testing.T) string {
	binary, err := exec.LookPath("mcp-cli")
	if err != nil {
		t.Fatal(err)
	}
	return binary
}
