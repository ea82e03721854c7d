package cmdline

import (
	"errors"
	"slices"
	"strings"
	"time"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/result"
	"mcp-cli/internal/text"
)

// Options are the values of our flags, in groups by who uses them.
type Options struct {
	JSON, Descriptions, Help, Version bool
	ReadOnly, DryRun, Strict          bool
	// Agent is set by --agent or MCP_AGENT. Approved says that the agent's host has asked its person.
	Agent, Approved bool
	// Audit is nil without --audit. Its value is a file for serve, and for logs a server or nothing.
	Audit *string
	// ServerNames are the servers that chat offers whole, or that search is limited to.
	ServerNames []string
	// Registry turns search, info and add to the registry's servers.
	Registry bool
	// Name is what link and add --registry call what they make, or "" for the default.
	Name string

	Servers ServerOptions
	Output  OutputOptions
	Call    CallOptions
	Listen  ListenOptions
	Search  SearchOptions
	Auth    AuthOptions
	Edit    EditOptions
	NewLink LinkOptions
	Serve   ServeOptions
	Chat    ChatOptions
	Skill   SkillOptions
}

// ServerOptions choose the servers in view, and say how they are reached.
type ServerOptions struct {
	Config, URL, Stdio string
	OpenAPI, BaseURL   string
	Demo               bool
	Session            string
	Headers, Roots     []string
	// Timeout is nil if it was not given.
	Timeout               *time.Duration
	Debug, Trace, Refresh bool
}

// OutputOptions say how a result is printed.
type OutputOptions struct {
	Raw bool
	// File is the value of -o, and Dir that of --output-dir.
	File, Dir string
	// MaxText is nil if it was not given.
	MaxText *int
	// Query holds --jq, --csv, --grep, --lines and --outline.
	Query result.Query
}

// CallOptions say how a call is made.
type CallOptions struct {
	// Params are the values of --params and --args.
	Params                  []string
	NoValidate              bool
	Each, Background, Watch bool
	Parallel                int
}

// ListenOptions say what becomes of a server's reports and questions during a call.
type ListenOptions struct {
	Progress            bool
	LogLevel            string
	Events, Answers     []string
	AcceptDefaults, Yes bool
}

// SearchOptions are those of search and grep.
type SearchOptions struct {
	// Limit is how many hits are printed, or 0 for the default.
	Limit                      int
	Resources, Prompts, Skills bool
}

// AuthOptions are those of auth.
type AuthOptions struct{ NoBrowser, TokenStdin, Revoke bool }

// EditOptions are those of add, remove and import.
type EditOptions struct {
	Stateful             bool
	User, Project, Force bool
	Env                  []string
	// Dir is the value of --cwd, and ScanFile that of --cli.
	Dir, ScanFile string
	// Via is the kind of package or remote that add takes from the registry, or "" for the first.
	Via string
}

// Variables returns the names and values of -e.
func (o EditOptions) Variables() (pairs [][2]string, _ error) {
	for _, variable := range o.Env {
		name, value, found := strings.Cut(variable, "=")
		if !found || name == "" {
			return nil, fault.New(fault.Usage, "-e needs NAME=value").
				Suggest("to keep a secret out of the file: -e 'NAME=${NAME}'")
		}
		pairs = append(pairs, [2]string{name, value})
	}
	return pairs, nil
}

// LinkOptions are those of link.
type LinkOptions struct {
	Dir  string
	Call bool
}

// ServeOptions are those of serve.
type ServeOptions struct {
	HTTP         string
	AllowedHosts []string
}

// ChatOptions are those of chat.
type ChatOptions struct {
	MaxTurns int
	DumpDir  string
	Model    string
}

// SkillOptions are those of skill.
type SkillOptions struct {
	// Install is nil without --install, and empty if that names no folder.
	Install *string
	Prompt  bool
	List    bool
}

func (o *ServerOptions) setTimeout(value string) error {
	timeout, err := text.Duration(value)
	if err == nil {
		o.Timeout = &timeout
	}
	return err
}

func (o *OutputOptions) setMaxText(value string) error {
	size, err := text.Bytes(value)
	if err == nil {
		o.MaxText = &size
	}
	return err
}

func (o *ListenOptions) setLogLevel(value string) error {
	o.LogLevel = strings.ToLower(value)
	if protocol.Severity(o.LogLevel) < 0 {
		return errors.New("must be one of " + strings.Join(protocol.LogLevels, ", "))
	}
	return nil
}

func (o *ListenOptions) addAnswer(value string) error {
	if !strings.Contains(value, "=") {
		return errors.New("must be name=value")
	}
	o.Answers = append(slices.Clip(o.Answers), value)
	return nil
}
