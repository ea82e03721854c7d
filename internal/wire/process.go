package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/proc"
)

// reactionTime is how long a process gets to react to a closed stdin or to SIGKILL.
// It is short because a user may be waiting.
const reactionTime = 100 * time.Millisecond

// saveTime is how long a server that was called gets to end by itself, since it may have state to save.
const saveTime = 1500 * time.Millisecond

// graceTime is how long a server gets after SIGTERM.
const graceTime = 400 * time.Millisecond

// Stdio is the transport that runs a server as a subprocess.
type Stdio struct {
	Server *config.Server
	// Echo also gets the server's stderr, if it is not nil.
	Echo io.Writer
}

// Process is the connection to a subprocess.
type Process struct {
	*Stream
	cmd    *exec.Cmd
	group  *proc.Group
	stdin  trackedStdin
	stdout *os.File
	log    Tail
	noise  Tail

	exited  chan struct{} // closed once the server's own process has ended
	drained chan struct{} // closed once no process of the group holds stderr
	killed  chan struct{} // closed once endGroup is done
	allRead chan struct{} // closed once Read has met the end of stdout

	wasCalled atomic.Bool
	writeErr  error // why stdin cannot be written

	endGroupOnce, allReadOnce, writeErrOnce sync.Once
}

// Connect starts the server.
func (t *Stdio) Connect(context.Context) (mcp.Connection, error) {
	cmd, err := Command(t.Server)
	if err != nil {
		return nil, err
	}
	// The pipes are our own, because Wait would close exec's before they are read.
	var reads, writes [3]*os.File
	for i := range reads {
		if reads[i], writes[i], err = os.Pipe(); err != nil {
			closeAll(reads[:i]...)
			closeAll(writes[:i]...)
			return nil, err
		}
	}
	stdin, stdout, stderr := writes[0], reads[1], reads[2]
	cmd.Stdin, cmd.Stdout, cmd.Stderr = reads[0], writes[1], writes[2]
	group, err := proc.Start(cmd)
	closeAll(reads[0], writes[1], writes[2])
	if err != nil {
		closeAll(stdin, stdout, stderr)
		return nil, startFailure(t.Server, err)
	}
	p := &Process{
		cmd:     cmd,
		group:   group,
		stdout:  stdout,
		exited:  make(chan struct{}),
		drained: make(chan struct{}),
		killed:  make(chan struct{}),
		allRead: make(chan struct{}),
	}
	log := io.Writer(&p.log)
	if t.Echo != nil {
		log = io.MultiWriter(log, t.Echo)
	}
	p.stdin.pipe = stdin
	p.Stream = NewStream(stdout, &p.stdin, io.MultiWriter(log, &p.noise))
	go func() {
		_, _ = io.Copy(log, stderr)
		closeAll(stderr)
		close(p.drained)
	}()
	go func() {
		_ = cmd.Wait()
		close(p.exited)
		// A child that still holds stdout would keep Read waiting for ever.
		p.endGroup()
		_ = stdout.SetReadDeadline(time.Now().Add(time.Second))
	}()
	return p, nil
}

func startFailure(server *config.Server, err error) error {
	failure := fault.New(fault.ConnectionFailed, "cannot start %s: %s: %v", server.Name, server.Command, fault.Reason(err))
	if errors.Is(err, proc.ErrUnquotable) {
		return failure.Suggest(`pass that value in "env", or name the program that the script starts`)
	}
	return failure.Suggest(
		"check that it is an executable program, and that a script's first line names an installed interpreter")
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

// Read returns the next message. At the end of stdout it fails each request that
// the server never read as Unsent, and then returns how the process ended.
func (p *Process) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := p.Stream.Read(ctx)
	if !errors.Is(err, io.EOF) && !errors.Is(err, os.ErrDeadlineExceeded) && !errors.Is(err, os.ErrClosed) {
		return message, err
	}
	p.allReadOnce.Do(func() { close(p.allRead) })
	err = p.exitError()
	if waitFor(p.killed, time.Second) { // Nobody is left to read the pipe.
		if id, found := p.stdin.takeUnread(); found {
			return &jsonrpc.Response{ID: id, Error: Unsent{Err: err}}, nil
		}
	}
	return nil, err
}

// Write sends a message. If the pipe is broken, its error says how the process ended.
func (p *Process) Write(ctx context.Context, message jsonrpc.Message) error {
	p.stdin.Lock()
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		p.stdin.begin(request.ID)
		if usesServer(request) {
			p.wasCalled.Store(true)
		}
	}
	err := p.Stream.Write(ctx, message)
	p.stdin.Unlock()
	if err != nil { // The line is incomplete, so the server cannot have run it.
		p.writeErrOnce.Do(func() { // Only the first failure waits, or each would hold up the next.
			waitFor(p.allRead, time.Second) // It may have printed its reason to stdout.
			p.writeErr = p.exitError()
		})
		return Unsent{Err: p.writeErr}
	}
	return nil
}

// usesServer reports whether a request does more than connect, list or listen.
func usesServer(request *jsonrpc.Request) bool {
	switch request.Method {
	case "initialize", "server/discover", "ping", "subscriptions/listen":
		return false
	}
	return !strings.HasSuffix(request.Method, "/list")
}

func (p *Process) exitError() error {
	if !waitFor(p.exited, time.Second) {
		return errors.New("the server closed its end of the pipe")
	}
	waitFor(p.drained, time.Second)
	return fmt.Errorf("the server ended (%v)", p.cmd.ProcessState)
}

// Log returns the end of the server's stderr, with the noise from its stdout.
func (p *Process) Log() string { return p.log.String() }

// Noise returns the last lines on the server's stdout that were no messages.
func (p *Process) Noise() string { return p.noise.String() }

// PID returns the id of the server's process.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Close ends the server and its children: first by closing its stdin, as the
// specification asks, then by signals.
func (p *Process) Close() error {
	_ = p.Stream.Close()
	if p.wasCalled.Load() {
		waitFor(p.exited, saveTime)
	} else {
		waitFor(p.exited, reactionTime)
	}
	p.endGroup()
	return p.stdout.Close()
}

func (p *Process) endGroup() {
	p.endGroupOnce.Do(func() {
		p.group.Terminate()
		deadline := time.Now().Add(graceTime)
		waitFor(p.exited, time.Until(deadline))
		waitFor(p.drained, time.Until(deadline))
		p.group.Kill()
		waitFor(p.exited, reactionTime)
		waitFor(p.drained, reactionTime)
		close(p.killed)
	})
}
