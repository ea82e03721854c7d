package serverjson

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/text"
)

// remote is an element of "remotes".
type remote struct {
	Type, URL string
	Headers   []input
	Variables map[string]input
}

func (m *remote) kind() string {
	if m.Type == "streamable-http" {
		return "http"
	}
	return m.Type
}

func (m *remote) launch(r *resolver) (launch, error) {
	if m.Type != "streamable-http" && m.Type != "sse" {
		return launch{}, fmt.Errorf("its transport %q is neither streamable-http nor sse", m.Type)
	}
	if err := m.checkURL(); err != nil {
		return launch{}, err
	}
	l := launch{transport: m.kind()}
	l.url, _ = r.fill(m.URL, input{IsRequired: true, Variables: m.Variables}, false)
	for _, in := range m.Headers {
		isReplaced := func(header [2]string) bool { return strings.EqualFold(header[0], in.Name) }
		if slices.ContainsFunc(r.given.Headers, isReplaced) {
			continue
		}
		values := r.resolve(in.Name, "", in)
		if values == nil {
			continue
		}
		if err := protocol.CheckEndpoint("http://host", map[string]string{in.Name: values[0].written}); err != nil {
			return launch{}, err
		}
		l.headers = append(l.headers, namedValue{in.Name, values[0]})
	}
	for _, header := range r.given.Headers {
		l.headers = append(l.headers, namedValue{header[0], typed(header[1], true)})
	}
	if unused := r.unused(); len(unused) > 0 {
		return launch{}, unknownSetting(unused[0][0], r)
	}
	return l, nil
}

// checkURL tries the template with a value for each of its variables.
func (m *remote) checkURL() error {
	var sample strings.Builder
	for at := 0; at < len(m.URL); at++ {
		name, isPlaceholder := placeholderAt(m.URL[at:])
		if !isPlaceholder {
			sample.WriteByte(m.URL[at])
			continue
		}
		if _, isDeclared := m.Variables[name]; !isDeclared {
			return errors.New("its URL has a {variable} that it does not declare")
		}
		if at == 0 {
			sample.WriteString("https://host")
		}
		sample.WriteString("1") // This fits a host, a port and a path.
		at += len(name) + 1
	}
	return protocol.CheckEndpoint(sample.String(), nil)
}

func unknownSetting(name string, r *resolver) error {
	failure := fault.New(fault.Usage, "the remote of %s has no setting %q", r.serverName, name).
		Suggest("to send a header: -H 'Name: value'")
	var names []string
	for _, setting := range r.settings {
		names = append(names, setting.Name)
	}
	if names != nil {
		failure.Detail("its settings: %s", text.JoinFirst(names))
	}
	return failure
}
