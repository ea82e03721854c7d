package cli

import (
	"regexp"
	"strings"
	"testing"

	"mcp-cli/internal/cli/cmdline"
)

func helpPage(t *testing.T, topic string) string {
	t.Helper()
	page, err := helpPages.ReadFile("help/" + topic + ".txt")
	if err != nil {
		t.Error(err)
	}
	return string(page)
}

func mentions(page, word string) bool {
	return regexp.MustCompile(`[^\w-]` + word + `[^\w-]`).MatchString(page)
}

func TestHelpHasEveryVerb(t *testing.T) {
	overview := helpPage(t, "help")
	if lines := strings.Count(overview, "\n"); lines > 25 {
		t.Errorf("--help has %d lines, which is more than one screen", lines)
	}
	for _, v := range cmdline.Verbs {
		if !mentions(overview, v.Name) {
			t.Errorf("--help does not name %s", v.Name)
		}
		page := helpPage(t, v.Name)
		for _, alias := range v.Aliases {
			if !mentions(page, alias) {
				t.Errorf("help %s does not name %s", v.Name, alias)
			}
		}
	}
}

func TestHelpHasEveryFlag(t *testing.T) {
	for _, f := range cmdline.Flags {
		pages := helpPage(t, "flags")
		for _, verb := range f.Verbs() {
			pages += helpPage(t, verb)
		}
		if !mentions(pages, "--"+f.Long) || f.Short != 0 && !mentions(pages, "-"+string(f.Short)) {
			t.Errorf("neither help flags nor the help of its verbs has each spelling of --%s", f.Long)
		}
	}
}
