package config

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/gobwas/glob"

	"mcp-cli/internal/trust"
)

// Server says how to reach one server. One of Command, URL, OpenAPI and CLI is set.
type Server struct {
	Name        string
	Description string
	// Origin is the path of the config that has the entry, itself or by an import, or "".
	Origin string
	// IsForAgent is set under --agent, whose callers share no instance with others.
	IsForAgent bool
	// Type is "stdio", "http", "sse", or empty to find out.
	Type string

	Command string
	Args    []string
	Env     map[string]string
	// Dir is the server's working folder. Empty means the caller's.
	Dir string
	// HasDefaultDir is set if Dir is the project's root, and not the entry's own choice.
	HasDefaultDir bool
	// InheritEnv passes on all the caller's variables, not only PATH, HOME
	// and the like.
	InheritEnv bool
	// PassedVariables names more of the caller's variables that are passed on without InheritEnv.
	PassedVariables []string

	URL     string
	Headers map[string]string
	OAuth   OAuth

	// OpenAPI is the absolute path or the URL of a document whose operations the
	// command line serves as tools. BaseURL replaces the document's servers.
	OpenAPI, BaseURL string
	// Auth holds credentials, by the names of the document's security schemes.
	Auth map[string]string

	// CLI is the absolute path of a file that describes a program, which the
	// command line serves as tools.
	CLI string

	// ProtocolVersion pins a revision of MCP. Empty means to find out.
	ProtocolVersion string
	// Timeout bounds a call, and StartTimeout bounds connecting and listing.
	// Zero means no limit.
	Timeout, StartTimeout time.Duration
	// IsStartCapped is set where the caller's time limit has shortened StartTimeout.
	IsStartCapped bool
	// KeepAlive lets the command line keep the server running, until it has
	// been unused for IdleTimeout. Package client never does.
	KeepAlive   bool
	IdleTimeout time.Duration
	// Stateful gives the callers in one git work tree one instance, and tells them when its state is lost.
	Stateful bool
	// AllowedTools and DisabledTools are globs; see [Server.Allows].
	AllowedTools, DisabledTools []string
	// AskTools has each list of rules that holds for the server; see [Server.Asks].
	AskTools [][]string
	// ReadOnlyTools are globs; see [Server.CountsAsReadOnly].
	ReadOnlyTools []string

	// Aliases are more names for tools, in the entry's order.
	Aliases []Alias
	// Flags maps a tool's name or alias to more names for its parameters.
	Flags map[string]map[string]string
	// Hide are globs; see [Server.Hides].
	Hide []string

	// Roots are the absolute paths of the folders that the server is offered.
	Roots []string
	// LogLevel and Events say where the command line shows what the server
	// reports during a call.
	LogLevel string
	Events   []string

	// Variables are those that the entry used, with their values.
	Variables map[string]string
	// Unset names the variables that were taken as empty because of
	// MCP_STRICT_ENV=false.
	Unset []string
	// Commands is nil if the entry has no ${cmd:…}; see [Server.WithSecrets].
	Commands *SecretCommands
	// Warnings say what is wrong with the entry, and does not stop it.
	Warnings []string

	// layer checks the files that the entry names. It is nil if no config has the entry.
	layer *layer
	// pin is nil if no server has one.
	pin func() (*trust.Pin, error)

	// entry is the server as the config has it, unexpanded. It is nil if no config has it.
	entry json.RawMessage
}

// Alias is another name for a tool.
type Alias struct{ Name, Tool string }

// OAuth holds what signing in cannot discover. All of it is optional.
type OAuth struct {
	ClientID, ClientSecret string
	// ClientMetadataURL is the address of a client ID metadata document.
	ClientMetadataURL string
	// Scopes replace those that the server proposes.
	Scopes []string
	// CallbackPort fixes the port of the redirect. Zero picks a free one.
	CallbackPort int
	// GrantType is "client_credentials" if no person takes part.
	GrantType string
	// RedirectURI is the address that the client is registered with.
	RedirectURI string
	// Issuer is the name that the issuer's metadata must have, in place of the one that the server gives.
	Issuer string
	// AssumePKCE takes an issuer whose metadata says nothing of PKCE.
	AssumePKCE bool
	// Resource names the server to its issuer, in place of its URL. With OmitResource it is not named at all.
	Resource     string
	OmitResource bool
	// AuthorizeParams are added to the address of the sign-in page.
	AuthorizeParams map[string]string

	// PrivateKey takes the place of ClientSecret. KeyID and SigningAlgorithm go in the header of what it signs.
	PrivateKey              Credential
	KeyID, SigningAlgorithm string
	// ClientAssertionAudience is whom that is addressed to, in place of the issuer's name.
	ClientAssertionAudience string
	// WorkloadToken is a JWT from the platform that we run on, which is traded for tokens.
	WorkloadToken Credential
	// IdentityProvider is nil unless a company's single sign-on grants the tokens.
	IdentityProvider *IdentityProvider
	// DPoP binds tokens to a key, even if the server would take bearer tokens.
	DPoP bool
}

// IdentityProvider is an OpenID provider, with our client there.
type IdentityProvider struct {
	Issuer, ClientID, ClientSecret string
	// IDToken takes the place of a sign-in in the browser.
	IDToken Credential
}

// NewServer returns a server with the default settings and no address yet.
func NewServer(name string) *Server {
	return &Server{
		Name:         name,
		InheritEnv:   true,
		KeepAlive:    true,
		Timeout:      30 * time.Minute,
		StartTimeout: time.Minute,
		IdleTimeout:  10 * time.Minute,
	}
}

// Allows reports whether a tool may be shown and called. Case is ignored, and
// DisabledTools wins. A nil AllowedTools allows all, and an empty one none.
func (s *Server) Allows(tool string) bool {
	if matchesAny(s.DisabledTools, tool) {
		return false
	}
	return s.AllowedTools == nil || matchesAny(s.AllowedTools, tool)
}

// Hides reports whether listings leave out a tool that can still be called.
func (s *Server) Hides(tool string) bool { return matchesAny(s.Hide, tool) }

func matchesAny(patterns []string, tool string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if strings.EqualFold(pattern, tool) {
			return true
		}
		if !strings.ContainsAny(pattern, `*?[{\`) { // Compiling is slow.
			return false
		}
		compiled, err := glob.Compile(strings.ToLower(pattern))
		return err == nil && compiled.Match(strings.ToLower(tool))
	})
}
