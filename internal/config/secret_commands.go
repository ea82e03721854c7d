package config

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/proc"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/text"
)

// The bounds on a program that prints a secret. It may have to ask a person first.
const (
	maxSecretBytes = 64 << 10
	maxSecretWait  = 2 * time.Minute
)

// commandKeys may come from a program, as credentialKeys may. The others are needed before any server is used.
var commandKeys = []string{"args", "url", "chat.apiKey"}

// SecretCommands are the programs that an entry's ${cmd:…} references name. Until they run, the entry's fields
// hold placeholders. The copies of a Server share them, so each runs once.
type SecretCommands struct {
	// Argv has each program's words, by its placeholder.
	Argv map[string][]string
	// Dir is where they run.
	Dir string

	running sync.Mutex
	// values has each program's output by its placeholder, once all have run.
	values atomic.Pointer[map[string]string]
}

// commandPlaceholder notes the program of a ${cmd:…}, and returns what stands for its output. Its variables are
// expanded after it is split, so that a value stays one word.
func (r *entryReader) commandPlaceholder(line string) string {
	if !slices.Contains(commandKeys, r.currentKey) && !slices.Contains(credentialKeys, r.currentKey) {
		r.fail(`%q cannot hold ${cmd:…}, which goes in "args", "env", "url", "headers" or a secret's key`, r.currentKey)
		return ""
	}
	words := splitWords(line)
	isOperator := func(word string) bool { return slices.Contains([]string{"|", "||", "&&", ";", ">", "<"}, word) }
	if len(words) == 0 || slices.ContainsFunc(words, isOperator) {
		r.fail("${cmd:…} takes a program and its arguments; no shell runs, so it takes no pipe")
		return ""
	}
	key := r.currentKey
	r.currentKey = "${cmd:…}"
	for i, word := range words {
		words[i] = configfile.ExpandHome(r.expand(word))
	}
	r.currentKey = key

	if r.server.Commands == nil {
		r.server.Commands = &SecretCommands{Argv: map[string][]string{}, Dir: r.entry.source.Dir}
	}
	placeholder := "${cmd:" + text.Command(words...) + "}"
	r.server.Commands.Argv[placeholder] = words
	return placeholder
}

// WithSecrets returns the server with the output of each ${cmd:…} in its place. Call it only to use the server.
func (s *Server) WithSecrets(ctx context.Context) (*Server, error) {
	if s.Commands == nil {
		return s, nil
	}
	if err := s.runCommands(ctx); err != nil {
		return nil, err
	}
	revealed := *s
	revealed.URL, revealed.OAuth.ClientSecret = s.Reveal(s.URL), s.Reveal(s.OAuth.ClientSecret)
	revealed.Args = slices.Clone(s.Args)
	for i, word := range s.Args {
		revealed.Args[i] = s.Reveal(word)
	}
	for _, table := range []*map[string]string{&revealed.Env, &revealed.Headers, &revealed.Auth} {
		*table = maps.Clone(*table)
		for name, value := range *table {
			(*table)[name] = s.Reveal(value)
		}
	}
	if revealed.URL == "" {
		return &revealed, nil
	}
	if err := protocol.CheckEndpoint(revealed.URL, revealed.Headers); err != nil {
		return nil, fault.New(fault.ConfigInvalid, "%s: %s", s.Name, s.Redact(err.Error())).
			Suggest("check what its ${cmd:…} prints")
	}
	return &revealed, nil
}

// Reveal replaces the placeholders in one of the server's values, once WithSecrets has succeeded.
func (s *Server) Reveal(value string) string {
	var pairs []string
	for placeholder, output := range s.Commands.outputs() {
		pairs = append(pairs, placeholder, output)
	}
	return strings.NewReplacer(pairs...).Replace(value)
}

// outputs returns nil until the programs have run.
func (c *SecretCommands) outputs() map[string]string {
	if c == nil || c.values.Load() == nil {
		return nil
	}
	return *c.values.Load()
}

// masks returns each output that is long enough to be a secret, with what is shown instead.
func (c *SecretCommands) masks() map[string]string {
	if c.outputs() == nil {
		return nil
	}
	shownAs := map[string]string{}
	for placeholder, output := range c.outputs() {
		if len(output) >= minSecretLength {
			shownAs[output] = "${cmd:" + c.Argv[placeholder][0] + "}"
		}
	}
	return shownAs
}

// Redact hides the programs' outputs. It is for what leaves the one process that knows them.
func (c *SecretCommands) Redact(message string) string {
	for secret, shown := range c.masks() {
		message = strings.ReplaceAll(message, secret, shown)
	}
	return message
}

func (s *Server) runCommands(ctx context.Context) error {
	commands := s.Commands
	commands.running.Lock()
	defer commands.running.Unlock()
	if commands.outputs() != nil {
		return nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, maxSecretWait, fmt.Errorf("it did not end within %v", maxSecretWait))
	defer cancel()
	values := map[string]string{}
	for _, placeholder := range slices.Sorted(maps.Keys(commands.Argv)) {
		argv := commands.Argv[placeholder]
		output, log, err := runForSecret(ctx, argv, commands.Dir)
		if errors.Is(err, context.Canceled) {
			return err
		} else if err != nil {
			return fault.New(fault.ConfigInvalid, "%s needs a secret from %s, which failed: %v", s.Name, argv[0], err).
				Detail("%s", text.Clip(s.Redact(log), 500)).
				Suggest("unlock or sign in to %s, or correct the ${cmd:…} in the entry", argv[0])
		}
		values[placeholder] = output
	}
	commands.values.Store(&values)
	return nil
}

// runForSecret returns a program's trimmed stdout and stderr.
func runForSecret(ctx context.Context, argv []string, dir string) (output, log string, _ error) {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	stdout, stderr := &boundedWriter{}, &boundedWriter{}
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, stdout, stderr
	cmd.WaitDelay = 100 * time.Millisecond // It may leave an agent running that holds its output open.
	err := proc.QuoteForBatchFile(cmd)
	if err == nil {
		err = cmd.Run()
	}
	output, log = strings.TrimSpace(string(stdout.data)), strings.TrimSpace(string(stderr.data))
	switch {
	case ctx.Err() != nil:
		return "", log, context.Cause(ctx)
	case stdout.hasOverflowed:
		return "", log, fmt.Errorf("it printed more than %d KiB", maxSecretBytes>>10)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return "", log, fault.Reason(err)
	case output == "":
		return "", log, errors.New("it printed nothing")
	}
	return output, log, nil
}

// boundedWriter fails past maxSecretBytes, which closes the program's pipe.
type boundedWriter struct {
	data          []byte
	hasOverflowed bool
}

func (w *boundedWriter) Write(p []byte) (int, error) {
	if w.hasOverflowed = len(w.data)+len(p) > maxSecretBytes; w.hasOverflowed {
		return 0, io.ErrShortWrite
	}
	w.data = append(w.data, p...)
	return len(p), nil
}
