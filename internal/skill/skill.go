// Package skill writes the SKILL.md files that teach agents to use mcp-cli, by
// the Agent Skills specification.
package skill

import (
	"fmt"
	"strconv"
	"strings"

	"mcp-cli/internal/build"
	"mcp-cli/internal/store"
)

// Skill is what an agent is taught.
type Skill struct {
	// Name is also that of its folder.
	Name string
	// Description is all that an agent sees until it chooses the skill.
	Description string
	// Rules is the Markdown body.
	Rules string
}

// CommandFormatter returns the shell command that runs mcp-cli with these words.
type CommandFormatter func(words ...string) string

// General returns the skill that teaches how to find and call any configured tool.
func General(format CommandFormatter) Skill {
	return Skill{
		Name: build.Name,
		Description: "Find and call the tools of MCP servers from the shell. " +
			"Use when a task needs an outside service or data source, or mentions MCP.",
		Rules: "Use MCP tools from the shell: search for the task in plain words, then call.\n\n" + shellBlock(
			format("search", "WORDS")+"  # the best tools, with signatures",
			format("info", "SERVER/TOOL")+"  # the whole schema, if a signature is not enough",
			callExamples(format, "SERVER/TOOL"),
			format("list")+"  # every server and tool name",
			format("info", "SERVER")+"  # one server's instructions and signatures",
		) + advice,
	}
}

// callExamples shows the forms of a call that never depend on what stdin is.
func callExamples(format CommandFormatter, address string) string {
	return format("call", address, "name=value") + "  # one word for each argument\n" +
		format("call", address, "name=@FILE") + "  # a value from a file, or @- from stdin\n" +
		format("call", address, `{"name": "value"}`) + "  # or JSON, for nested values\n" +
		format("call", address, "{}") + "  # no arguments"
}

func shellBlock(lines ...string) string { return "```sh\n" + strings.Join(lines, "\n") + "\n```\n" }

const advice = `
- In a signature, ? marks an optional parameter. The schema types each value.
- Quote spaces: name='two words'. Repeat a name for a list. Write a leading @ as @@.
- The result's text goes to stdout. Add --json for the whole result.
- Exit 1 is your mistake: follow the error's Suggestion. 2 is the tool's failure, 3 no connection or a timeout.
- If an error says that a call may have run, check before you repeat it.
`

// File returns the text of SKILL.md.
func (s Skill) File() string {
	// Go's escapes are all YAML's too. Some readers end the front matter at any
	// three dashes, and some refuse tags.
	description := strconv.Quote(strings.NewReplacer("---", "—", "<", "‹", ">", "›").Replace(s.Description))
	content := fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n\n%s\n", s.Name, description, s.Rules)
	return content + checksumLine(content)
}

// checksumLine is a file's last line, which shows that we wrote it and nobody has edited it.
func checksumLine(content string) string {
	return fmt.Sprintf("<!-- %s skill %s -->\n", build.Name, store.Digest(content)[:8])
}
