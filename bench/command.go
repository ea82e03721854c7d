package main

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"mcp-cli/internal/rawjson"
)

// command is a program to run in the scratch home.
type command struct {
	bench         *bench
	ctx           context.Context
	argv, environ []string
	dir, expected string
}

func (b *bench) command(argv ...string) command {
	return command{bench: b, ctx: b.ctx, argv: argv, environ: b.environ, dir: b.path("HOME")}
}

func (b *bench) cli(args ...string) command {
	return b.command(append([]string{b.path("mcp-cli")}, args...)...)
}

// expecting makes a run fail unless its stdout has this text.
func (c command) expecting(text string) command {
	c.expected = text
	return c
}

// with adds NAME=value variables.
func (c command) with(variables ...string) command {
	c.environ = slices.Concat(c.environ, variables)
	return c
}

// direct makes the command connect without a relay.
func (c command) direct() command { return c.with("MCP_NO_DAEMON=1") }

// inProject runs the command in a project whose trusted config has server-everything.
func (c command) inProject() command {
	c.dir = c.bench.path("project")
	if err := os.Mkdir(c.dir, 0o700); err == nil {
		c.bench.config("project/mcp_servers", rawjson.Object{}.With("everything", c.bench.everything()))
		c.bench.cli("auth", "trust", "--yes").inProject().run()
	}
	return c
}

func (c command) evenIfInterrupted() command {
	c.ctx = context.WithoutCancel(c.ctx)
	return c
}

// runWith has execute run the process, checks how it went, and returns its
// stdout. Stdout is a file, so that reading it is no part of a measurement.
func (c command) runWith(execute func(*exec.Cmd) error) string {
	ctx, cancel := context.WithTimeout(c.ctx, 5*time.Minute)
	defer cancel()
	stdin := must(os.Open(os.DevNull))
	defer stdin.Close()
	stdout, stderr := c.bench.newFile("stdout"), c.bench.newFile("stderr")
	defer stdout.Close()
	defer stderr.Close()
	cmd := exec.CommandContext(ctx, c.argv[0], c.argv[1:]...)
	cmd.Dir = c.dir
	cmd.Env = c.environ
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	if err := execute(cmd); err != nil {
		failf("%v: %v\n%s", cmd, err, c.bench.lastStderr())
	}
	printed := string(must(os.ReadFile(stdout.Name())))
	if !strings.Contains(printed, c.expected) {
		failf("%v printed %.200q, without %q", cmd, printed, c.expected)
	}
	return printed
}

// newFile removes the old file first, because ext4 flushes a truncated file when it is closed.
func (b *bench) newFile(name string) *os.File {
	_ = os.Remove(b.path(name))
	return must(os.Create(b.path(name)))
}

// lastStderr returns what the last command printed there.
func (b *bench) lastStderr() string { return string(must(os.ReadFile(b.path("stderr")))) }

func (c command) run() string { return c.runWith((*exec.Cmd).Run) }

// time is the wall-clock time from the start of the process to its end.
func (c command) time() (took time.Duration) {
	c.runWith(func(cmd *exec.Cmd) error {
		started := time.Now()
		err := cmd.Run()
		took = time.Since(started)
		return err
	})
	return took
}
