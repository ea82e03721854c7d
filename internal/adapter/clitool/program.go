package clitool

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/session"
	"mcp-cli/internal/store"
	"mcp-cli/internal/text"
	"mcp-cli/internal/wire"
)

// maxOutput fits in one message even if JSON has to escape every byte.
const maxOutput = 32 << 20

// Program is the server of an entry with "cli". It is safe for concurrent use.
type Program struct {
	entry *config.Server

	mu    sync.Mutex
	stamp string // of the file when it was loaded
	file  loadedFile
}

// New returns an entry's server. It reads nothing yet.
func New(entry *config.Server) *Program { return &Program{entry: entry} }

// Fingerprint changes with the file.
func (p *Program) Fingerprint() string { return p.entry.CLI + " " + store.Stamp(p.entry.CLI) }

// IsDestructive is true of every tool that is not marked read-only, since a program may do anything.
func (p *Program) IsDestructive(tool schema.Tool) bool { return !tool.IsReadOnly() }

// current returns the file, which it loads again if it has changed.
func (p *Program) current() (_ loadedFile, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	stamp := p.Fingerprint()
	if stamp == p.stamp {
		return p.file, nil
	}
	p.stamp = stamp
	p.file, err = load(p.entry)
	if err != nil {
		p.stamp = "" // The next call tries again.
	}
	return p.file, err
}

// Command returns the program, with the arguments that every tool has.
func (p *Program) Command() ([]string, error) {
	file, err := p.current()
	return file.Command, err
}

// Instructions returns what the program says of itself.
func (p *Program) Instructions(context.Context) (string, error) {
	file, err := p.current()
	return file.Description, err
}

// Tools returns the definitions, and the reasons for those that are left out.
func (p *Program) Tools(context.Context) (tools []json.RawMessage, leftOut []string, err error) {
	file, err := p.current()
	if err != nil {
		return nil, nil, err
	}
	decoded, leftOut := file.tools()
	for _, tool := range decoded {
		tools = append(tools, tool.definition())
	}
	return tools, leftOut, nil
}

func (p *Program) invocation(name string, arguments json.RawMessage) (invocation, error) {
	file, err := p.current()
	if err != nil {
		return invocation{}, err
	}
	tool, found := file.tool(name)
	if !found {
		return invocation{}, fault.New(fault.ToolNotFound, "%s has no tool %q", p.entry.CLI, name)
	}
	return tool.invocation(file.Command, arguments)
}

// Preview returns a call's argv, as a shell would read it and as JSON.
func (p *Program) Preview(_ context.Context, tool string, arguments json.RawMessage) (string, json.RawMessage, error) {
	call, err := p.invocation(tool, arguments)
	line := text.Command(call.Argv...)
	if call.Stdin != "" {
		line = text.Command("printf", "%s", call.Stdin) + " | " + line
	}
	return line, rawjson.Marshal(call), err
}

// Call runs the program once.
func (p *Program) Call(ctx context.Context, tool string, arguments json.RawMessage) (json.RawMessage, error) {
	call, err := p.invocation(tool, arguments)
	if err != nil {
		return nil, wire.Unsent{Err: err}
	}
	entry, err := p.entry.WithSecrets(ctx)
	if err != nil {
		return nil, wire.Unsent{Err: err}
	}
	cmd, err := newCommand(entry, call.Argv)
	if err != nil {
		return nil, wire.Unsent{Err: err}
	}
	var log wire.Tail
	cmd.Stderr = &log
	if call.Stdin != "" {
		cmd.Stdin = strings.NewReader(call.Stdin)
	}
	stdout, err := run(ctx, cmd, maxOutput)
	switch {
	case errors.Is(err, errTooMuchOutput):
		return nil, fault.New(fault.TooLarge,
			"%s was stopped, since its output is over the limit of %d MiB", call.Argv[0], maxOutput>>20).
			Suggest("ask it for less, or have it write to a file")
	case err != nil && ctx.Err() == nil:
		failure := fault.New(fault.ConnectionFailed, "cannot run %s: %v", call.Argv[0], fault.Reason(err)).
			Suggest("check that it is an executable program, and give a long value in stdin or a file")
		return nil, wire.Unsent{Err: failure}
	case err != nil:
		return nil, err
	}
	return result(ctx, cmd.ProcessState, stdout, strings.TrimSpace(p.entry.Redact(log.String()))), nil
}

// result returns the result of a call that has run. After a failure it starts with stderr. After
// success, stderr is sent to the caller as a log message.
func result(ctx context.Context, state *os.ProcessState, stdout []byte, stderr string) json.RawMessage {
	var blocks []json.RawMessage
	meta := rawjson.Object{}.With("exitCode", state.ExitCode())
	if !state.Success() {
		reason := strings.TrimSpace(state.String() + "\n" + stderr)
		blocks = append(blocks, protocol.TextBlock(strings.ToValidUTF8(reason, "\ufffd")))
	} else if stderr != "" {
		meta = meta.With("stderr", stderr)
		message := rawjson.Object{}.With("level", "info").With("logger", "stderr").With("data", stderr)
		session.CallerIn(ctx).Notify(&jsonrpc.Request{Method: "notifications/message", Params: message.JSON()})
	}
	if len(stdout) > 0 {
		blocks = append(blocks, outputBlock(stdout))
	}
	return rawjson.Object{}.
		With("content", rawjson.Array(blocks)).
		With("isError", !state.Success()).
		With("_meta", meta.JSON()).
		JSON()
}

// outputBlock returns text, or a blob for bytes that JSON cannot hold.
func outputBlock(output []byte) json.RawMessage {
	if utf8.Valid(output) {
		return protocol.TextBlock(string(output))
	}
	mediaType := http.DetectContentType(output)
	if strings.HasPrefix(mediaType, "text/") {
		mediaType = "text/plain"
	}
	return protocol.BlobBlock("cli:stdout", mediaType, output)
}
