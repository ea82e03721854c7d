package cmdline

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
)

// IsSingle reports whether the options name one server, in place of a config.
func (o ServerOptions) IsSingle() bool {
	return o.Demo || o.URL != "" || o.Stdio != "" || o.OpenAPI != ""
}

// ConnectsLike reports whether a connection that was opened under other would serve for these options.
func (o ServerOptions) ConnectsLike(other ServerOptions) bool {
	sameTimeout := o.Timeout == other.Timeout
	if o.Timeout != nil && other.Timeout != nil {
		sameTimeout = *o.Timeout == *other.Timeout
	}
	sameLists := slices.Equal(o.Headers, other.Headers) && slices.Equal(o.Roots, other.Roots)
	return sameTimeout && sameLists && o.Debug == other.Debug && o.Trace == other.Trace
}

// CheckServers refuses flags that do not name one config or one server.
func (c Command) CheckServers() error {
	o, chosen := c.Servers, 0
	for _, isSet := range []bool{o.Config != "", o.URL != "", o.Stdio != "", o.OpenAPI != "", o.Demo} {
		if isSet {
			chosen++
		}
	}
	if chosen > 1 {
		return fault.New(fault.Usage, "--config, --url, --stdio, --openapi and --demo each choose the servers").
			Suggest("keep one of them")
	}
	if err := o.CheckBaseURL(); err != nil && !c.IsBaseURLGuessed() {
		return err
	}
	if len(o.Headers) > 0 && o.URL == "" && o.OpenAPI == "" {
		return fault.New(fault.Usage, "-H goes with --url or --openapi").
			Suggest(`for a server in the config, set "headers" in its entry`)
	}
	return nil
}

// CheckBaseURL refuses --base-url without --openapi.
func (o ServerOptions) CheckBaseURL() error {
	if o.BaseURL != "" && o.OpenAPI == "" {
		return fault.New(fault.Usage, "--base-url goes with --openapi").
			Suggest(`for a server in the config, set "baseUrl" in its entry`)
	}
	return nil
}

// Entry returns the server of --url, --openapi or --stdio, or nil without those.
func (o ServerOptions) Entry() (*config.Server, error) {
	switch {
	case o.URL != "":
		return o.urlEntry()
	case o.OpenAPI != "":
		return o.openAPIEntry()
	case o.Stdio != "":
		return o.StdioEntry()
	}
	return nil, nil
}

// HeaderList returns the name and the value of each -H.
func (o ServerOptions) HeaderList() (headers [][2]string, _ error) {
	for _, header := range o.Headers {
		name, value, found := strings.Cut(header, ":")
		if !found {
			return nil, fault.New(fault.Usage, "a header needs a colon after its name").Suggest("-H 'Name: value'")
		}
		headers = append(headers, [2]string{strings.TrimSpace(name), strings.TrimSpace(value)})
	}
	return headers, nil
}

func (o ServerOptions) entryWithHeaders() (*config.Server, error) {
	headers, err := o.HeaderList()
	if err != nil {
		return nil, err
	}
	entry := config.NewServer("")
	entry.Headers = map[string]string{}
	for _, header := range headers {
		entry.Headers[header[0]] = header[1]
	}
	return entry, nil
}

// urlEntry names the server after its host.
func (o ServerOptions) urlEntry() (*config.Server, error) {
	entry, err := o.entryWithHeaders()
	if err != nil {
		return nil, err
	}
	if err := protocol.CheckEndpoint(o.URL, entry.Headers); err != nil {
		return nil, fault.New(fault.Usage, "%v", err).Suggest("mcp-cli --url https://HOST/mcp -H 'Name: value'")
	}
	parsed, err := url.Parse(o.URL)
	if err != nil {
		return nil, err
	}
	entry.Name, entry.URL = parsed.Host, o.URL
	return entry, nil
}

// openAPIEntry names the server after its document's host or file.
func (o ServerOptions) openAPIEntry() (*config.Server, error) {
	entry, err := o.entryWithHeaders()
	if err != nil {
		return nil, err
	}
	if err := protocol.CheckAPI(o.OpenAPI, o.BaseURL, entry.Headers); err != nil {
		return nil, fault.New(fault.Usage, "%v", err).
			Suggest("mcp-cli --openapi FILE --base-url https://HOST -H 'Name: value'")
	}
	entry.BaseURL = o.BaseURL
	if parsed, err := url.Parse(o.OpenAPI); err == nil && IsURL(o.OpenAPI) {
		entry.Name, entry.OpenAPI = parsed.Host, o.OpenAPI
		return entry, nil
	}
	entry.Name = strings.TrimSuffix(filepath.Base(o.OpenAPI), filepath.Ext(o.OpenAPI))
	entry.OpenAPI, err = filepath.Abs(o.OpenAPI)
	return entry, err
}

// StdioEntry splits --stdio into words as a shell would, and names the server after its program.
func (o ServerOptions) StdioEntry() (*config.Server, error) {
	parser := shellwords.NewParser()
	variables, words, err := parser.ParseWithEnvs(o.Stdio)
	if err != nil || len(words) == 0 {
		return nil, fault.New(fault.Usage, "--stdio needs a command, with its quotes and brackets closed or escaped").
			Suggest("--stdio 'PROGRAM ARGUMENT…'")
	}
	if parser.Position >= 0 {
		return nil, fault.New(fault.Usage, "--stdio runs no shell, so it takes no pipe or redirection").
			Suggest(`--stdio "sh -c 'COMMAND'"`)
	}
	entry := config.NewServer(filepath.Base(words[0]))
	entry.Command, entry.Args, entry.Env = words[0], words[1:], map[string]string{}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		entry.Env[name] = value
	}
	return entry, nil
}

// IsURL reports whether an operand of add is a URL.
func IsURL(word string) bool { return strings.Contains(word, "://") && !IsPastedEntry(word) }

// IsPastedEntry reports whether an operand of add is an entry's JSON, or names a file or stdin that holds it.
func IsPastedEntry(word string) bool {
	word = strings.TrimSpace(word)
	return word == "-" || strings.IndexAny(word, "{[\"“@`") == 0 || strings.HasPrefix(word, "//")
}

// IsServerName is false for an operand of add that is rather an entry, or a tool's argument.
func IsServerName(word string) bool {
	return !IsURL(word) && !IsArgument(word) && !strings.ContainsAny(word, "{\n")
}
