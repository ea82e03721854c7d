//go:build unix

package acceptance

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/term"

	testscreen "mcp-cli/internal/testing/screen"
	testserver "mcp-cli/internal/testing/server"
)

// launchOptions are the flags of launch.
type launchOptions struct {
	stdin, feed     string
	terminal        bool
	dialogue        []step
	columns         int
	interrupt, kill string
	maxMB           float64
	// argv is the program with its arguments.
	argv []string
}

// step is one turn of a dialogue: once the prompt shows, the keys are typed, and then the ending.
type step struct{ prompt, keys, ending string }

func parseLaunchFlags(args []string) (o launchOptions) {
	flags := flag.NewFlagSet("launch", flag.ExitOnError)
	flags.StringVar(&o.stdin, "stdin", "", "leave stdin open and silent, as a pipe, socket or terminal")
	flags.StringVar(&o.feed, "feed", "", "write this to the socket before the start, and end it")
	flags.BoolVar(&o.terminal, "terminal", false, "make stdout and stderr a terminal, and copy it to stdout")
	const typeUsage = "with -terminal, wait for a prompt and type a line: " +
		"`PROMPT=LINE` with Go's escapes, or ^C, ^D, SIGTERM or SIGHUP"
	addStep := func(ending string) func(string) error {
		return func(value string) error {
			value, err := unescape(value)
			prompt, keys, _ := strings.Cut(value, "=")
			o.dialogue = append(o.dialogue, step{prompt, keys, ending})
			return err
		}
	}
	flags.Func("type", typeUsage, addStep("\n"))
	flags.Func("press", "as -type, without Enter", addStep(""))
	flags.IntVar(&o.columns, "screen", 0, "with -terminal, read and print a screen of so many `columns`")
	flags.StringVar(&o.interrupt, "interrupt", "", "send SIGINT once the journal matches this `regexp`")
	flags.StringVar(&o.kill, "kill", "", "send SIGKILL once the journal matches this `regexp`")
	flags.Float64Var(&o.maxMB, "most-mb", 0, "report the peak resident memory, and exit with 99 if it is over this")
	_ = flags.Parse(args)
	o.argv = flags.Args()
	return o
}

// launch runs a program as a terminal, an agent or an impatient user would,
// and exits with its status as a shell reports it.
func launch() {
	log.SetFlags(0)
	o := parseLaunchFlags(os.Args[1:])
	program := exec.Command(o.argv[0], o.argv[1:]...)
	program.Stdin, program.Stdout, program.Stderr = os.Stdin, os.Stdout, os.Stderr
	if o.stdin != "" {
		parentEnd, childEnd := openStdin(o.stdin)
		defer parentEnd.Close()
		program.Stdin = childEnd
		if o.feed != "" {
			_, _ = parentEnd.WriteString(o.feed)
			_ = parentEnd.Close()
		}
	}
	if o.terminal {
		o.runOnTerminal(program)
	} else {
		o.start(program)
	}
	_ = program.Wait()
	if o.maxMB > 0 {
		checkPeakMemory(program.ProcessState, o.maxMB)
	}
	exitLike(program.ProcessState)
}

// start starts the program, and sends it the signals of -interrupt and -kill when they are due.
func (o launchOptions) start(program *exec.Cmd) {
	exitOn(program.Start())
	for signal, when := range map[os.Signal]string{os.Interrupt: o.interrupt, os.Kill: o.kill} {
		if when != "" {
			go func() {
				exitOn(testserver.Journal(os.Getenv("JOURNAL")).Await(when))
				_ = program.Process.Signal(signal)
			}()
		}
	}
}

// runOnTerminal starts the program on a new terminal, and prints what that showed.
func (o launchOptions) runOnTerminal(program *exec.Cmd) {
	screen, tty := openTerminal()
	var shown terminalOutput = new(rawOutput)
	if o.columns > 0 {
		exitOn(pty.Setsize(screen, &pty.Winsize{Rows: terminalRows, Cols: uint16(o.columns)}))
		shown = screenOutput{testscreen.New(o.columns, terminalRows)}
	}
	modesBefore, _ := term.GetState(int(screen.Fd()))
	program.Stdout, program.Stderr = tty, tty
	if o.dialogue != nil {
		program.Stdin = tty
		program.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	}
	o.start(program)
	_ = tty.Close()
	typeAtPrompts(screen, shown, o.dialogue, program.Process)
	fmt.Print(shown)
	modesAfter, err := term.GetState(int(screen.Fd()))
	if err != nil || modesBefore == nil {
		return
	}
	if *modesAfter != *modesBefore {
		exitOn(errors.New("the terminal's modes were left changed"))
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
	exitOn(pty.Setsize(screen, &pty.Winsize{Rows: terminalRows, Cols: 100}))
	return screen, tty
}

// checkPeakMemory exits with 99 if a program used over maxMB. The figure is an upper bound:
// the kernel includes the peaks of this process and of a stdio server, which is why both stay small.
func checkPeakMemory(ended *os.ProcessState, maxMB float64) {
	peak := float64(ended.SysUsage().(*syscall.Rusage).Maxrss) / 1e6
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	log.Printf("peak memory: %.1f MB", peak)
	if peak > maxMB {
		os.Exit(99)
	}
}

func exitLike(ended *os.ProcessState) {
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
