package cmdline

import (
	"cmp"
	"slices"
	"strings"
)

// Flag is one of our own flags.
type Flag struct {
	Long  string
	Short byte
	// ChoosesServer is set if the flag is never ours after a tool's address.
	ChoosesServer bool
	// TakesPath is set if the value names a file or a folder.
	TakesPath bool

	// verbs are the only ones that take the flag, unless it is empty.
	verbs string
	// awaitsSchema is set if a wrong guess that the flag is ours would keep the tool from being found, or
	// would send its value to the server.
	awaitsSchema bool
	// isRecent is set for a flag that the first release passed on to a tool with an open schema. It still does.
	isRecent bool
	agent    agentRule
	// target returns the *bool, *int, *string or *[]string to set, a **string for a value that may be left
	// out, or a function that takes the value: a bool for a switch, or else a string.
	target func(*Options) any
}

// Verbs returns the only verbs that take the flag, or none if all do.
func (f *Flag) Verbs() []string { return strings.Fields(f.verbs) }

// Suits reports whether a verb takes the flag. A line without a verb may be a call.
func (f *Flag) Suits(verb Verb) bool {
	return f.verbs == "" || slices.Contains(f.Verbs(), cmp.Or(verb.Name, "call"))
}

// The verbs that send arguments, that hear from a server as they wait, and that change a config.
const (
	sending   = "call read prompt"
	listening = sending + " jobs chat"
	editing   = "add remove import"
)

// selecting are the verbs that print a result or a listing.
const selecting = sending + " list info grep search resources prompts complete jobs ping ps logs doctor"

// Flags are all our flags.
var Flags = []*Flag{
	{Long: "json", Short: 'j', agent: allowed, target: func(o *Options) any { return &o.JSON }},
	{Long: "raw", Short: 'r', agent: allowed, target: func(o *Options) any { return &o.Output.Raw }},
	{Long: "with-descriptions", Short: 'd', agent: allowed, target: func(o *Options) any { return &o.Descriptions }},
	{Long: "debug", agent: allowed, target: func(o *Options) any { return &o.Servers.Debug }},
	{Long: "trace", isRecent: true, agent: allowed, target: func(o *Options) any { return &o.Servers.Trace }},
	{Long: "refresh", agent: allowed, target: func(o *Options) any { return &o.Servers.Refresh }},
	{Long: "version", Short: 'v', agent: allowed, target: func(o *Options) any { return &o.Version }},
	{Long: "help", Short: 'h', agent: allowed, target: func(o *Options) any { return &o.Help }},
	{Long: "timeout", agent: allowed, target: func(o *Options) any { return o.Servers.setTimeout }},
	{
		Long: "output", Short: 'o', TakesPath: true, agent: refused,
		target: func(o *Options) any { return &o.Output.File },
	},
	{Long: "output-dir", TakesPath: true, agent: refused, target: func(o *Options) any { return &o.Output.Dir }},
	{Long: "params", agent: allowed, target: func(o *Options) any { return &o.Call.Params }},
	{Long: "args", agent: allowed, target: func(o *Options) any { return &o.Call.Params }},
	{Long: "read-only", awaitsSchema: true, agent: allowed, target: func(o *Options) any { return o.setReadOnly }},
	{Long: "max-output", agent: allowed, target: func(o *Options) any { return o.Output.setMaxText }},
	{
		Long: "jq", verbs: selecting, isRecent: true, agent: allowed,
		target: func(o *Options) any { return &o.Output.Query.JQ },
	},
	{
		Long: "csv", verbs: selecting, isRecent: true, agent: allowed,
		target: func(o *Options) any { return &o.Output.Query.CSV },
	},
	{
		Long: "grep", verbs: selecting, isRecent: true, agent: allowed,
		target: func(o *Options) any { return &o.Output.Query.Grep },
	},
	{
		Long: "lines", verbs: selecting, isRecent: true, agent: allowed,
		target: func(o *Options) any { return &o.Output.Query.Lines },
	},
	{
		Long: "outline", verbs: selecting, isRecent: true, agent: allowed,
		target: func(o *Options) any { return &o.Output.Query.Outline },
	},
	{Long: "dry-run", verbs: sending + " import", agent: allowed, target: func(o *Options) any { return &o.DryRun }},
	{Long: "no-validate", verbs: sending, agent: allowed, target: func(o *Options) any { return &o.Call.NoValidate }},
	{Long: "each", verbs: sending, agent: allowed, target: func(o *Options) any { return &o.Call.Each }},
	{Long: "parallel", verbs: sending, agent: allowed, target: func(o *Options) any { return &o.Call.Parallel }},
	{Long: "background", verbs: "call", agent: allowed, target: func(o *Options) any { return &o.Call.Background }},
	{Long: "watch", verbs: "read", agent: allowed, target: func(o *Options) any { return &o.Call.Watch }},
	{Long: "progress", verbs: listening, agent: allowed, target: func(o *Options) any { return &o.Listen.Progress }},
	{Long: "log-level", verbs: listening, agent: allowed, target: func(o *Options) any { return o.Listen.setLogLevel }},
	{Long: "events", verbs: listening, agent: refused, target: func(o *Options) any { return &o.Listen.Events }},
	{
		Long: "answer", verbs: listening, agent: needsApproval,
		target: func(o *Options) any { return o.Listen.addAnswer },
	},
	{
		Long: "accept-defaults", verbs: listening, agent: needsApproval,
		target: func(o *Options) any { return &o.Listen.AcceptDefaults },
	},
	{
		Long: "root", TakesPath: true, awaitsSchema: true, agent: refused,
		target: func(o *Options) any { return &o.Servers.Roots },
	},
	{
		Long: "resources", verbs: "search grep", agent: allowed,
		target: func(o *Options) any { return &o.Search.Resources },
	},
	{Long: "prompts", verbs: "search grep", agent: allowed, target: func(o *Options) any { return &o.Search.Prompts }},
	{Long: "no-browser", verbs: "auth", agent: refused, target: func(o *Options) any { return &o.Auth.NoBrowser }},
	{Long: "token-stdin", verbs: "auth", agent: refused, target: func(o *Options) any { return &o.Auth.TokenStdin }},
	{Long: "name", verbs: "link add", agent: refused, target: func(o *Options) any { return &o.Name }},
	{Long: "registry", verbs: "search info add", agent: allowed, target: func(o *Options) any { return &o.Registry }},
	{Long: "via", verbs: "add", agent: refused, target: func(o *Options) any { return &o.Edit.Via }},
	{
		Long: "dir", verbs: "link", TakesPath: true, agent: refused,
		target: func(o *Options) any { return &o.NewLink.Dir },
	},
	{
		Long: "call", verbs: "link", isRecent: true, agent: refused,
		target: func(o *Options) any { return &o.NewLink.Call },
	},
	{Long: "user", verbs: editing + " auth", agent: refused, target: func(o *Options) any { return &o.Edit.User }},
	{Long: "project", verbs: editing + " auth", agent: refused, target: func(o *Options) any { return &o.Edit.Project }},
	{Long: "stateful", verbs: "add", agent: refused, target: func(o *Options) any { return &o.Edit.Stateful }},
	{Long: "force", verbs: "add", agent: refused, target: func(o *Options) any { return &o.Edit.Force }},
	{Long: "env", Short: 'e', verbs: "add", agent: refused, target: func(o *Options) any { return &o.Edit.Env }},
	{Long: "strict", verbs: "doctor", agent: allowed, target: func(o *Options) any { return &o.Strict }},
	{Long: "http", verbs: "serve", agent: refused, target: func(o *Options) any { return &o.Serve.HTTP }},
	{Long: "allow-host", verbs: "serve", agent: refused, target: func(o *Options) any { return &o.Serve.AllowedHosts }},
	{Long: "audit", verbs: "serve logs", agent: allowedWithLogs, target: func(o *Options) any { return &o.Audit }},
	{
		Long: "yes", Short: 'y', verbs: listening + " auth skill", agent: refused,
		target: func(o *Options) any { return &o.Listen.Yes },
	},
	{Long: "server", verbs: "chat search", agent: allowed, target: func(o *Options) any { return &o.ServerNames }},
	{
		Long: "model", verbs: "chat", isRecent: true, agent: refused,
		target: func(o *Options) any { return &o.Chat.Model },
	},
	{Long: "max-turns", verbs: "chat", agent: refused, target: func(o *Options) any { return &o.Chat.MaxTurns }},
	{Long: "dump-http-dir", verbs: "chat", agent: refused, target: func(o *Options) any { return &o.Chat.DumpDir }},
	{
		Long: "limit", Short: 'n', verbs: "search", agent: allowed,
		target: func(o *Options) any { return &o.Search.Limit },
	},
	{
		Long: "install", verbs: "skill", TakesPath: true, agent: refused,
		target: func(o *Options) any { return &o.Skill.Install },
	},
	{Long: "list", verbs: "skill", agent: allowed, target: func(o *Options) any { return &o.Skill.List }},
	{Long: "skills", verbs: "search grep", agent: allowed, target: func(o *Options) any { return &o.Search.Skills }},
	{Long: "prompt", verbs: "skill", agent: allowed, target: func(o *Options) any { return &o.Skill.Prompt }},
	{
		Long: "header", Short: 'H', awaitsSchema: true, agent: refused,
		target: func(o *Options) any { return &o.Servers.Headers },
	},
	{
		Long: "config", Short: 'c', ChoosesServer: true, TakesPath: true, agent: allowed,
		target: func(o *Options) any { return &o.Servers.Config },
	},
	{Long: "url", ChoosesServer: true, agent: refused, target: func(o *Options) any { return &o.Servers.URL }},
	{Long: "stdio", ChoosesServer: true, agent: refused, target: func(o *Options) any { return &o.Servers.Stdio }},
	{
		Long: "openapi", ChoosesServer: true, TakesPath: true, agent: refused,
		target: func(o *Options) any { return &o.Servers.OpenAPI },
	},
	{Long: "base-url", agent: refused, target: func(o *Options) any { return &o.Servers.BaseURL }},
	{
		Long: "session", ChoosesServer: true, isRecent: true, agent: allowed,
		target: func(o *Options) any { return &o.Servers.Session },
	},
	{Long: "demo", ChoosesServer: true, agent: allowed, target: func(o *Options) any { return &o.Servers.Demo }},
	{
		Long: "agent", ChoosesServer: true, isRecent: true, agent: allowed,
		target: func(o *Options) any { return o.setAgent },
	},
	{
		Long: "approved", ChoosesServer: true, isRecent: true, agent: allowed,
		target: func(o *Options) any { return &o.Approved },
	},
	{
		Long: "cli", verbs: "add", TakesPath: true, agent: refused,
		target: func(o *Options) any { return &o.Edit.ScanFile },
	},
	{
		Long: "cwd", verbs: "add", TakesPath: true, agent: refused,
		target: func(o *Options) any { return &o.Edit.Dir },
	},
	{
		Long: "revoke", verbs: "auth", agent: refused,
		target: func(o *Options) any { return &o.Auth.Revoke },
	},
}

func findFlag(matches func(*Flag) bool) *Flag {
	if i := slices.IndexFunc(Flags, matches); i >= 0 {
		return Flags[i]
	}
	return nil
}

func longFlag(name string) *Flag { return findFlag(func(f *Flag) bool { return f.Long == name }) }

// LongFlagIn returns the flag that a word such as --name or --name=value is, or nil.
func LongFlagIn(word string) *Flag {
	name, _, _ := strings.Cut(word, "=")
	if long, isLong := strings.CutPrefix(name, "--"); isLong {
		return longFlag(long)
	}
	return nil
}
