// Package jq runs jq filters within bounds on their time and memory.
//
// One step of gojq may take gigabytes, overflow the stack or run for hours, and a goroutine cannot be stopped.
// So a filter runs in a worker, which is this binary started with WorkerFlag and an empty environment.
package jq

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/itchyny/gojq"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

const (
	// maxFilterLength keeps the compiler's recursion shallow, since that also runs outside the worker.
	maxFilterLength = 64 << 10
	// maxRunning bounds the filters that run at once, and so the memory that a gateway's clients can take.
	maxRunning = 4

	baseTime, timePerMiB      = 10 * time.Second, 500 * time.Millisecond
	baseMemory, memoryPerByte = 256 << 20, 64
	maxMemory                 = 4 << 30
)

// running holds a value for each filter that runs.
var running = make(chan struct{}, maxRunning)

// Filter is a valid filter. It is for one goroutine, which closes it.
type Filter struct {
	source string
	// baseTime is what a run may take on the smallest input.
	baseTime time.Duration
	// worker is nil until the first run. It serves the later runs too, unless it has ended.
	worker *worker
}

// Compile checks a filter. It starts nothing.
func Compile(source string) (*Filter, error) {
	if len(source) > maxFilterLength {
		return nil, fmt.Errorf("it is over the limit of %s", text.Size(maxFilterLength))
	}
	_, err := compile(source)
	if syntax, isSyntax := errors.AsType[*gojq.ParseError](err); isSyntax {
		return nil, fmt.Errorf("%w at byte %d", err, syntax.Offset)
	} else if err != nil {
		return nil, err
	}
	return &Filter{source: source, baseTime: baseTime}, nil
}

// compile gives gojq none of the options that would offer a filter the environment, modules or further input.
func compile(source string) (*gojq.Code, error) {
	query, err := gojq.Parse(source)
	if err != nil {
		return nil, err
	}
	return gojq.Compile(query)
}

// Run returns the filter's outputs for valid JSON, as compact JSON with a line for each.
func (f *Filter) Run(ctx context.Context, input string) (string, error) {
	select {
	case running <- struct{}{}:
		defer func() { <-running }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	if f.worker == nil {
		started, err := startWorker()
		if err != nil {
			return "", fmt.Errorf("its process cannot start: %w", err)
		}
		f.worker = started
	}
	process := f.worker.cmd.Process
	defer context.AfterFunc(ctx, func() { _ = process.Kill() })()

	answer, err := f.worker.ask(request{Filter: f.source, Input: input, MaxTime: f.maxTime(len(input))})
	switch {
	case err != nil && ctx.Err() != nil:
		f.Close()
		return "", ctx.Err()
	case err != nil:
		return "", f.explainExit(len(input))
	case answer.Failure != "":
		return "", errors.New(answer.Failure)
	}
	return answer.Outputs, nil
}

func (f *Filter) maxTime(inputSize int) time.Duration {
	return f.baseTime + time.Duration(inputSize>>20)*timePerMiB
}

func memoryLimit(inputSize int) int64 {
	return min(baseMemory+memoryPerByte*int64(inputSize), maxMemory)
}

// explainExit returns why the worker ended without an answer.
func (f *Filter) explainExit(inputSize int) error {
	cmd := f.worker.cmd
	f.worker = nil
	_ = cmd.Wait()
	switch cmd.ProcessState.ExitCode() {
	case exitOutOfTime:
		return fmt.Errorf("it ran past its limit of %v", f.maxTime(inputSize))
	case exitOutOfMemory:
		return fmt.Errorf("it took more than its limit of %s of memory", text.Size(memoryLimit(inputSize)))
	}
	return fmt.Errorf("its process ended with %v", cmd.ProcessState)
}

// Close ends the worker. It does not wait while the system takes back its memory.
func (f *Filter) Close() {
	if f == nil || f.worker == nil {
		return
	}
	cmd := f.worker.cmd
	f.worker = nil
	_ = cmd.Process.Kill()
	go func() { _ = cmd.Wait() }()
}

// worker is the process that runs filters, as its parent sees it.
type worker struct {
	cmd      *exec.Cmd
	requests io.Writer
	answers  *bufio.Reader
}

func startWorker() (*worker, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self, WorkerFlag)
	cmd.Env = []string{}
	requests, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &worker{cmd, requests, bufio.NewReader(answers)}, cmd.Start()
}

func (w *worker) ask(r request) (answer, error) {
	if err := writeFields(w.requests, r.Filter, r.MaxTime.String(), r.Input); err != nil {
		return answer{}, err
	}
	fields, err := readFields(w.answers, 2)
	if err != nil {
		return answer{}, err
	}
	return answer{Outputs: fields[0], Failure: fields[1]}, nil
}

// writeFields writes each field after a line with its length.
func writeFields(w io.Writer, fields ...string) error {
	buffered := bufio.NewWriter(w)
	for _, field := range fields {
		_, _ = fmt.Fprintln(buffered, len(field))
		_, _ = buffered.Write(rawjson.Data(field))
	}
	return buffered.Flush()
}

func readFields(r *bufio.Reader, count int) ([]string, error) {
	fields := make([]string, count)
	for i := range fields {
		var length uint32
		if _, err := fmt.Fscanln(r, &length); err != nil {
			return nil, err
		}
		field := make([]byte, length)
		if _, err := io.ReadFull(r, field); err != nil {
			return nil, err
		}
		fields[i] = rawjson.Text(field)
	}
	return fields, nil
}
