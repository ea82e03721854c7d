package hub

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"mcp-cli/internal/fault"
)

// Under --agent a server gets few of the caller's variables, so one that works for a person may fail for that alone.

// WithheldAdvice says how to pass a variable that a server's words name, and that it did not get. It returns ""
// if they name none.
func (s *Server) WithheldAdvice(words string) string { return s.conn.withheldAdvice(words) }

func (c *connection) withholdsVariables() bool {
	return c.entry.IsForAgent && !c.entry.InheritEnv && (c.entry.Command != "" || c.entry.CLI != "")
}

func (c *connection) withheldAdvice(words string) string {
	if !c.withholdsVariables() {
		return ""
	}
	const maxSearched, minNameLength = 16 << 10, 4
	isSeparator := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	var members []string
	for word := range strings.FieldsFuncSeq(words[:min(len(words), maxSearched)], isSeparator) {
		member := fmt.Sprintf(`"%s": "${%[1]s}"`, word)
		if len(word) >= minNameLength && c.entry.Withholds(word) && !slices.Contains(members, member) {
			members = append(members, member)
		}
	}
	if members == nil {
		return ""
	}
	return c.passAdvice(strings.Join(members, ", "))
}

func (c *connection) passAdvice(members string) string {
	return fmt.Sprintf(`under --agent, %s gets only the variables that its entry names; a person can add "env": {%s}`,
		c.entry.Name, members)
}

// explainWithheld adds that advice to a server's failure to start.
func (c *connection) explainWithheld(err error) error {
	if !c.withholdsVariables() || !fault.Is(err, fault.ConnectionFailed) && !fault.Is(err, fault.Timeout) {
		return err
	}
	failure := fault.From(err)
	if advice := c.withheldAdvice(failure.Message + "\n" + failure.Details); advice != "" {
		return failure.Suggest("%s", advice)
	}
	return failure.Detail("%s", strings.TrimSpace(failure.Details+"\n"+c.passAdvice(`"NAME": "${NAME}"`)))
}
