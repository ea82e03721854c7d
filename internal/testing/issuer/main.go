// Package issuer is a strict OAuth issuer, a gate that demands its tokens
// for an MCP server, and a browser. They write to the file "journal":
//
//	issuer VERB PATH FORM [HEADER…]
//	issuer granted GRANT SCOPES
//	gate VERB PATH [HEADER…] TOKEN
//	browser PAGE
//
// Every secret that they make starts with "secret-".
package issuer

import (
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

// FlagsFile has one flag or value a line, and is read afresh for each request.
const FlagsFile = "issuer.flags"

type options struct {
	epoch, lifetime, status                        int
	on, tenant, iss, resource, upstream, method    string
	scope, needs, accept, label                    string
	open, closed, documents, static, deny, unnamed bool
	drop, hold, ended, forgot, noPKCE              bool
}

func readOptions() (o options) {
	flags := flag.NewFlagSet("testissuer", flag.ExitOnError)
	flags.IntVar(&o.epoch, "epoch", 0, "refuse access tokens of any other epoch")
	flags.IntVar(&o.lifetime, "lifetime", 3600, "the expires_in of new tokens")
	flags.StringVar(&o.on, "on", "", "the part of a `path` to which -status, -drop and -hold apply")
	flags.IntVar(&o.status, "status", 0, "answer with this status")
	flags.BoolVar(&o.drop, "drop", false, "close the connection")
	flags.BoolVar(&o.hold, "hold", false, "wait until this flag is gone")
	flags.StringVar(&o.tenant, "tenant", "", "the issuer's `path`; each has its own clients")
	flags.StringVar(&o.iss, "iss", "", "redirect with this iss, not the issuer's")
	flags.StringVar(&o.resource, "resource", "/mcp", "the `path` by which the metadata names the server")
	flags.StringVar(&o.label, "label", "application/json", "the media `type` of the server's metadata")
	flags.StringVar(&o.upstream, "upstream", "", "the `URL` of the server that those who sign in now get")
	flags.StringVar(&o.method, "method", "none", "how clients name themselves: none, client_secret_basic or client_secret_post")
	flags.StringVar(&o.scope, "scope", "", "the `scopes` in a 401")
	flags.StringVar(&o.needs, "needs", "", "the `scope` that calls need")
	flags.StringVar(&o.accept, "accept", "", "also take this access or refresh `token`")
	flags.BoolVar(&o.open, "open", false, "demand a token only for calls")
	flags.BoolVar(&o.closed, "closed", false, "register no clients")
	flags.BoolVar(&o.documents, "documents", false, "take any https URL as a client's id, without fetching it")
	flags.BoolVar(&o.static, "static", false, "do not rotate refresh tokens")
	flags.BoolVar(&o.deny, "deny", false, "have the person say no")
	flags.BoolVar(&o.unnamed, "unnamed", false, "name no metadata in a 401")
	flags.BoolVar(&o.ended, "ended", false, "refuse every refresh token")
	flags.BoolVar(&o.forgot, "forgot", false, "forget the clients that registered without this flag")
	flags.BoolVar(&o.noPKCE, "no-pkce", false, "do not advertise PKCE")
	lines, _ := os.ReadFile(FlagsFile)
	_ = flags.Parse(strings.FieldsFunc(string(lines), func(r rune) bool { return r == '\n' }))
	return o
}

// world is an issuer and a gate, each on its own port.
type world struct {
	issuerURL, gateURL, upstream string

	mu                     sync.Mutex
	clients                map[string]client
	codes, access, refresh map[string]grant
}

// Main guards the server whose URL is its argument, until stdin ends.
func Main() {
	w := &world{upstream: os.Args[1], clients: map[string]client{}, codes: map[string]grant{}, access: map[string]grant{}, refresh: map[string]grant{}}
	w.issuerURL, w.gateURL = serve(w.issuer), serve(w.gate)
	fmt.Println(w.gateURL + "/mcp")
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func serve(handle func(http.ResponseWriter, *http.Request, options)) string {
	return httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		o := readOptions()
		if o.on == "" || !strings.Contains(r.URL.Path, o.on) {
			handle(out, r, o)
			return
		}
		_ = r.ParseForm() // Only then is a caller's death noticed.
		record("fault %s", r.URL.Path)
		for ; o.hold && r.Context().Err() == nil; o = readOptions() {
			time.Sleep(5 * time.Millisecond)
		}
		switch {
		case o.drop || r.Context().Err() != nil:
			panic(http.ErrAbortHandler)
		case o.status != 0:
			http.Error(out, "<html>not now</html>", o.status)
		default:
			handle(out, r, o)
		}
	})).URL
}

func headerNames(r *http.Request) []string { return slices.Sorted(maps.Keys(r.Header)) }

func record(format string, args ...any) {
	file, err := os.OpenFile("journal", os.O_WRONLY|os.O_APPEND, 0)
	check(err)
	fmt.Fprintf(file, format+"\n", args...)
	check(file.Close())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
