package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/pretty"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/config"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
	"mcp-cli/internal/toolbox"
)

// reviewedServer is what a person is shown of one entry.
type reviewedServer struct {
	config.Review
	// program and hosts are those of its document.
	program, hosts []string
	// asks are the tools that need approval, or the rules for them if the server has never been listed.
	asks []string
}

// reviewServers reads every entry with its documents. It starts and contacts nothing.
func reviewServers(ctx context.Context, cmd cmdline.Command, reviewed *config.Config) ([]reviewedServer, error) {
	settings, err := hubOptions(cmd, term.NewConsole(nil, io.Discard, io.Discard))
	if err != nil {
		return nil, err
	}
	settings.Agent = true
	// Either catalog may know a server's tools.
	catalogs := []*toolbox.Toolbox{toolbox.New(hub.New(reviewed, settings), toolbox.Options{}).Offline()}
	if forPerson, err := openOffline(cmd); err == nil {
		catalogs = append(catalogs, forPerson)
	}
	var servers []reviewedServer
	for _, name := range reviewed.ReviewNames() {
		server := reviewServer(ctx, reviewed, name)
		server.asks = askingTools(server.Server, catalogs)
		servers = append(servers, server)
	}
	return servers, ctx.Err()
}

func reviewServer(ctx context.Context, reviewed *config.Config, name string) reviewedServer {
	server := reviewedServer{Review: reviewed.Review(name)}
	var err error
	server.program, server.hosts, err = hub.ReviewDocument(ctx, server.Server)
	server.Err = cmp.Or(server.Err, err)
	return server
}

func askingTools(entry *config.Server, catalogs []*toolbox.Toolbox) []string {
	for _, box := range catalogs {
		server, err := box.Server(entry.Name)
		if err != nil || !slices.EqualFunc(server.Entry.AskTools, entry.AskTools, slices.Equal) {
			continue
		}
		if names, isKnown := server.AskingTools(); isKnown {
			return names
		}
	}
	return slices.Concat(entry.AskRules()...)
}

func printReview(console *term.Console, reviewed *config.Config, servers []reviewedServer, files []fileToTrust) {
	show := func(format string, args ...any) { console.Out.Line(visible(fmt.Sprintf(format, args...))) }
	for _, file := range reviewed.Files() {
		show("%s", file.Path)
		if file.Err != nil {
			show("  left out: %v", file.Err)
		}
		for _, setting := range reviewed.TopLevel(file.Path) {
			show("  %s: %s", setting.Key, pretty.Ugly(setting.Value))
		}
		for _, server := range servers {
			if reviewed.Source(server.Server.Name) != file.Path {
				continue
			}
			show("  %s", server.Server.Name)
			for _, fact := range server.facts() {
				show("    %s", fact)
			}
		}
	}
	const manyTools = 5
	if slices.ContainsFunc(servers, func(server reviewedServer) bool { return len(server.asks) > manyTools }) {
		show(`To let an agent call more tools unasked, give their entry "askTools", as in ["!browser_click"].`)
	}
	for _, file := range files {
		show("%-7s  %s", file.state, file.path)
	}
}

// facts returns every key as it is written, so that no mask can hide what runs.
func (s reviewedServer) facts() (facts []string) {
	written := s.Written
	if command := rawjson.Parse(written.Get("command")); command.Str != "" {
		words := []string{command.Str}
		for _, word := range rawjson.Parse(written.Get("args")).Array() {
			words = append(words, word.String())
		}
		facts = append(facts, "runs: "+text.Command(maskSecretWords(words)...))
		written = slices.Clone(written).Without("command").Without("args")
	}
	if s.program != nil {
		facts = append(facts, "runs: "+text.Command(s.program...))
	}
	if address := rawjson.Parse(written.Get("url")).Str; address != "" {
		facts = append(facts, "contacts: "+address)
		written = slices.Clone(written).Without("url")
	}
	if s.hosts != nil {
		facts = append(facts, "contacts: "+strings.Join(s.hosts, ", "))
	}
	for _, member := range written {
		facts = append(facts, member.Key+": "+string(pretty.Ugly(member.Value)))
	}
	if s.FileVariables != nil {
		facts = append(facts, "its envFile sets: "+strings.Join(s.FileVariables, ", "))
	}
	if s.Err != nil {
		facts = append(facts, "fails for now: "+s.Err.Error())
	}
	return append(facts, "asks first for: "+cmp.Or(strings.Join(s.asks, ", "), "nothing"))
}

// maskSecretWords hides a plain value after --token and the like. One with a blank or a slash may be code.
func maskSecretWords(words []string) []string {
	masked := slices.Clone(words)
	for i, word := range words {
		name, value, hasValue := strings.Cut(word, "=")
		if !hasValue && i > 0 {
			name, value = words[i-1], word
		}
		isPlain := !strings.ContainsAny(value, " /$;") && !strings.HasPrefix(value, "-")
		if strings.HasPrefix(name, "--") && text.IsSecretName(name) && isPlain && (hasValue || i > 0) {
			masked[i] = strings.TrimSuffix(word, value) + "***"
		}
	}
	return masked
}

// visible escapes each character that could hide text or forge a line, whether or not stdout is a terminal.
func visible(line string) string {
	var out strings.Builder
	for _, r := range line {
		if unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}
