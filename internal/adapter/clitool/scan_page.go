package clitool

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/text"
)

// readPage asks with --help. It asks in another way only if the answer says
// to, since -h may mean halt.
func (s *Scanner) readPage(ctx context.Context, path []string) (page, error) {
	request := append(slices.Clip(path), "--help")
	if slices.ContainsFunc(s.command, func(word string) bool { return programName([]string{word}) == "git" }) {
		request[len(path)] = "-h" // Its --help opens a manual or a browser.
	}
	help, failed, err := s.ask(ctx, request)
	if err != nil {
		return page{}, err
	}
	p := parseHelp(help)
	if better := advisedRequest(help, p, s.name(), path); better != nil && !slices.Equal(better, request) {
		more, _, err := s.ask(ctx, better)
		if fuller := parseHelp(more); err == nil && (p.isEmpty() || len(fuller.options) > len(p.options)) {
			p, help, failed = fuller, more, false
		}
	}
	if p.isEmpty() {
		return p, fault.New(fault.Usage, "%s shows no usage, options or subcommands", s.spell(request)).
			Detail("it printed: %s", cmp.Or(prose(help), "nothing")).
			Suggest("a scan runs in an empty folder, so name files by their paths; or write the file yourself: mcp-cli help scan")
	}
	switch {
	case len(p.commands) > 0 || slices.ContainsFunc(p.options, func(o option) bool { return !o.usageOnly }):
	case failed && len(path) > 0 && (strings.Contains(strings.ToLower(help), "error:") || !slices.Contains(p.leadingWords(), path[len(path)-1])):
		// Many programs fail after their help. This one complains, or shows another command's usage.
		help = strings.TrimSpace(help)
		return page{}, fault.New(fault.Usage, "%s failed with %q", s.spell(request), prose(help[strings.LastIndexByte(help, '\n')+1:]))
	case len(p.options) == 0 && unreadList().MatchString(help):
		s.Warn(s.spell(request) + " lists options or subcommands in a layout that a scan cannot read; add them to the file")
	}
	if p.style == click {
		s.countValues(ctx, request, p)
	}
	return p, ctx.Err()
}

// unreadList matches an option or a heading of subcommands, whatever frame or bullet precedes it.
var unreadList = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?mi)^[^\pL\pN\n]*(--\pL|(\pL+ )?(sub)?commands[^\pL\pN\n]*$)`)
})

// advisedRequest returns the request for help that a page points to, or nil.
func advisedRequest(help string, p page, program string, path []string) []string {
	advises := func(request string) bool {
		return strings.Contains(help, request+`'`) || strings.Contains(help, request+`"`) || strings.Contains(help, request+" for ")
	}
	switch {
	case advises("--help all"):
		return append(slices.Clip(path), "--help", "all")
	case len(path) > 0 && program != "git" && advises(program+" help "+strings.Join(path, " ")):
		return append([]string{"help"}, path...)
	case p.isEmpty() && advises(" -h"):
		return append(slices.Clip(path), "-h")
	}
	return nil
}

func (s *Scanner) spell(request []string) string {
	return text.Command(slices.Concat(s.command, request)...)
}

// ask returns what the program prints, and whether it exits with a failure.
func (s *Scanner) ask(ctx context.Context, request []string) (_ string, failed bool, _ error) {
	place := &config.Server{Name: s.name(), Dir: s.scratch, InheritEnv: true, Env: map[string]string{
		"PWD": s.scratch, "PAGER": "cat", "MANPAGER": "cat", "GIT_PAGER": "cat", "BROWSER": "false", "EDITOR": "false", "VISUAL": "false",
		"TERM": "dumb", "NO_COLOR": "1", "COLUMNS": "200", "LC_ALL": "C", "LANGUAGE": "C", "TYPER_USE_RICH": "0",
	}}
	cmd, err := prepare(place, slices.Concat(s.command, request))
	if err != nil {
		return "", true, fault.New(fault.Usage, "there is no program %q", s.command[0]).Suggest("install it, or give its path, such as ./%s", filepath.Base(s.command[0]))
	}
	s.Progress(s.spell(request))
	ctx, release := context.WithTimeoutCause(ctx, helpTime, fault.New(fault.Timeout, "%s did not end within %v", s.spell(request), helpTime))
	defer release()
	help, err := run(ctx, cmd, maxHelp)
	switch {
	case errors.Is(err, errTooMuchOutput):
		return "", true, fault.New(fault.TooLarge, "%s printed more than the limit of 1 MiB", s.spell(request))
	case err != nil && ctx.Err() == nil:
		return "", true, fault.New(fault.Usage, "cannot run %s: %v", s.command[0], fault.Reason(err)).
			Suggest("a script needs chmod +x, or its interpreter: mcp-cli scan -- python3 tool.py")
	}
	return string(help), err != nil || !cmd.ProcessState.Success(), err
}
