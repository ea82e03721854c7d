package skill

import (
	"cmp"
	"fmt"
	"strings"

	"mcp-cli/internal/build"
	"mcp-cli/internal/config"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/store"
	"mcp-cli/internal/text"
)

// These keep a skill within the 5,000 tokens and 500 lines that the
// specification recommends, and its description short.
const (
	toolBytes        = 12000
	toolLines        = 300
	instructionRunes = 1200
	descriptionRunes = 400
)

// Server is what a skill for one server is made from.
type Server struct {
	Entry        *config.Server
	Instructions string
	Tools        []schema.Tool
	// IsAlone is set if addresses leave the server out.
	IsAlone bool
	Format  CommandFormatter
}

// Skill teaches the server's tools.
func (s Server) Skill() Skill {
	finder := s.Format("search", "WORDS") + "  # the best tools for a task"
	if tool, _ := schema.Find(s.Tools, []string{"search"}); s.IsAlone && tool.Name == "search" { // It wins over the verb.
		finder = s.Format("grep", "-d", "WORD") + "  # tools that mention a word"
	}
	rules := fmt.Sprintf("Use the tools of the MCP server %s from the shell.\n\n", s.plain(s.Entry.Name)) + commands(
		calls(s.Format, s.address("TOOL")),
		s.Format("info", s.address("TOOL"))+"  # the whole description and schema",
		finder,
	) + advice
	if example := s.example(); example != "" {
		rules += "\nFor example, with your own values:\n\n" + commands(example)
	}
	if instructions := s.plain(s.Instructions); instructions != "" {
		rules += "\nThe server says: " + text.Clip(instructions, instructionRunes) + "\n"
	}
	return Skill{Name: s.skillName(), Description: s.description(), Rules: rules + "\nTools:\n\n" + s.toolList()}
}

func (s Server) address(tool string) string {
	if s.IsAlone {
		return tool
	}
	return s.Entry.Name + "/" + tool
}

// skillName ends in a digest where the readable part could stand for another server too.
func (s Server) skillName() string {
	const longest = 40
	words := strings.FieldsFunc(strings.ToLower(s.Entry.Name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	slug := strings.Join(words, "-")
	name := strings.TrimRight(build.Name+"-"+slug[:min(len(slug), longest)], "-")
	switch {
	case s.IsAlone && s.Entry.URL+s.Entry.Command != "":
		return name + "-" + store.Digest(s.Format())[:6]
	case name != build.Name+"-"+s.Entry.Name:
		return name + "-" + store.Digest(s.Entry.Name)[:6]
	}
	return name
}

func (s Server) description() string {
	about := cmp.Or(s.plain(s.Entry.Description), s.summary(s.Instructions))
	if about != "" {
		about = " (" + strings.TrimSuffix(about, ".") + ")"
	}
	names := s.plain(strings.Join(schema.Names(s.Tools), ", "))
	return text.Clip(fmt.Sprintf("Call the MCP server %s%s. Use when a task needs its tools: %s", s.plain(s.Entry.Name), about, names), descriptionRunes)
}

// inert returns text on one line, without what agents act on as they load a
// skill: they run !`COMMAND` and attach @FILE.
func inert(untrusted string) string {
	return strings.NewReplacer("`", "'", " @", ` \@`).Replace(" " + text.EscapeControls(text.OneLine(untrusted)))[1:]
}

// plain prepares the server's text, which may repeat its secrets.
func (s Server) plain(untrusted string) string { return inert(s.Entry.Redact(untrusted)) }

func (s Server) summary(untrusted string) string {
	return inert(text.FirstSentence(s.Entry.Redact(untrusted)))
}

// example prefers a tool that changes nothing, and then one that needs arguments.
func (s Server) example() (best string) {
	bestScore := -1
	for _, tool := range s.Tools[:min(len(s.Tools), toolLines)] {
		words, score := tool.Parameters().ExampleWords(), 1
		if len(words) == 0 || words[0] == "{}" {
			words, score = []string{"{}"}, 0
		}
		if tool.IsReadOnly() {
			score += 2
		}
		const longest = 400
		words = append([]string{s.address(tool.Name)}, words...)
		typed := text.Command(words...)
		if score > bestScore && len(typed) <= longest && s.plain(typed) == typed && !strings.HasPrefix(words[0], "-") {
			best, bestScore = s.Format(append([]string{"call"}, words...)...), score
		}
	}
	return best
}

// toolList says as much of each tool as fits: a signature with a summary, a
// signature, or a name.
func (s Server) toolList() string {
	var summarised, bare strings.Builder
	for _, tool := range s.Tools {
		if len(s.Tools) > toolLines || bare.Len() > toolBytes {
			return s.nameList()
		}
		line := "- " + inert(tool.Name+"("+s.Entry.Redact(tool.Parameters().Fields(schema.DefaultDetail))+")")
		bare.WriteString(line + "\n")
		if summary := s.summary(tool.Description()); summary != "" {
			line += " - " + summary
		}
		summarised.WriteString(line + "\n")
	}
	switch {
	case summarised.Len() <= toolBytes:
		return summarised.String()
	case bare.Len() <= toolBytes:
		return bare.String()
	}
	return s.nameList()
}

func (s Server) nameList() string {
	var names strings.Builder
	names.WriteString("Too many to show with signatures, so search or use info first:")
	for i, tool := range s.Tools {
		name := inert(text.Quote(tool.Name))
		if names.Len()+len(name) > toolBytes/2 { // Names take more tokens to the byte.
			return fmt.Sprintf("%s and %d more\n", &names, len(s.Tools)-i)
		}
		names.WriteString(" " + name)
	}
	return names.String() + "\n"
}
