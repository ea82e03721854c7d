package acceptance

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestLinksInDocs checks that each relative link has a target, and that the README lists each page.
func TestLinksInDocs(t *testing.T) {
	t.Chdir("..")
	link := regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`)
	pages, _ := filepath.Glob("docs/*.md")
	for _, page := range append(pages, "ARCHITECTURE.md", "CONTRIBUTING.md", "SECURITY.md", "README.md") {
		if page != "README.md" && !strings.Contains(readPage(t, "README.md"), "]("+filepath.ToSlash(page)+")") {
			t.Errorf("the README has no link to %s", page)
		}
		for _, found := range link.FindAllStringSubmatch(readPage(t, page), -1) {
			target := page
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			if !targetExists(t, target, found[2]) {
				t.Errorf("%s: %s leads nowhere", page, found[0][1:])
			}
		}
	}
}

// targetExists reports whether a file exists and, unless the anchor is empty, has a heading for it.
func targetExists(t *testing.T, path, anchor string) bool {
	if _, err := os.Stat(path); err != nil {
		return false
	}
	if anchor == "" {
		return true
	}
	toAnchor := strings.NewReplacer(" ", "-", "'", "", ",", "", "`", "")
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(readPage(t, path), -1) {
		if toAnchor.Replace(strings.ToLower(heading[1])) == anchor {
			return true
		}
	}
	return false
}

func readPage(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Error(err)
	}
	return string(data)
}
