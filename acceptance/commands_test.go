//go:build unix

package acceptance

import (
	"bufio"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
	testserver "mcp-cli/internal/testing/server"
)

// scriptCommand runs one line of a script, which may start with a !.
type scriptCommand = func(ts *testscript.TestScript, negated bool, args []string)

// commands are what scripts have beside testscript's own.
var commands = map[string]scriptCommand{
	"mcp-cli":  command(0, cmdProduct),
	"exits":    command(2, cmdExits),
	"fails":    command(2, cmdFails),
	"prints":   command(1, cmdPrints),
	"json":     command(2, cmdJSON),
	"capture":  command(2, cmdCapture),
	"server":   command(1, cmdServer),
	"listen":   command(2, cmdListen),
	"entry":    command(2, cmdEntry),
	"journal":  command(2, cmdJournal),
	"await":    command(1, cmdAwait),
	"gone":     command(0, cmdGone),
	"protect":  command(1, cmdProtect),
	"issuer":   command(0, cmdIssuer),
	"key":      command(1, cmdKey),
	"jwt":      command(3, cmdJWT),
	"model":    command(0, cmdModel),
	"asked":    command(1, cmdAsked),
	"registry": command(1, cmdRegistry),
	"write":    command(1, cmdWrite),
}

// command makes a command that refuses a ! and too few arguments.
func command(minArgs int, run func(*testscript.TestScript, []string)) scriptCommand {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < minArgs {
			ts.Fatalf("this command takes no ! and at least %d arguments", minArgs)
		}
		run(ts, args)
	}
}

// mcp-cli ARGS… must exit with 0.
func cmdProduct(ts *testscript.TestScript, args []string) {
	run(ts, 0, append([]string{"mcp-cli"}, args...))
}

// exits STATUS PROGRAM ARGS… must exit with exactly that status.
func cmdExits(ts *testscript.TestScript, args []string) { run(ts, number(ts, args[0]), args[1:]) }

var exitStatus = map[string]int{
	"USAGE": 1, "CONFIG_NOT_FOUND": 1, "CONFIG_INVALID_JSON": 1, "CONFIG_INVALID": 1, "MISSING_ENV_VAR": 1,
	"SERVER_NOT_FOUND": 1, "TOOL_NOT_FOUND": 1, "TOOL_DISABLED": 1, "INVALID_JSON_ARGUMENTS": 1,
	"INVALID_ARGUMENTS": 1, "INPUT_REQUIRED": 1, "TOO_LARGE": 1, "FILTER_FAILED": 1,
	"NOT_ALLOWED": 1, "CONFIG_UNTRUSTED": 1, "APPROVAL_REQUIRED": 1, "TOOL_CHANGED": 1,
	"TOOL_EXECUTION_FAILED": 2, "SERVER_ERROR": 2,
	"SERVER_CONNECTION_FAILED": 3, "AUTH_REQUIRED": 3, "TIMEOUT": 3, "SESSION_LOST": 3,
}

// fails CODE PROGRAM ARGS… must report that error, with its exit status.
// Stdout must be empty, or with --json hold the error.
func cmdFails(ts *testscript.TestScript, args []string) {
	code := args[0]
	run(ts, exitStatus[code], args[1:])
	if !strings.Contains("\n"+ts.ReadFile("stderr"), "\nError ["+code+"]: ") {
		ts.Fatalf("stderr does not report %s", code)
	}
	if slices.Contains(args, "--json") || slices.Contains(args, "-j") {
		cmdJSON(ts, []string{"error.code", code})
	} else if ts.ReadFile("stdout") != "" {
		ts.Fatalf("an error must leave stdout empty")
	}
}

var stackTrace = regexp.MustCompile(`(?m)^goroutine \d+ .*\[`)

// execute runs a program in the script's folder, and returns its exit status.
func execute(ts *testscript.TestScript, argv []string) int {
	err := ts.Exec(argv[0], argv[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	ts.Check(err)
	return 0
}

// run fails the script if a program crashes, or exits with another status.
func run(ts *testscript.TestScript, want int, argv []string) {
	status := execute(ts, argv)
	if stackTrace.MatchString(ts.ReadFile("stderr")) {
		ts.Fatalf("it crashed")
	}
	if status != want {
		ts.Fatalf("exit status %d, want %d", status, want)
	}
}

// prints LINE… checks that stdout is exactly those lines.
func cmdPrints(ts *testscript.TestScript, lines []string) {
	if want := strings.Join(lines, "\n") + "\n"; ts.ReadFile("stdout") != want {
		ts.Fatalf("stdout is not %q", want)
	}
}

// json PATH WANT checks that stdout is one JSON value, with WANT at a gjson
// path. Strings are compared without their quotes, and all else as text.
func cmdJSON(ts *testscript.TestScript, args []string) {
	stdout := ts.ReadFile("stdout")
	if !gjson.Valid(stdout) {
		ts.Fatalf("stdout is not one JSON value")
	}
	value := gjson.Get(stdout, args[0])
	got := strings.TrimSpace(value.Raw)
	if value.Type == gjson.String {
		got = value.Str
	}
	if got != args[1] {
		ts.Fatalf("%s is %#q, want %#q", args[0], got, args[1])
	}
}

// capture VARIABLE REGEXP sets a variable to the first group that matches in stdout.
func cmdCapture(ts *testscript.TestScript, args []string) {
	match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if len(match) < 2 {
		ts.Fatalf("no match for %#q in stdout", args[1])
	}
	ts.Setenv(args[0], match[1])
}

// server NAME [KEYS] FLAGS… puts a test server in ./mcp_servers.json, with the
// further KEYS of a JSON object. $SERVER_FLAGS come before FLAGS. An HTTP server
// runs until the script ends, and its URL is put in $NAME_url.
func cmdServer(ts *testscript.TestScript, args []string) {
	name, flags := args[0], args[1:]
	entry := rawjson.Object{}
	if len(flags) > 0 && strings.HasPrefix(flags[0], "{") {
		entry = rawjson.Members([]byte(flags[0]))
		flags = flags[1:]
	}
	identity := []string{"-name", name, "-journal", ts.Getenv("JOURNAL")}
	flags = slices.Concat(identity, strings.Fields(ts.Getenv("SERVER_FLAGS")), flags)
	if i := slices.Index(flags, "-transport"); i < 0 || flags[i+1] == "stdio" {
		entry = entry.With("command", "testserver").With("args", flags)
	} else {
		cmdListen(ts, append([]string{name + "_url", "testserver"}, flags...))
		entry = entry.With("url", ts.Getenv(name+"_url"))
	}
	cmdEntry(ts, []string{name, string(entry.JSON())})
}

// listen VARIABLE PROGRAM ARGS… runs a server until the script ends, and sets
// the variable to the first URL that it prints.
func cmdListen(ts *testscript.TestScript, args []string) {
	server := exec.Command(args[1], args[2:]...)
	server.Dir = ts.MkAbs(".")
	server.Env = []string{"HOME=" + ts.Getenv("HOME"), "GORACE=" + ts.Getenv("GORACE")}
	_, err := server.StdinPipe() // It ends when this closes, even if the test binary is killed.
	ts.Check(err)
	stdout, err := server.StdoutPipe()
	ts.Check(err)
	ts.Check(server.Start())
	ts.Defer(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "http://") {
			ts.Setenv(args[0], lines.Text())
			return
		}
	}
	ts.Fatalf("%s ended without printing its URL", args[1])
}

// entry NAME JSON puts an entry in ./mcp_servers.json, in place of any of that name.
func cmdEntry(ts *testscript.TestScript, args []string) {
	path := ts.MkAbs("mcp_servers.json")
	old, _ := os.ReadFile(path)
	servers := rawjson.Members(rawjson.Members(old).Get("mcpServers")).With(args[0], json.RawMessage(args[1]))
	ts.Check(os.WriteFile(path, rawjson.Object{}.With("mcpServers", servers.JSON()).JSON(), 0o600))
}

// journal COUNT REGEXP checks how many lines of the journal match.
func cmdJournal(ts *testscript.TestScript, args []string) {
	journal := ts.ReadFile(ts.Getenv("JOURNAL"))
	line := regexp.MustCompile("(?m)^.*(?:" + args[1] + ").*$")
	if got := len(line.FindAllString(journal, -1)); got != number(ts, args[0]) {
		ts.Fatalf("%d lines match, want %s, in the journal:\n%s", got, args[0], journal)
	}
}

// await REGEXP waits for a line of the journal.
func cmdAwait(ts *testscript.TestScript, args []string) {
	ts.Check(testserver.Journal(ts.Getenv("JOURNAL")).Await(args[0]))
}

// gone waits until no stdio test server, and no child of one, is running.
func cmdGone(ts *testscript.TestScript, _ []string) {
	ts.Check(testserver.Journal(ts.Getenv("JOURNAL")).AwaitGone())
}

// write FILE [COUNT*]TEXT… writes what an archive cannot hold. Each TEXT may
// have Go's escapes, and is repeated COUNT times.
func cmdWrite(ts *testscript.TestScript, args []string) {
	var content []byte
	for _, piece := range args[1:] {
		count := 1
		if digits, rest, found := strings.Cut(piece, "*"); found && strings.Trim(digits, "0123456789") == "" {
			count = number(ts, digits)
			piece = rest
		}
		piece, err := unescape(piece)
		ts.Check(err)
		content = append(content, strings.Repeat(piece, count)...)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), content, 0o600))
}

// unescape replaces Go's escapes, such as \n and \x1b.
func unescape(s string) (string, error) {
	return strconv.Unquote(`"` + strings.ReplaceAll(s, `"`, `\"`) + `"`)
}

func number(ts *testscript.TestScript, digits string) int {
	n, err := strconv.Atoi(digits)
	ts.Check(err)
	return n
}
