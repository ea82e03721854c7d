package clitool

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/text"
)

// The limits of a scan.
const (
	maxDepth    = 3
	maxCommands = 1000
	maxHelp     = 1 << 20
	helpTime    = 10 * time.Second
	atOnce      = 4
)

// Scanner reads a program's help.
type Scanner struct {
	// Progress gets each command line before it runs, and Warn what was left
	// out. Any goroutine may call them.
	Progress, Warn func(string)

	command []string
	scratch string
}

// node is the program or one of its subcommands.
type node struct {
	parent   *node
	path     []string
	listed   listed
	page     page
	children []*node
}

// Scan asks a command, and the subcommands that it lists, for help.
func (s *Scanner) Scan(ctx context.Context, command []string) (file File, err error) {
	if s.command, err = anchored(split(command)); err != nil {
		return file, err
	}
	if s.scratch, err = os.MkdirTemp("", "mcp-cli-scan"); err != nil {
		return file, err
	}
	defer os.RemoveAll(s.scratch)
	root := &node{}
	if root.page, err = s.readPage(ctx, nil); err != nil {
		return file, err
	}
	count := 0
	for level := s.expand(root); len(level) > 0; {
		if count += len(level); count > maxCommands {
			return file, fault.New(fault.TooLarge, "%s has more subcommands than the limit of 1,000", s.name()).
				Suggest("scan a part: mcp-cli scan -- %s", text.Command(slices.Concat(command, level[0].path[:1])...))
		}
		s.readAll(ctx, level)
		if ctx.Err() != nil {
			return file, context.Cause(ctx)
		}
		var next []*node
		for _, n := range level {
			next = append(next, s.expand(n)...)
		}
		level = next
	}
	return File{Version: formatVersion, Command: s.command, Description: root.page.description, Tools: distinct(root.tools(s.name()))}, nil
}

func (s *Scanner) name() string { return programName(s.command) }

// anchored makes the files in a command absolute, since it runs in other folders.
func anchored(command []string) (_ []string, err error) {
	command = slices.Clone(command)
	for i, word := range command {
		isPath := filepath.Base(word) != word || i > 0 && strings.Contains(word, ".")
		if _, missing := os.Stat(word); isPath && (missing == nil || i == 0) {
			if command[i], err = filepath.Abs(word); err != nil {
				return nil, err
			}
		}
	}
	return command, nil
}

func (s *Scanner) readAll(ctx context.Context, nodes []*node) {
	var running sync.WaitGroup
	turns := make(chan struct{}, atOnce)
	for _, n := range nodes {
		if turns <- struct{}{}; ctx.Err() != nil {
			break
		}
		running.Go(func() {
			defer func() { <-turns }()
			var err error
			if n.page, err = s.readPage(ctx, n.path); err != nil && ctx.Err() == nil {
				s.Warn(err.Error() + "; its tool has no options")
			}
		})
	}
	running.Wait()
}

// expand gives a node the subcommands that its page lists.
func (s *Scanner) expand(n *node) []*node {
	sameName := func(a, b listed) bool { return a.name == b.name }
	for above := n.parent; above != nil; above = above.parent {
		if len(n.page.commands) > 0 && slices.EqualFunc(n.page.commands, above.page.commands, sameName) { // One page serves them all.
			n.page.commands, n.page.description = nil, ""
		}
	}
	if len(n.path) == maxDepth && len(n.page.commands) > 0 {
		s.Warn("the subcommands of " + strings.Join(n.path, " ") + " are past the limit of 3 levels, and left out")
		return nil
	}
	for _, name := range n.page.oddCommands {
		s.Warn("the subcommand " + text.Command(append(slices.Clip(n.path), name)...) + " has an unusual name, and is left out")
	}
	seen := map[string]bool{"help": true}
	for _, command := range n.page.commands {
		if !seen[command.name] {
			seen[command.name] = true
			n.children = append(n.children, &node{parent: n, path: append(slices.Clip(n.path), command.name), listed: command})
		}
	}
	return n.children
}
