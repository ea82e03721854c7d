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
	maxToolListBytes      = 12000
	maxToolLines          = 300
	maxInstructionsLength = 1200
	maxDescriptionLength  = 400
)

// Server is what a skill for one server is made from.
type Server struct {
	Entry        *config.Server
	Instructions string
	Tools        []schema.Tool
	// OmitsServer is set if this is the only server, so that addresses leave it out.
	OmitsServer bool
	// Command is what chooses that server, which tells its skill from another's of the same name.
	Command string
	Format  CommandFormatter
}

// Skill returns the skill that teaches the server's tools.
func (s Server) Skill() Skill {
	searchCommand := s.Format("search", "WORDS") + "  # the best tools for a task"
	tool, _ := schema.Find(s.Tools, []string{"search"})
	if s.OmitsServer && tool.Name == "search" { // The tool of that name wins over the verb.
		searchCommand = s.Format("grep", "-d", "WORD") + "  # tools that mention a word"
	}
	rules := fmt.Sprintf("Use the tools of the MCP server %s from the shell.\n\n", s.redact(s.Entry.Name)) + shellBlock(
		callExamples(s.Format, s.address("TOOL")),
		s.Format("info", s.address("TOOL"))+"  # the whole description and schema",
		searchCommand,
	) + advice
	if example := s.example(); example != "" {
		rules += "\nFor example, with your own values:\n\n" + shellBlock(example)
	}
	if instructions := s.redact(s.Instructions); instructions != "" {
		rules += "\nThe server says: " + text.Clip(instructions, maxInstructionsLength) + "\n"
	}
	return Skill{Name: s.skillName(), Description: s.description(), Rules: rules + "\nTools:\n\n" + s.toolList()}
}

func (s Server) address(tool string) string {
	if s.OmitsServer {
		return tool
	}
	return s.Entry.Name + "/" + tool
}

// skillName ends in a digest where the readable part could stand for another server too.
func (s Server) skillName() string {
	const maxSlugLength = 40
	isSeparator := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	words := strings.FieldsFunc(strings.ToLower(s.Entry.Name), isSeparator)
	slug := strings.Join(words, "-")
	name := strings.TrimRight(build.Name+"-"+slug[:min(len(slug), maxSlugLength)], "-")
	switch {
	case s.OmitsServer && s.Entry.URL+s.Entry.Command != "":
		return name + "-" + store.Digest(s.Command)[:6]
	case name != build.Name+"-"+s.Entry.Name:
		return name + "-" + store.Digest(s.Entry.Name)[:6]
	}
	return name
}

func (s Server) description() string {
	about := cmp.Or(s.redact(s.Entry.Description), s.summary(s.Instructions))
	if about != "" {
		about = " (" + strings.TrimSuffix(about, ".") + ")"
	}
	names := s.redact(strings.Join(schema.Names(s.Tools), ", "))
	server := s.redact(s.Entry.Name) + about
	description := fmt.Sprintf("Call the MCP server %s. Use when a task needs its tools: %s", server, names)
	return text.Clip(description, maxDescriptionLength)
}

// sanitize returns text on one line, without what agents act on as they load a
// skill: they run !`COMMAND` and attach @FILE.
func sanitize(untrusted string) string {
	line := " " + text.EscapeControls(text.OneLine(untrusted)) // With the space, a leading @ matches too.
	return strings.NewReplacer("`", "'", " @", ` \@`).Replace(line)[1:]
}

// redact is sanitize for the server's text, which may repeat its secrets.
func (s Server) redact(untrusted string) string { return sanitize(s.Entry.Redact(untrusted)) }

func (s Server) summary(untrusted string) string {
	return sanitize(text.FirstSentence(s.Entry.Redact(untrusted)))
}

// example returns the command of one call, or "". It prefers a tool that changes nothing, and then
// one that needs arguments.
func (s Server) example() (best string) {
	bestScore := -1
	for _, tool := range s.Tools[:min(len(s.Tools), maxToolLines)] {
		arguments := tool.Parameters().ExampleWords()
		score := 0
		if arguments[0] != "{}" {
			score++
		}
		if tool.IsReadOnly() {
			score += 2
		}
		words := append([]string{s.address(tool.Name)}, arguments...)
		if score > bestScore && s.isFitAsExample(words) {
			best = s.Format(append([]string{"call"}, words...)...)
			bestScore = score
		}
	}
	return best
}

// isFitAsExample reports whether a call's words are short, safe to show as they are, and start
// with an address that cannot pass for a flag.
func (s Server) isFitAsExample(words []string) bool {
	const maxExampleLength = 400
	line := text.Command(words...)
	return len(line) <= maxExampleLength && s.redact(line) == line && !strings.HasPrefix(words[0], "-")
}

// toolList says as much of each tool as fits: a signature with a summary, a
// signature, or a name.
func (s Server) toolList() string {
	if len(s.Tools) > maxToolLines {
		return s.nameList()
	}
	var summarised, bare strings.Builder
	for _, tool := range s.Tools {
		if bare.Len() > maxToolListBytes {
			return s.nameList()
		}
		line := "- " + sanitize(tool.Name+"("+s.Entry.Redact(tool.Parameters().Fields(schema.DefaultDetail))+")")
		bare.WriteString(line + "\n")
		if summary := s.summary(tool.Description()); summary != "" {
			line += " - " + summary
		}
		summarised.WriteString(line + "\n")
	}
	switch {
	case summarised.Len() <= maxToolListBytes:
		return summarised.String()
	case bare.Len() <= maxToolListBytes:
		return bare.String()
	}
	return s.nameList()
}

func (s Server) nameList() string {
	var names strings.Builder
	names.WriteString("Too many to show with signatures, so search or use info first:")
	for i, tool := range s.Tools {
		name := sanitize(text.Quote(tool.Name))
		if names.Len()+len(name) > maxToolListBytes/2 { // Names take more tokens to the byte.
			return fmt.Sprintf("%s and %d more\n", &names, len(s.Tools)-i)
		}
		names.WriteString(" " + name)
	}
	return names.String() + "\n"
}
