package term

import (
	"context"
	"io"
	"strings"
	"sync"
	"time"

	xterm "golang.org/x/term"

	"mcp-cli/internal/ask"
	"mcp-cli/internal/render"
)

// Keyboard asks a person on stderr, and reads the reply from stdin. It is an ask.Terminal.
type Keyboard struct {
	sync.Mutex
	console *Console
	// pendingRead is a read under way. If its reader gives up, the next one gets what it brings.
	pendingRead chan []byte
	unread      []byte
}

// nextKey reads only on demand, so that what is typed ahead stays for the shell.
func (k *Keyboard) nextKey(ctx context.Context) (byte, error) {
	if len(k.unread) == 0 {
		if err := k.fill(ctx); err != nil {
			return 0, err
		}
	}
	key := k.unread[0]
	k.unread = k.unread[1:]
	return key, nil
}

func (k *Keyboard) fill(ctx context.Context) error {
	if k.pendingRead == nil {
		k.pendingRead = make(chan []byte, 1)
		go func(read chan<- []byte) {
			typed := make([]byte, 4096)
			n, _ := k.console.In.Read(typed)
			read <- typed[:n]
		}(k.pendingRead)
	}
	select {
	case k.unread = <-k.pendingRead:
		k.pendingRead = nil
	case <-ctx.Done():
		return ctx.Err()
	}
	if len(k.unread) == 0 {
		return io.EOF
	}
	return nil
}

// Say prints a line.
func (k *Keyboard) Say(line string) { k.console.Notef("%s", line) }

// Read prints a prompt, and returns the line that is typed.
func (k *Keyboard) Read(ctx context.Context, prompt string) (string, error) {
	k.console.Note(func(s *render.Stream) { s.Prompt(prompt) })
	defer k.console.Note((*render.Stream).EndPrompt)
	var line []byte
	for {
		key, err := k.nextKey(ctx)
		if err != nil {
			k.Say("")
			return "", err
		}
		if key == '\n' {
			return strings.TrimSuffix(string(line), "\r"), nil
		}
		line = append(line, key)
	}
}

// Confirm asks for a yes, as Console.Ask does.
func (k *Keyboard) Confirm(ctx context.Context, question string) bool {
	reply, _ := k.console.Ask(ctx, question+" [y/N] ")
	return ask.IsYes(reply)
}

// Ask prints a question for the person at the terminal, and returns the reply. What was typed before the question
// is no answer to it, and stays for the next reader.
func (c *Console) Ask(ctx context.Context, question string) (string, error) {
	k := &c.keyboard
	ahead := k.typedAhead(ctx)
	reply, err := k.Read(ctx, question)
	if ctx.Err() == nil { // Ctrl-C drops it, as the terminal would.
		k.unread = append(ahead, k.unread...)
	}
	return strings.TrimSpace(reply), err
}

func (k *Keyboard) typedAhead(ctx context.Context) (keys []byte) {
	for {
		briefly, cancel := context.WithTimeout(ctx, 30*time.Millisecond)
		key, err := k.nextKey(briefly)
		cancel()
		if err != nil {
			return keys
		}
		keys = append(keys, key)
	}
}

// ReadSecret prints a prompt, and reads a line without showing it. Stdin must be a terminal.
func (c *Console) ReadSecret(ctx context.Context, prompt string) ([]byte, error) {
	in := int(c.In.Fd())
	state, err := xterm.GetState(in)
	if err != nil {
		return nil, err
	}
	c.Note(func(s *render.Stream) { s.Print(prompt) })
	defer c.Notef("")
	defer func() { _ = xterm.Restore(in, state) }() // After Ctrl-C, ReadPassword never gets to do this.
	return Await(ctx, func() ([]byte, error) { return xterm.ReadPassword(in) })
}

// Await runs a read that cannot be cancelled, and leaves it behind if ctx ends.
func Await(ctx context.Context, read func() ([]byte, error)) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
