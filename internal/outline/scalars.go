package outline

import (
	"slices"
	"strings"

	"mcp-cli/internal/rawjson"
)

// maxChoices is the most distinct values that are listed.
const maxChoices = 16

// scalars counts the values of one type, and keeps only what samples need.
type scalars struct {
	count int
	// distinct holds the JSON of the first distinct values. hasMore is set if there are further ones.
	distinct []string
	hasMore  bool
}

func (s *scalars) add(value string) {
	s.count++
	switch {
	case s.hasMore || slices.Contains(s.distinct, value):
	case len(s.distinct) == maxChoices:
		s.hasMore = true
	default:
		s.distinct = append(s.distinct, value)
	}
}

// textFacts describe the strings of a group.
type textFacts struct {
	// lengths count bytes.
	lengths  span
	maxLines int
	// embedded holds those that spell an object or a list.
	embedded []string
}

func (t *textFacts) add(content string) {
	t.lengths.add(len(content))
	content = strings.TrimSpace(content)
	t.maxLines = max(t.maxLines, strings.Count(content, "\n")+1)
	if strings.IndexAny(content[:min(len(content), 1)], "{[") == 0 && rawjson.IsValid(content) {
		t.embedded = append(t.embedded, content)
	}
}
