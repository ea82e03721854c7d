package manifest

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

const instructions = "---\nname: a\ndescription: Does a.\n---\nBody.\n"

func resource(uri, content string) string {
	return fmt.Sprintf(`{"uri":%q,"digest":%q,"size":%d}`, uri, Digest([]byte(content)), len(content))
}

func entry(content string, others ...string) string {
	resources := strings.Join(append(others, resource("skill://a/SKILL.md", content)), ",")
	return `{"uri":"skill://a/SKILL.md","frontmatter":{"name":"a","description":"Does a."},` +
		`"resources":[` + resources + `]}`
}

func mustParse(t *testing.T, entry string) *Manifest {
	t.Helper()
	m, err := Parse([]byte(entry))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestInvalidEntriesAreRefused(t *testing.T) {
	valid := entry(instructions)
	named := func(name string) string {
		return strings.NewReplacer("//a/", "//"+name+"/", `"a"`, `"`+name+`"`).Replace(valid)
	}
	with := func(uri string) string { return entry(instructions, resource(uri, "")) }
	for want, entries := range map[string][]string{
		"outside its folder": {
			with("skill://ab/x"), with("skill://a/../x"), with("skill://a/%2E%2E%2Fx"), with("skill://a//etc/x"),
			with(`skill://a/..\x`), with("skill://a/x/"), with("skill://a/."), with("file:///x"),
		},
		"no valid uri":   {with("skill://a/{x}"), with("skill://a/%1b")},
		"listed twice":   {with("skill://a/SKILL.md"), with("skill://a/SKILL%2Emd")},
		"single hyphens": {named(".."), named("A"), named("a--b"), named("-a"), named(strings.Repeat("a", 65))},
		"differs":        {strings.Replace(valid, `"a"`, `"b"`, 1)},
		"no SHA-256":     {strings.Replace(valid, "sha256:", "sha256:0", 1)},
		"no size":        {strings.Replace(valid, `"size":`, `"size":-`, 1), strings.Replace(valid, "size", "x", 1)},
		"neither a list": {strings.Replace(valid, "resources", "files", 1)},
		"lack its":       {strings.Replace(valid, `[{"uri":"skill://a/SKILL.md"`, `[{"uri":"skill://a/x"`, 1)},
		"not that of":    {`{"uri":"skill://a"}`, `[]`},
	} {
		for _, entry := range entries {
			if _, err := Parse([]byte(entry)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s gave %v, want %q", entry, err, want)
			}
		}
	}
}

func TestFrontmatterIsComparedByValue(t *testing.T) {
	for content, want := range map[string]string{
		instructions: "",
		"\ufeff" + strings.ReplaceAll(instructions, "\n", "\r\n"): "",
		"--- \ndescription: >-\n  Does\n  a.\nname: 'a'\n---":     "",

		"---\nname: a\ndescription: Does b.\n---\n":            `"description"`,
		"---\nname: a\ndescription: Does a.\nhooks: {}\n---\n": `"hooks"`,
		"---\nname: [\n---\n":                                  "cannot be read",
		"\n" + instructions:                                    "does not start",
		"---\nname: a\n":                                       "does not start",
	} {
		m := mustParse(t, entry(content))
		err := m.Verify(m.Files[0], []byte(content))
		if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q gave %v, want %q", content, err, want)
		}
	}
}

func TestLimitsAreInclusive(t *testing.T) {
	for _, test := range []struct {
		files int
		size  int64
		want  bool
	}{{512, 32 << 10, true}, {513, 0, false}, {1, 16<<20 + 1, false}, {4, 1 << 62, false}} {
		m := &Manifest{Files: make([]File, test.files)}
		for i := range m.Files {
			m.Files[i].Size = test.size
		}
		if m.IsWithinLimits() != test.want {
			t.Errorf("%+v is judged wrongly", test)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(entry(instructions, resource("skill://a/b/c%20d", "")), instructions)
	f.Fuzz(func(t *testing.T, entry, content string) {
		m, err := Parse([]byte(entry))
		if err != nil {
			return
		}
		for _, file := range m.Files {
			if joined := filepath.ToSlash(filepath.Join(m.Name, file.Path)); joined != m.Name+"/"+file.Path {
				t.Errorf("%q leaves the folder %q", file.Path, m.Name)
			}
		}
		_, _ = Frontmatter([]byte(content))
	})
}
