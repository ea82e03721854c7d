//go:build platforms && windows

package platform_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unsafe"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"
)

// batchFile writes a script that passes its arguments on to the test server, as npm's scripts do.
func (h *home) batchFile(name string) string {
	return h.write(name, "@echo off\r\n\""+h.self()+"\" "+serverArg+" -- %*\r\n")
}

func TestArgumentsReachABatchFileWhole(t *testing.T) {
	h := newHome(t)
	// Wine's cmd.exe expands what %* gave once more, so a URL's percent signs cannot be tried there.
	arguments := []string{
		"postgres://h/db?a=1&b=2", "a&echo>ran", `x"&echo>ran&"`, "a|b", "<a>", "^", "two words", "",
		"!OS!", `C:\my dir\`, "(a);b,c=d", "héllo",
	}
	scripts := filepath.Dir(h.batchFile("my & scripts/on-path.cmd"))
	h.batchFile("project/near.bat")
	h.config(map[string]entry{
		"path":     {"command": "on-path", "args": arguments, "env": entry{"Path": scripts}},
		"relative": {"command": "./near", "args": arguments},
		"variable": {"command": "./near.bat", "args": []string{"a%os:~1%"}},
		"broken":   {"command": "./near.bat", "args": []string{"two\nlines"}},
	})
	for _, server := range []string{"path", "relative"} {
		h.want("--\n"+strings.Join(arguments, "\n"), "call", server+"/argv")
	}
	if _, err := os.Stat(filepath.Join(h.project, "ran")); err == nil {
		t.Error("a part of an argument was run")
	}
	h.wantPart("%os%, which cmd.exe would take for a variable", "call", "variable/argv")
	h.wantPart("line break", "call", "broken/argv")
}

func TestNamesOfVariablesIgnoreCase(t *testing.T) {
	h := newHome(t)
	h.environ = append(h.environ, "Colour=inherited")
	server := h.testServer()
	server["env"] = entry{"COLOUR": "own"}
	h.config(map[string]entry{"s": server})
	h.want("own", "s/env", "name=colour")
}

func TestOnlyItsUserCanOpenAPipe(t *testing.T) {
	h := newHome(t)
	h.config(map[string]entry{"s": h.testServer()})
	h.want("1", "call", "s/counter")
	sockets, _ := filepath.Glob(filepath.Join(h.dir, "mcp-cli", "relays", "*.sock"))
	if len(sockets) != 1 {
		t.Fatalf("the relays are %q", sockets)
	}
	name, err := os.ReadFile(sockets[0])
	h.check(err)
	pipe, err := winio.DialPipe(`\\.\pipe\mcp-cli-`+string(name), nil)
	h.check(err)
	defer pipe.Close()
	handle := windows.Handle(pipe.(interface{ Fd() uintptr }).Fd())
	security, err := windows.GetSecurityInfo(handle, windows.SE_KERNEL_OBJECT, windows.DACL_SECURITY_INFORMATION)
	h.check(err)
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	h.check(err)
	allowed, _, err := security.DACL()
	h.check(err)
	var rule *windows.ACCESS_ALLOWED_ACE
	h.check(windows.GetAce(allowed, 0, &rule))
	if holder := (*windows.SID)(unsafe.Pointer(&rule.SidStart)); allowed.AceCount != 1 || !holder.Equals(user.User.Sid) {
		t.Errorf("the pipe allows %s, want only %s", security, user.User.Sid)
	}
}
