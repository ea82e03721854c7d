//go:build linux && slow

package acceptance

import (
	"os/exec"
	"regexp"
	"slices"
	"testing"
)

// TestStartOpensOneFile counts what --version touches, beside what Go's runtime and the dynamic linker do.
func TestStartOpensOneFile(t *testing.T) {
	home := t.TempDir()
	binary, _ := exec.LookPath("mcp-cli")
	version := exec.Command("strace", "--follow-forks", "--trace=%file", binary, "--version")
	version.Env = []string{"HOME=" + home}
	trace, err := version.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, trace)
	}
	ofRuntime := regexp.MustCompile(`^/(proc|sys)/|^/etc/ld\.so|\.so[.\d]*$`)
	var touched []string
	for _, call := range regexp.MustCompile(`\((?:AT_FDCWD, )?"([^"]+)"`).FindAllSubmatch(trace, -1) {
		if path := string(call[1]); path != binary && !ofRuntime.MatchString(path) {
			touched = append(touched, path)
		}
	}
	// The init of adrg/xdg reads that one.
	if want := []string{home + "/.config/user-dirs.dirs"}; !slices.Equal(touched, want) {
		t.Errorf("it touched %q, want %q:\n%s", touched, want, trace)
	}
}
