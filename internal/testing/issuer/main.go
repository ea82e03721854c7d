// Package issuer is a strict OAuth issuer, a gate that demands its tokens
// for an MCP server, and a browser. They write to the file "journal":
//
//	issuer VERB PATH FORM [HEADER…]
//	issuer granted GRANT SCOPES
//	issuer assertion of SUBJECT
//	nonce refused PATH
//	gate VERB PATH [HEADER…] TOKEN
//	browser PAGE
//
// Every secret that they make starts with "secret-", or is a JWT. An identity provider runs beside the issuer, and
// the files "issuer.url" and "provider.url" say where.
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

// options are the flags in FlagsFile; readOptions explains each.
type options struct {
	// These make requests to one path fail.
	faultPath  string
	status     int
	drop, hold bool

	// These shape the issuer.
	lifetime                                int
	tenant, iss, upstream, authMethod       string
	noRegistration, documents, deny, noPKCE bool
	keepRefresh, refuseRefresh, forgot      bool
	name, target, parameter                 string
	hasPages                                bool

	clientAudience string

	// These shape the identity provider.
	user, exchanged string
	idLifetime      int
	noNewID         bool

	// These shape DPoP, at the issuer and the gate.
	dpop, nonce string
	lateNonce   bool

	// These shape the gate.
	epoch                      int
	resource, metadataType     string
	scope, neededScope, accept string
	onlyCalls, omitMetadata    bool
	claim, metadataPath        string
}

func readOptions() (o options) {
	flags := flag.NewFlagSet("testissuer", flag.ExitOnError)
	flags.IntVar(&o.epoch, "epoch", 0, "refuse access tokens of any other epoch")
	flags.IntVar(&o.lifetime, "lifetime", 3600, "the expires_in of new tokens")
	flags.StringVar(&o.faultPath, "on", "", "the part of a `path` to which -status, -drop and -hold apply")
	flags.IntVar(&o.status, "status", 0, "answer with this status")
	flags.BoolVar(&o.drop, "drop", false, "close the connection")
	flags.BoolVar(&o.hold, "hold", false, "wait until this flag is gone")
	flags.StringVar(&o.tenant, "tenant", "", "the issuer's `path`; each has its own clients")
	flags.StringVar(&o.iss, "iss", "", "redirect with this iss, not the issuer's")
	flags.StringVar(&o.resource, "resource", "/mcp", "the `path` by which the metadata names the server")
	flags.StringVar(&o.metadataType, "label", "application/json", "the media `type` of the server's metadata")
	flags.StringVar(&o.upstream, "upstream", "", "the `URL` of the server that those who sign in now get")
	flags.StringVar(&o.authMethod, "method", "none",
		"how clients name themselves: none, client_secret_basic, client_secret_post or private_key_jwt")
	flags.StringVar(&o.scope, "scope", "", "the `scopes` in a 401")
	flags.StringVar(&o.neededScope, "needs", "", "the `scope` that calls need")
	flags.StringVar(&o.accept, "accept", "", "also take this access or refresh `token`")
	flags.BoolVar(&o.onlyCalls, "open", false, "demand a token only for calls")
	flags.BoolVar(&o.noRegistration, "closed", false, "register no clients")
	flags.BoolVar(&o.documents, "documents", false, "take any https URL as a client's id, without fetching it")
	flags.BoolVar(&o.keepRefresh, "static", false, "do not rotate refresh tokens")
	flags.BoolVar(&o.deny, "deny", false, "have the person say no")
	flags.BoolVar(&o.omitMetadata, "unnamed", false, "name no metadata in a 401")
	flags.BoolVar(&o.refuseRefresh, "ended", false, "refuse every refresh token")
	flags.BoolVar(&o.forgot, "forgot", false, "forget the clients that registered without this flag")
	flags.BoolVar(&o.noPKCE, "no-pkce", false, "do not advertise PKCE")
	flags.StringVar(&o.name, "name", "", "the issuer's name for itself, if that is not its URL")
	flags.StringVar(&o.target, "target", "", "the only `resource` that the issuer takes, or none")
	flags.StringVar(&o.parameter, "parameter", "", "a `NAME=VALUE` that the sign-in page demands")
	flags.BoolVar(&o.hasPages, "pages", false, "publish metadata only as OpenID does, and a page at unknown paths")
	flags.StringVar(&o.claim, "claim", "", "the `name` by which the metadata names the server, in place of a URL")
	flags.StringVar(&o.metadataPath, "metadata", "/.well-known/oauth-protected-resource/mcp",
		"the `path` of the server's metadata")
	flags.StringVar(&o.clientAudience, "client-audience", "", "the `audience` that a client's assertion needs")
	flags.StringVar(&o.user, "user", "ann", "who signs in at the identity provider")
	flags.StringVar(&o.exchanged, "exchanged", "id-jag", "the `type` of token that the identity provider gives")
	flags.IntVar(&o.idLifetime, "id-lifetime", 3600, "the `seconds` for which new ID tokens are good")
	flags.BoolVar(&o.noNewID, "no-new-id", false, "give no ID token at a refresh")
	flags.StringVar(&o.dpop, "dpop", "", "whether DPoP is offered, required, or listed as required in the metadata only")
	flags.StringVar(&o.nonce, "nonce", "", "demand a nonce with this `name`; or one that is good once, or never")
	flags.BoolVar(&o.lateNonce, "late-nonce", false, "run a call, and then demand another nonce")
	lines, _ := os.ReadFile(FlagsFile)
	_ = flags.Parse(strings.FieldsFunc(string(lines), func(r rune) bool { return r == '\n' }))
	return o
}

// servers are an issuer and a gate, each on its own port.
type servers struct {
	issuerURL, gateURL, upstream string
	// isProvider is set for the identity provider, which has no gate.
	isProvider bool

	mu                     sync.Mutex
	clients                map[string]client
	codes, access, refresh map[string]grant
	usedIDs, nonces        map[string]bool
}

func newServers() *servers {
	return &servers{
		clients: map[string]client{},
		codes:   map[string]grant{},
		access:  map[string]grant{},
		refresh: map[string]grant{},
		usedIDs: map[string]bool{},
		nonces:  map[string]bool{},
	}
}

// Main guards the server whose URL is its argument, until stdin ends.
func Main() {
	s, provider := newServers(), newServers()
	s.upstream, provider.isProvider = os.Args[1], true
	s.issuerURL = serve(s.issuer)
	s.gateURL = serve(s.gate)
	provider.issuerURL = serve(func(w http.ResponseWriter, r *http.Request, o options) {
		o.target, o.authMethod = "none", "client_secret_post"
		provider.issuer(w, r, o)
	})
	check(os.WriteFile("issuer.url", []byte(s.issuerURL), 0o600))
	check(os.WriteFile("provider.url", []byte(provider.issuerURL), 0o600))
	fmt.Println(s.gateURL + "/mcp")
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// serve listens on a loopback port and returns its URL. It applies -status, -drop and -hold.
func serve(handle func(http.ResponseWriter, *http.Request, options)) string {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		o := readOptions()
		if o.faultPath == "" || !strings.Contains(r.URL.Path, o.faultPath) {
			handle(w, r, o)
			return
		}
		_ = r.ParseForm() // Only then is a caller's death noticed.
		record("fault %s", r.URL.Path)
		for o.hold && r.Context().Err() == nil {
			time.Sleep(5 * time.Millisecond)
			o = readOptions()
		}
		switch {
		case o.drop || r.Context().Err() != nil:
			panic(http.ErrAbortHandler)
		case o.status != 0:
			http.Error(w, "<html>not now</html>", o.status)
		default:
			handle(w, r, o)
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
