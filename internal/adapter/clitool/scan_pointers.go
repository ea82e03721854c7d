package clitool

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcp-cli/internal/text"
)

// followPointers adds what a page leaves to other pages: more options, or the program's other subcommands.
func (s *Scanner) followPointers(ctx context.Context, p *page, help string, path []string) {
	help = text.OneLine(help)
	for _, request := range optionPointers(help, s.name()) {
		if !slices.Equal(request[1:], path) || len(path) == 0 {
			p.addOptionsOf(s.topic(ctx, request))
		}
	}
	if len(path) > 0 || len(p.commands) == 0 {
		return
	}
	for _, all := range []string{"-a", "--all"} {
		if pointer := s.name() + " help " + all; strings.Contains(help, "'"+pointer+"'") {
			p.commands = append(p.commands, s.topic(ctx, []string{"help", all}).commands...)
			return
		}
	}
}

// quotedRequest matches 'PROGRAM help TOPIC' and "PROGRAM options", with any "flags, see" before it.
var quotedRequest = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`((?:flags|options),? see )?['"](\S+) (help [a-z][a-z-]*|options)['"]( for a list)?`)
})

// optionPointers returns the requests that a page names for more options, such as "help testflag" and "options".
func optionPointers(help, program string) (requests [][]string) {
	const maxPointers = 5
	var found []string
	for _, match := range quotedRequest().FindAllStringSubmatch(help, -1) {
		isAboutOptions, named, request, isList := match[1] != "", match[2], match[3], match[4] != ""
		if topic, isTopic := strings.CutPrefix(request, "help "); isTopic {
			isAboutOptions = isAboutOptions || strings.Contains(topic, "flag") || strings.Contains(topic, "option")
		} else { // It is a subcommand, which is run only if the page says that it lists them.
			isAboutOptions = isList
		}
		if isAboutOptions && named == program && !slices.Contains(found, request) {
			found = append(found, request)
			requests = append(requests, strings.Fields(request))
		}
		if len(requests) == maxPointers {
			break
		}
	}
	return requests
}

// topic returns a page that others point to. One that cannot be had is empty, and gets a warning.
func (s *Scanner) topic(ctx context.Context, request []string) page {
	read, _ := s.topics.LoadOrStore(strings.Join(request, " "), sync.OnceValue(func() page {
		help, _, err := s.capture(ctx, request)
		p := parseHelp(help, "")
		if (err != nil || p.isEmpty()) && ctx.Err() == nil {
			s.Warn("the help points to " + s.commandLine(request) + ", which shows no options or subcommands")
		}
		return p
	}))
	return read.(func() page)()
}
