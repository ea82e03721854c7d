package acceptance

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestLinksInDocs(t *testing.T) {
	t.Chdir("..")
	link, heading := regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`), regexp.MustCompile(`(?m)^#+ (.*)`)
	read := func(path string) string {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Error(err)
		}
		return string(data)
	}
	hasAnchor := func(path, anchor string) bool {
		for _, found := range heading.FindAllStringSubmatch(read(path), -1) {
			if strings.NewReplacer(" ", "-", "'", "", ",", "", "`", "").Replace(strings.ToLower(found[1])) == anchor {
				return true
			}
		}
		return false
	}
	pages, _ := filepath.Glob("docs/*.md")
	for _, page := range append(pages, "ARCHITECTURE.md", "README.md") {
		if page != "README.md" && !strings.Contains(read("README.md"), "| ["+filepath.ToSlash(page)+"]") {
			t.Errorf("the README's table lacks %s", page)
		}
		for _, found := range link.FindAllStringSubmatch(read(page), -1) {
			target, anchor := page, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !hasAnchor(target, anchor) {
				t.Errorf("%s: %s leads nowhere", page, found[0][1:])
			}
		}
	}
}
