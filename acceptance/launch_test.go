//go:build unix

package acceptance

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	testserver "mcp-cli/internal/testing/server"
)

// launch runs a program as a terminal, an agent or an impatient user would,
// and exits with its status as a shell reports it.
func launch() {
	log.SetFlags(0)
	flags := flag.NewFlagSet("launch", flag.ExitOnError)
	stdin := flags.String("stdin", "", "leave stdin open and silent, as a pipe, socket or terminal")
	feed := flags.String("feed", "", "write this to the socket before the start, and end it")
	terminal := flags.Bool("terminal", false, "make stdout and stderr a terminal, and copy it to stdout")
	var dialogue []string
	flags.Func("type", "with -terminal, wait for a prompt and type a line: `PROMPT=LINE` with Go's escapes, or ^C, ^D, SIGTERM or SIGHUP", func(step string) error {
		step, err := strconv.Unquote(`"` + strings.ReplaceAll(step, `"`, `\"`) + `"`)
		dialogue = append(dialogue, step)
		return err
	})
	interrupt := flags.String("interrupt", "", "send SIGINT once the journal matches this `regexp`")
	kill := flags.String("kill", "", "send SIGKILL once the journal matches this `regexp`")
	maxMB := flags.Float64("most-mb", 0, "report the peak resident memory, and exit with 99 if it is over this")
	_ = flags.Parse(os.Args[1:])

	program := exec.Command(flags.Arg(0), flags.Args()[1:]...)
	program.Stdin, program.Stdout, program.Stderr = os.Stdin, os.Stdout, os.Stderr
	if *stdin != "" {
		parentEnd, childEnd := openStdin(*stdin)
		defer parentEnd.Close()
		program.Stdin = childEnd
		if *feed != "" {
			_, _ = parentEnd.WriteString(*feed)
			_ = parentEnd.Close()
		}
	}
	var screen, tty *os.File
	var modes *term.State
	if *terminal {
		screen, tty = openTerminal()
		modes, _ = term.GetState(int(screen.Fd()))
		program.Stdout, program.Stderr = tty, tty
		if dialogue != nil {
			program.Stdin, program.SysProcAttr = tty, &syscall.SysProcAttr{Setsid: true, Setctty: true}
		}
	}
	exitOn(program.Start())
	for signal, when := range map[os.Signal]string{os.Interrupt: *interrupt, os.Kill: *kill} {
		if when != "" {
			go func() {
				exitOn(testserver.Journal(os.Getenv("JOURNAL")).Await(when))
				_ = program.Process.Signal(signal)
			}()
		}
	}
	if *terminal {
		_ = tty.Close()
		shown := typeAtPrompts(screen, dialogue, program.Process)
		_, _ = os.Stdout.Write(bytes.ReplaceAll(shown, []byte("\r\n"), []byte("\n")))
		if left, err := term.GetState(int(screen.Fd())); err == nil && modes != nil && *left != *modes {
			exitOn(errors.New("the terminal's modes were left changed"))
		}
	}
	_ = program.Wait()
	exitLike(program.ProcessState, *maxMB)
}

// typeAtPrompts returns what the screen showed, which ends when the program lets go.
func typeAtPrompts(screen *os.File, dialogue []string, program *os.Process) (shown []byte) {
	for seen, piece := 0, make([]byte, 4096); ; {
		count, err := screen.Read(piece)
		if shown = append(shown, piece[:count]...); err != nil {
			if len(dialogue) > 0 {
				exitOn(fmt.Errorf("no prompt for %q in:\n%s", dialogue[0], shown))
			}
			return shown
		}
		if len(dialogue) == 0 {
			continue
		}
		if prompt, line, _ := strings.Cut(dialogue[0], "="); bytes.Contains(shown[seen:], []byte(prompt)) {
			seen, dialogue = len(shown), dialogue[1:]
			if signal := unix.SignalNum(line); signal != 0 {
				_ = program.Signal(signal)
				continue
			}
			_, _ = screen.WriteString(cmp.Or(map[string]string{"^C": "\x03", "^D": "\x04"}[line], line+"\n"))
		}
	}
}

func openStdin(kind string) (parentEnd, childEnd *os.File) {
	switch kind {
	case "pipe":
		childEnd, parentEnd, err := os.Pipe()
		exitOn(err)
		return parentEnd, childEnd
	case "socket":
		ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
		exitOn(err)
		syscall.CloseOnExec(ends[0])
		syscall.CloseOnExec(ends[1])
		return os.NewFile(uintptr(ends[0]), kind), os.NewFile(uintptr(ends[1]), kind)
	case "terminal":
		return openTerminal()
	}
	panic("unknown kind of stdin: " + kind)
}

func openTerminal() (screen, tty *os.File) {
	screen, tty, err := pty.Open()
	exitOn(err)
	exitOn(pty.Setsize(screen, &pty.Winsize{Rows: 24, Cols: 100}))
	return screen, tty
}

func exitLike(ended *os.ProcessState, maxMB float64) {
	if maxMB > 0 {
		// An upper bound: the kernel counts in the peaks of this process and of
		// a stdio server, which is why both stay small.
		peak := float64(ended.SysUsage().(*syscall.Rusage).Maxrss) / 1e6
		if runtime.GOOS != "darwin" {
			peak *= 1024
		}
		log.Printf("peak memory: %.1f MB", peak)
		if peak > maxMB {
			os.Exit(99)
		}
	}
	if status := ended.Sys().(syscall.WaitStatus); status.Signaled() {
		os.Exit(128 + int(status.Signal()))
	}
	os.Exit(ended.ExitCode())
}

func exitOn(err error) {
	if err != nil {
		log.Print("launch: ", err)
		os.Exit(98)
	}
}
