package proc

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"
)

// OpenBrowser shows a page with $BROWSER, or else with the system's browser.
// That variable may list several commands, each with %s for the page.
func OpenBrowser(page string) (err error) {
	system := map[string]string{"darwin": "open", "windows": "rundll32 url.dll,FileProtocolHandler"}[runtime.GOOS]
	chosen := cmp.Or(os.Getenv("BROWSER"), system, "xdg-open")
	for _, command := range append([]string{chosen}, filepath.SplitList(chosen)...) {
		words, _ := shellwords.Parse(command)
		_, lookErr := exec.LookPath(command)
		if lookErr == nil || len(words) == 0 { // The whole may be a program's path with spaces.
			words = []string{command}
		}
		if at := slices.IndexFunc(words, func(word string) bool { return strings.Contains(word, "%s") }); at > 0 {
			words[at] = strings.Replace(words[at], "%s", page, 1)
		} else {
			words = append(words, page)
		}
		if err = Detach(exec.Command(words[0], words[1:]...)); err == nil {
			return nil
		}
	}
	return err
}
