package proc

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"golang.org/x/sys/windows"
)

// Windows runs a .cmd or .bat file through cmd.exe, which reads the arguments by other rules than those that
// os/exec quotes for. There & starts another command, and %NAME% is a variable, even between quotes.

// builtinVariables are those that cmd.exe expands without their being set.
const builtinVariables = "CD DATE TIME RANDOM ERRORLEVEL CMDEXTVERSION CMDCMDLINE HIGHESTNUMANODENUMBER " +
	"__CD__ __APPDIR__ COMSPEC PATHEXT PROMPT"

// Shell returns the command with which the system's shell runs a line.
func Shell(line string) *exec.Cmd {
	cmd := &exec.Cmd{}
	runInShell(cmd, line)
	return cmd
}

// runInShell turns off AutoRun commands and !NAME!. With /s, cmd.exe takes off only the outer quotes.
func runInShell(cmd *exec.Cmd, line string) {
	system, err := windows.GetSystemDirectory()
	shell := exec.Command(filepath.Join(system, "cmd.exe"))
	cmd.Path, cmd.Args, cmd.Err = shell.Path, shell.Args, errors.Join(err, shell.Err)
	attributes(cmd).CmdLine = `cmd.exe /d /v:off /s /c "` + line + `"`
}

func attributes(cmd *exec.Cmd) *syscall.SysProcAttr {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	return cmd.SysProcAttr
}

// IsBatchFile reports whether a command's program is a .cmd or .bat file.
func IsBatchFile(cmd *exec.Cmd) bool { return batchFile(cmd) != "" }

// batchFile returns the path of such a program, with the extension that Start would add, or else "".
func batchFile(cmd *exec.Cmd) string {
	path := cmd.Path
	if !filepath.IsAbs(path) {
		path = filepath.Join(cmd.Dir, path)
	}
	path, err := filepath.Abs(path) // This also drops trailing dots and spaces, as Windows does.
	if err == nil {
		path, err = exec.LookPath(path)
	}
	if extension := strings.ToLower(filepath.Ext(path)); err != nil || extension != ".cmd" && extension != ".bat" {
		return ""
	}
	return path
}

// QuoteForBatchFile changes a command so that its arguments reach a batch file whole, or refuses them. It leaves
// any other program as it is.
func QuoteForBatchFile(cmd *exec.Cmd) error {
	script := batchFile(cmd)
	if script == "" {
		return nil
	}
	words := []string{quoteForShell(script)}
	for _, argument := range cmd.Args[1:] {
		if strings.ContainsAny(argument, "\r\n") {
			return fmt.Errorf("%w an argument with a line break", ErrUnquotable)
		}
		words = append(words, quoteForShell(argument))
	}
	line := strings.Join(words, " ")
	if name := variableIn(line, cmd.Environ()); name != "" {
		return fmt.Errorf("%w %%%s%%, which cmd.exe would take for a variable", ErrUnquotable, name)
	}
	runInShell(cmd, line)
	return nil
}

// variableIn returns a variable that cmd.exe would expand in a line, or "". Nothing can quote one. Other percent
// signs, as in a URL, stay as they are.
func variableIn(line string, environ []string) string {
	known := strings.Fields(builtinVariables)
	for _, pair := range environ {
		name, _, _ := strings.Cut(pair, "=")
		known = append(known, strings.ToUpper(name))
	}
	pieces := strings.Split(line, "%")
	for i := 1; i < len(pieces)-1; i++ {
		name, _, _ := strings.Cut(pieces[i], ":") // %NAME:~1% and %NAME:a=b% are parts of its value.
		if strings.HasPrefix(name, "=") || name != "" && slices.Contains(known, strings.ToUpper(name)) {
			return name
		}
	}
	return ""
}

// quoteForShell returns a word that both cmd.exe and the C runtime read as one argument. A quote is doubled, since
// after \" cmd.exe would take the rest as unquoted.
func quoteForShell(word string) string {
	isSpecial := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(`-_./:@+\`, r)
	}
	if word != "" && !strings.ContainsFunc(word, isSpecial) {
		return word
	}
	var quoted strings.Builder
	for i, piece := range strings.Split(word, `"`) {
		if i > 0 {
			quoted.WriteByte('"')
		}
		// Backslashes are doubled only before a quote.
		backslashes := piece[len(strings.TrimRight(piece, `\`)):]
		quoted.WriteString(piece + backslashes + `"`)
	}
	return `"` + quoted.String()
}
