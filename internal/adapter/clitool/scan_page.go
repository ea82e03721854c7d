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

// readPage returns the help of the subcommand at path. It asks with --help, and in another way only
// if the answer says to, since -h may mean halt.
func (s *Scanner) readPage(ctx context.Context, path []string) (page, error) {
	request := append(slices.Clip(path), "--help")
	gitSubcommand, isGit := wordsAfterGit(slices.Concat(s.command, path))
	if isGit {
		request[len(path)] = "-h" // Its --help opens a manual or a browser.
	}
	help, failed, err := s.capture(ctx, request)
	if err != nil {
		return page{}, err
	}
	name := s.name()
	if len(path) > 0 {
		name = path[len(path)-1]
	}
	p := parseHelp(help, name)
	if better := suggestedHelpArgs(help, p, s.name(), path); better != nil && !slices.Equal(better, request) {
		more, _, err := s.capture(ctx, better)
		fuller := parseHelp(more, name)
		if err == nil && (p.isEmpty() || fuller.saysMoreThan(p)) {
			p, help, failed = fuller, more, false
		}
	}
	if p.isEmpty() && failed && len(path) > 0 && unknownCommand().MatchString(help) {
		return p, fault.New(fault.ToolNotFound, "%s is not installed", s.commandLine(path))
	}
	if p.isEmpty() {
		return p, fault.New(fault.Usage, "%s shows no usage, options or subcommands", s.commandLine(request)).
			Detail("it printed: %s", cmp.Or(prose(help), "nothing")).
			Suggest("a scan runs in an empty folder, so name files by their paths; " +
				"or write the file yourself: mcp-cli help scan")
	}
	if p.hasOnlyUsage() {
		if failed && isRefusal(help, p, path) {
			help = strings.TrimSpace(help)
			lastLine := help[strings.LastIndexByte(help, '\n')+1:]
			return page{}, fault.New(fault.Usage, "%s failed with %q", s.commandLine(request), prose(lastLine))
		}
		if _, forms := p.namedForms(); len(p.options)+len(forms) == 0 && unparsedList().MatchString(help) {
			s.Warn(s.commandLine(request) +
				" lists options or subcommands in a layout that a scan cannot read; add them to the file")
		}
	}
	s.followPointers(ctx, &p, help, path)
	if isGit {
		p.addGitRevisionOptions(gitSubcommand)
	}
	p.doubtCompleteness(help)
	if p.style == click {
		s.probeValueCounts(ctx, request, p)
	}
	return p, ctx.Err()
}

// saysMoreThan reports whether a page has more options than another, or as many and a description too.
func (p page) saysMoreThan(other page) bool {
	if len(p.options) == len(other.options) {
		return len(p.usage) > 0 && p.description != ""
	}
	return len(p.options) > len(other.options)
}

var unknownCommand = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`' is not an? \S+ command`)
})

// hasOnlyUsage reports whether a page lists no subcommands, and no options outside its usage.
func (p page) hasOnlyUsage() bool {
	hasOwnRow := func(o option) bool { return !o.usageOnly }
	return len(p.commands) == 0 && !slices.ContainsFunc(p.options, hasOwnRow)
}

// isRefusal reports whether a subcommand's output is a complaint, or another command's usage. The
// exit code does not tell, since many programs fail after printing their help.
func isRefusal(help string, p page, path []string) bool {
	if len(path) == 0 {
		return false
	}
	return strings.Contains(strings.ToLower(help), "error:") || !slices.Contains(p.leadingWords(), path[len(path)-1])
}

// unparsedList matches an option or a heading of subcommands, whatever frame or bullet precedes it.
var unparsedList = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?mi)^[^\pL\pN\n]*(--\pL|(\pL+ )?(sub)?commands[^\pL\pN\n]*$)`)
})

// suggestedHelpArgs returns the request for help that a page points to, or nil.
func suggestedHelpArgs(help string, p page, program string, path []string) []string {
	advises := func(request string) bool {
		return strings.Contains(help, request+`'`) || strings.Contains(help, request+`"`) ||
			strings.Contains(help, request+" for ")
	}
	switch {
	case advises("--help all"):
		return append(slices.Clip(path), "--help", "all")
	case p.style == nopt: // What it points to is a manual, which is slow to render and has the same options.
		return nil
	case len(path) > 0 && program != "git" && advises(program+" help "+strings.Join(path, " ")):
		return append([]string{"help"}, path...)
	case p.isEmpty() && advises(" -h"):
		return append(slices.Clip(path), "-h")
	}
	return nil
}

func (s *Scanner) commandLine(request []string) string {
	return text.Command(slices.Concat(s.command, request)...)
}

// capture runs the program with more words, and returns what it prints and whether it failed.
func (s *Scanner) capture(ctx context.Context, request []string) (_ string, failed bool, _ error) {
	entry := &config.Server{Name: s.name(), Dir: s.tempDir, InheritEnv: true, Env: map[string]string{
		"PWD": s.tempDir,
		// Nothing may wait for a person.
		"PAGER": "cat", "MANPAGER": "cat", "GIT_PAGER": "cat", "BROWSER": "false", "EDITOR": "false", "VISUAL": "false",
		"DISPLAY": "", "WAYLAND_DISPLAY": "", "FILTER_BRANCH_SQUELCH_WARNING": "1", // Git would pause for 10 s.
		// The text should be plain, wide and in English.
		"TERM": "dumb", "NO_COLOR": "1", "COLUMNS": "200", "LC_ALL": "C", "LANGUAGE": "C", "TYPER_USE_RICH": "0",
	}}
	cmd, err := newCommand(entry, slices.Concat(s.command, request))
	if err != nil {
		return "", true, fault.New(fault.Usage, "there is no program %q", s.command[0]).
			Suggest("install it, or give its path, such as ./%s", filepath.Base(s.command[0]))
	}
	s.Progress(s.commandLine(request))
	timeout := fault.New(fault.Timeout, "%s did not end within %v", s.commandLine(request), helpTimeout)
	ctx, release := context.WithTimeoutCause(ctx, helpTimeout, timeout)
	defer release()
	help, err := run(ctx, cmd, maxHelpSize)
	switch {
	case errors.Is(err, errTooMuchOutput):
		return "", true, fault.New(fault.TooLarge, "%s printed more than the limit of 1 MiB", s.commandLine(request))
	case err != nil && ctx.Err() == nil:
		return "", true, fault.New(fault.Usage, "cannot run %s: %v", s.command[0], fault.Reason(err)).
			Suggest("a script needs chmod +x, or its interpreter: mcp-cli scan -- python3 tool.py")
	}
	return string(help), err != nil || !cmd.ProcessState.Success(), err
}
