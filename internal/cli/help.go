package cli

import (
	"cmp"
	"embed"
	"strings"

	"mcp-cli/internal/build"
	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

//go:embed help
var helpPages embed.FS

// isAboutProgram reports whether a command asks for our own help or version, and not for a server's or a tool's.
func isAboutProgram(cmd cmdline.Command) bool {
	return !asksForLinkHelp(cmd) && (asksForHelp(cmd) || cmd.Verb.Name == "version" || cmd.Version && !cmd.HasAddress)
}

func asksForHelp(cmd cmdline.Command) bool {
	hasAddress := cmd.Verb.TakesAddress && len(cmd.Operands) > 0
	return cmd.Verb.Name == "help" || cmd.Help && !hasAddress
}

func describeProgram(cmd cmdline.Command, console *term.Console) error {
	if asksForHelp(cmd) {
		return printHelp(cmd, console)
	}
	printVersion(cmd, console)
	return nil
}

func printHelp(cmd cmdline.Command, console *term.Console) error {
	topic := cmd.Verb.Name
	if cmd.Registry {
		topic = "registry"
	}
	if topic == "help" && len(cmd.Operands) > 0 {
		topic = cmd.Operands[0]
	}
	if verb, isVerb := cmdline.FindVerb(topic); isVerb {
		topic = verb.Name
	}
	if page, err := helpPages.ReadFile("help/" + cmp.Or(topic, "help") + ".txt"); err == nil {
		console.Out.Bytes(page)
		return nil
	}
	topics := helpTopics()
	failure := fault.New(fault.Usage, "there is no help on %q", topic).Detail("topics: %s", strings.Join(topics, ", "))
	if nearest := text.Nearest(topic, topics); nearest != "" {
		return failure.Suggest("mcp-cli help %s", nearest)
	}
	return failure.Suggest("for a server or a tool: %s", cmd.Related(cmdline.ServerWord(topic), "--help"))
}

func printVersion(cmd cmdline.Command, console *term.Console) {
	version := build.Describe()
	console.AnswerOr(cmd.JSON, rawjson.Object{}.With("name", build.Name).With("version", version).JSON(),
		build.Name+" "+version)
}

func helpTopics() (topics []string) {
	pages, _ := helpPages.ReadDir("help")
	for _, page := range pages {
		topics = append(topics, strings.TrimSuffix(page.Name(), ".txt"))
	}
	return topics
}
