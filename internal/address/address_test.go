package address

import (
	"slices"
	"testing"
)

func TestParse(t *testing.T) {
	isServer := func(name string) bool { return slices.Contains([]string{"mail", "mail.work", "my docs"}, name) }
	for word, want := range map[string]Address{
		"mail/send":         {"mail", "send"},
		"mail/repos/list":   {"mail", "repos/list"},
		"mail/":             {"mail", ""},
		"mail.draft.create": {"mail", "draft.create"},
		"mail.work":         {"mail.work", ""},
		"mail.work.send":    {"mail.work", "send"},
		"mail.":             {"mail.", ""},
		"other.send":        {"other.send", ""},
		"mail send":         {"mail send", ""},
	} {
		if got := Parse(word, isServer); got != want {
			t.Errorf("%q is %#v, want %#v", word, got, want)
		}
	}
	if got, want := ParseText("my docs read", isServer), (Address{"my docs", "read"}); got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}
