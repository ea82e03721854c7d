package clitool

import (
	"slices"
	"strings"

	"mcp-cli/internal/text"
)

// doubt notes a reason to distrust what was read of a page. The reason ends a sentence about that page.
func (p *page) doubt(reason string) {
	if !slices.Contains(p.doubts, reason) {
		p.doubts = append(p.doubts, reason)
	}
}

const unreadOptions = "has options in a form that a scan cannot read"

// doubtOption notes an option that is left out.
func (p *page) doubtOption(shown string) {
	const maxLength = 40
	p.doubt(unreadOptions)
	p.unread = append(p.unread, text.Clip(shown, maxLength))
}

// isUnreadOption reports whether a row that is no option to us still looks like one, as "-verbose:gc  Log it" does.
func isUnreadOption(r row) bool {
	name := strings.TrimLeft(r.text, "-")
	if name == r.text || name == "" || !isAlphanumeric(name[0]) || firstWord(r.text) == "-NUM" {
		return false
	}
	return r.indent > 0 && !strings.HasSuffix(firstWord(r.text), ")")
}

// doubtCompleteness notes the signs that a command has more options than were found.
func (p *page) doubtCompleteness(help string) {
	help = strings.ToLower(text.OneLine(help))
	for _, admission := range []string{"for more options", "some of the options", "for a full list of"} {
		if strings.Contains(help, admission) {
			p.doubt("says that it leaves out some options")
		}
	}
	promisesOptions := func(words []string) bool { return slices.ContainsFunc(words, standsForOptions) }
	if len(p.options)+len(p.commands) == 0 && slices.ContainsFunc(p.ownForms(), promisesOptions) {
		p.doubt("speaks of options, but lists none that a scan can read")
	}
}

// warnOfDoubts gives one warning for each reason, with the commands that it applies to.
func (s *Scanner) warnOfDoubts(root *node) {
	var reasons, unread, missing []string
	commands := map[string][]string{}
	for queue := []*node{root}; len(queue) > 0; queue = append(queue[1:], queue[0].children...) {
		n := queue[0]
		name := strings.Join(n.path, " ")
		if n == root {
			name = s.name()
		}
		if n.isMissing {
			missing = append(missing, name)
		}
		unread = append(unread, n.page.unread...)
		for _, reason := range n.page.doubts {
			if commands[reason] == nil {
				reasons = append(reasons, reason)
			}
			commands[reason] = append(commands[reason], name)
		}
	}
	for _, reason := range reasons {
		warning := "unsure of " + text.JoinFirst(commands[reason]) + ": the help " + reason
		if reason == unreadOptions {
			warning += ", such as " + unread[0]
		}
		s.Warn(warning + "; check the file")
	}
	if missing != nil {
		s.Warn("listed but not installed, and so left out: " + text.JoinFirst(missing))
	}
}
