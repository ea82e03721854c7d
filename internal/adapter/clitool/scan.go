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
	maxHelpSize = 1 << 20
	helpTimeout = 10 * time.Second
	maxParallel = 4
)

// Scanner reads a program's help.
type Scanner struct {
	// Progress gets each command line before it runs, and Warn what was left
	// out. Any goroutine may call them.
	Progress, Warn func(string)

	command []string
	tempDir string
	// topics has a func() page for each request that pages point to, so that each runs once.
	topics sync.Map
}

// node is the program or one of its subcommands.
type node struct {
	parent   *node
	path     []string
	listed   subcommand
	page     page
	children []*node
	// isMissing is set for a subcommand that is listed, but not installed.
	isMissing bool
}

// Scan asks a command, and the subcommands that it lists, for help.
func (s *Scanner) Scan(ctx context.Context, command []string) (file File, err error) {
	if s.command, err = withAbsolutePaths(splitCommand(command)); err != nil {
		return file, err
	}
	if s.tempDir, err = os.MkdirTemp("", "mcp-cli-scan"); err != nil {
		return file, err
	}
	defer os.RemoveAll(s.tempDir)
	root := &node{}
	if root.page, err = s.readPage(ctx, nil); err != nil {
		return file, err
	}
	count := 0
	for level := s.expand(root); len(level) > 0; {
		count += len(level)
		if count > maxCommands {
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
	s.warnOfDoubts(root)
	file = File{Command: s.command, Description: root.page.description, Tools: withUniqueNames(root.tools(s.name()))}
	file.Version = oldestVersion(file.Tools)
	return file, nil
}

func (s *Scanner) name() string { return programName(s.command) }

// withAbsolutePaths makes the files in a command absolute, since it runs in other folders.
func withAbsolutePaths(command []string) (_ []string, err error) {
	command = slices.Clone(command)
	for i, word := range command {
		hasFolder := filepath.Base(word) != word
		isPath := hasFolder // A program without a folder is looked up in PATH.
		if i > 0 {
			isPath = (hasFolder || strings.Contains(word, ".")) && exists(word)
		}
		if isPath {
			if command[i], err = filepath.Abs(word); err != nil {
				return nil, err
			}
		}
	}
	return command, nil
}

// readAll reads the page of each node, a few at a time.
func (s *Scanner) readAll(ctx context.Context, nodes []*node) {
	var running sync.WaitGroup
	semaphore := make(chan struct{}, maxParallel)
	for _, n := range nodes {
		semaphore <- struct{}{}
		if ctx.Err() != nil {
			break
		}
		running.Go(func() {
			defer func() { <-semaphore }()
			var err error
			n.page, err = s.readPage(ctx, n.path)
			n.isMissing = fault.Is(err, fault.ToolNotFound)
			if err != nil && !n.isMissing && ctx.Err() == nil {
				s.Warn(err.Error() + "; its tool has no options")
			}
			n.page.addVariants(n.parent.page.variants)
		})
	}
	running.Wait()
}

// expand gives a node the subcommands that its page lists.
func (s *Scanner) expand(n *node) []*node {
	sameName := func(a, b subcommand) bool { return a.name == b.name }
	for above := n.parent; above != nil; above = above.parent {
		// Some programs print one page for every subcommand, whose list is then not this one's.
		if len(n.page.commands) > 0 && slices.EqualFunc(n.page.commands, above.page.commands, sameName) {
			n.page.commands = nil
			n.page.description = ""
		}
	}
	if len(n.path) == maxDepth && len(n.page.commands) > 0 {
		s.Warn("the subcommands of " + strings.Join(n.path, " ") + " are past the limit of 3 levels, and left out")
		return nil
	}
	for _, name := range n.page.unusualCommands {
		path := text.Command(append(slices.Clip(n.path), name)...)
		s.Warn("the subcommand " + path + " has an unusual name, and is left out")
	}
	seen := map[string]bool{"help": true}
	for _, command := range n.page.commands {
		if !seen[command.name] {
			seen[command.name] = true
			path := append(slices.Clip(n.path), command.name)
			n.children = append(n.children, &node{parent: n, path: path, listed: command})
		}
	}
	return n.children
}
