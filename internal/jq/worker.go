package jq

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/itchyny/gojq"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// WorkerFlag makes the program call RunWorker, if it is the only argument.
const WorkerFlag = "--jq-worker"

// A worker that passes a bound exits with one of these.
const (
	exitOutOfTime   = 10
	exitOutOfMemory = 11
)

// maxFailureLength keeps a filter's error, which may quote the whole input, to a line or two.
const maxFailureLength = 300

type request struct {
	Filter, Input string
	MaxTime       time.Duration
}

// answer has no Outputs if it has a Failure.
type answer struct{ Outputs, Failure string }

// RunWorker answers requests until they end. It exits the process if a filter passes a bound, so a worker that
// has lost its parent ends too.
func RunWorker(in io.Reader, out io.Writer) error {
	debug.SetGCPercent(400) // Most of what a filter allocates is its input, which stays in use.
	requests := bufio.NewReader(in)
	for {
		fields, err := readFields(requests, 3)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		maxTime, err := time.ParseDuration(fields[1])
		if err != nil {
			return err
		}
		outcome := serve(request{Filter: fields[0], MaxTime: maxTime, Input: fields[2]})
		if err := writeFields(out, outcome.Outputs, outcome.Failure); err != nil {
			return err
		}
	}
}

func serve(r request) answer {
	done := make(chan struct{})
	defer close(done)
	limit := memoryLimit(len(r.Input))
	debug.SetMemoryLimit(limit * 3 / 4) // Garbage is collected before it counts against the filter.
	go exitPastBounds(done, r.MaxTime, limit)

	outputs, err := run(r.Filter, r.Input)
	if err != nil {
		return answer{Failure: cmp.Or(text.OneLine(text.Clip(err.Error(), maxFailureLength)), "error")}
	}
	return answer{Outputs: outputs}
}

func exitPastBounds(done <-chan struct{}, maxTime time.Duration, maxMemory int64) {
	overdue, checks := time.After(maxTime), time.Tick(20*time.Millisecond)
	for {
		select {
		case <-done:
			return
		case <-overdue:
			os.Exit(exitOutOfTime)
		case <-checks:
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			if int64(memory.HeapAlloc+memory.StackInuse) > maxMemory {
				os.Exit(exitOutOfMemory)
			}
		}
	}
}

func run(filter, input string) (string, error) {
	code, err := compile(filter)
	if err != nil {
		return "", err
	}
	value := (&decoder{input}).value()
	var lines []byte
	for outputs := code.Run(value); ; {
		output, hasMore := outputs.Next()
		err, _ := output.(error)
		if !hasMore || isPlainHalt(err) {
			return rawjson.Text(lines), nil
		} else if err != nil {
			return "", err
		}
		line, _ := gojq.Marshal(output)
		if len(line) > rawjson.MaxDepth && !rawjson.IsValid(rawjson.Text(line)) {
			return "", errors.New("its output nests deeper than the limit of 10,000 levels")
		}
		if lines = append(append(lines, line...), '\n'); len(lines) > rawjson.MaxMessage {
			return "", rawjson.TooLarge("its output")
		}
	}
}

// isPlainHalt is true of halt, and false of halt_error.
func isPlainHalt(err error) bool {
	halt, isHalt := errors.AsType[*gojq.HaltError](err)
	return isHalt && halt.Value() == nil && halt.ExitCode() == 0
}
