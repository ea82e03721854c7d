//go:build unix

package acceptance

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/store"
	testissuer "mcp-cli/internal/testing/issuer"
)

// TestAuth runs the scripts that are about signing in.
func TestAuth(t *testing.T) { runScripts(t, "testdata/script/auth", "BROWSER=browser") }

// protect NAME [KEYS] puts a proxy that demands its own issuer's tokens in front
// of the HTTP server NAME. The proxy's URL replaces the server's in its entry and in $NAME_url.
func cmdProtect(ts *testscript.TestScript, args []string) {
	name := args[0]
	entry := rawjson.Object{}
	if len(args) > 1 {
		entry = rawjson.Members([]byte(args[1]))
	}
	cmdListen(ts, []string{name + "_url", "testissuer", ts.Getenv(name + "_url")})
	cmdEntry(ts, []string{name, string(entry.With("url", ts.Getenv(name+"_url")).JSON())})
}

// issuer FLAGS… replaces the flags of the proxies and issuers that protect has started.
func cmdIssuer(ts *testscript.TestScript, flags []string) {
	ts.Check(store.Write(ts.MkAbs(testissuer.FlagsFile), []byte(strings.Join(flags, "\n"))))
}

// key FILE writes a new private key.
func cmdKey(ts *testscript.TestScript, args []string) {
	ts.Check(store.Write(ts.MkAbs(args[0]), testissuer.NewKey()))
}

// jwt FILE SUBJECT AUDIENCE writes a workload's token, or an ID token.
func cmdJWT(ts *testscript.TestScript, args []string) {
	ts.Check(store.Write(ts.MkAbs(args[0]), []byte(testissuer.NewJWT(args[1], args[2])+"\n")))
}
