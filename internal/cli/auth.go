package cli

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"net/url"
	"slices"
	"strings"
	"time"

	"mcp-cli/internal/auth"
	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/suggest"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/proc"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
	"mcp-cli/internal/toolbox"
)

// defaultLoginTime is how long a person gets in the browser.
const defaultLoginTime = 5 * time.Minute

var authActions = []string{"login", "status", "logout", "trust", "token"}

func runAuth(ctx context.Context, cmd cmdline.Command, console *term.Console, open opener, in *input) error {
	action := "status"
	if len(cmd.Operands) > 0 {
		action = cmd.Operands[0]
	}
	if !slices.Contains(authActions, action) {
		failure := fault.New(fault.Usage, "auth takes login, status, logout, trust or token")
		if meant := text.Nearest(action, authActions); meant != "" {
			return suggest.Correct(failure, cmd.WithOperand(0, meant))
		}
		return failure.Suggest("%s", cmd.WithOperand(0, "login", action))
	}
	if action != "token" && (cmd.Edit.User || cmd.Edit.Project) {
		return fault.New(fault.Usage, "--user and --project go with auth token").Suggest("mcp-cli help auth")
	}
	if action == "trust" {
		return runTrust(ctx, cmd, console)
	}
	if cmd.Auth.Revoke || cmd.Listen.Yes {
		return fault.New(fault.Usage, "--revoke and --yes go with auth trust").Suggest("mcp-cli help auth")
	}
	if action == "token" {
		return runAuthToken(ctx, cmd, console)
	}
	box, err := open(cmd)
	if err != nil {
		return err
	}
	server, err := chosenServer(ctx, cmd, box, 1)
	switch {
	case err != nil:
		return err
	case server == nil && action == "status":
		showSignIns(cmd, console, box)
		return nil
	case server == nil:
		return fault.New(fault.Usage, "auth %s needs a server", action).
			Suggest("%s", cmd.Related("auth", action, "SERVER"))
	}

	account := server.Account()
	switch {
	case account.Signer() == nil:
		const format = "%s is no remote MCP server, so there is nothing to sign in to"
		return fault.New(fault.Usage, format, account.Entry.Name).
			Suggest(`give it its key in its entry: in "env", or for an API in "auth" or "headers"`)
	case action == "login":
		if err = login(ctx, cmd, console, account, in); err == nil {
			account.Forget(ctx)
		}
	case action == "logout":
		account.Forget(ctx)
		err = account.Signer().Logout(ctx, console.Warn)
	}
	if err == nil {
		status := account.Signer().Status()
		console.AnswerOr(cmd.JSON, rawjson.Marshal(status), signInLine(status))
	}
	return err
}

func loginCommand(cmd cmdline.Command, server string) string {
	if cmd.HasSingleServer() {
		return cmd.Related("auth", "login")
	}
	return cmd.Related("auth", "login", server)
}

func showSignIns(cmd cmdline.Command, console *term.Console, box *toolbox.Toolbox) {
	all := []auth.Status{}
	for _, name := range box.Names() {
		if server, err := box.Server(name); err == nil && server.Account().Signer() != nil {
			all = append(all, server.Account().Signer().Status())
		}
	}
	if cmd.JSON {
		console.Answer(rawjson.Marshal(all))
		return
	}
	if len(all) == 0 {
		console.Notef("The config has no remote servers.")
	}
	for _, status := range all {
		console.Out.Line(signInLine(status))
	}
}

func signInLine(status auth.Status) string {
	return text.OneLine(status.Server) + ": " + describeSignIn(status)
}

func describeSignIn(status auth.Status) string {
	if !status.SignedIn {
		return "not signed in"
	}
	facts := []string{"signed in with a stored token"}
	if status.Issuer != "" {
		facts = []string{"signed in at " + status.Issuer, "scopes: " + cmp.Or(strings.Join(status.Scopes, " "), "none")}
	}
	if when := status.Expiry.Format(time.RFC3339); time.Now().Before(status.Expiry) {
		facts = append(facts, "expires "+when)
	} else if !status.Expiry.IsZero() {
		facts = append(facts, "expired "+when)
	}
	if status.DPoP {
		facts = append(facts, "bound to a key (DPoP)")
	}
	if status.Renews {
		facts = append(facts, "renews by itself")
	}
	return text.OneLine(strings.Join(facts, "; "))
}

func login(ctx context.Context, cmd cmdline.Command, console *term.Console, account hub.Account, in *input) error {
	if err := checkTokenWouldBeSent(account.Entry); err != nil {
		return err
	}
	if cmd.Auth.TokenStdin {
		token, err := readToken(ctx, console, in)
		if err != nil {
			return err
		}
		return account.Signer().Store(ctx, string(token))
	}

	ctx, cancel := withTimeLimit(ctx, cmd, defaultLoginTime, func(limit time.Duration) error {
		return fault.New(fault.Timeout, "the sign-in was not finished within %v", limit).
			Suggest("%s --no-browser", loginCommand(cmd, account.Entry.Name))
	})
	defer cancel()
	challenge, err := account.Challenge(ctx)
	if err != nil {
		return err
	}
	return account.Signer().Login(account.Traced(ctx), challenge, func(page string, needsPaste bool) <-chan string {
		console.Notef("To sign in to %s, open:\n%s", account.Entry.Name, page)
		hasOpened := !cmd.Auth.NoBrowser && proc.OpenBrowser(page) == nil
		if hasOpened && !needsPaste && console.Person() == nil {
			return nil
		}
		console.Notef("If the page that the browser ends at does not load, paste its address here:")
		return firstLine(console.In)
	})
}

// checkTokenWouldBeSent refuses an entry whose own credentials would take a token's place.
func checkTokenWouldBeSent(entry *config.Server) error {
	for name := range entry.Headers {
		if strings.EqualFold(name, "Authorization") {
			const format = "%s is given an Authorization header, which would be sent in place of the token"
			return fault.New(fault.Usage, format, entry.Name).Suggest("remove that header")
		}
	}
	if parsed, err := url.Parse(entry.URL); err == nil && parsed.User != nil {
		return fault.New(fault.Usage, "the url of %s has a user's name, which would be sent in place of the token",
			entry.Name).Suggest("remove it, up to the @")
	}
	return nil
}

func readToken(ctx context.Context, console *term.Console, in *input) ([]byte, error) {
	if term.IsTerminal(console.In) {
		return console.ReadSecret(ctx, "Token: ")
	}
	return in.readText(ctx, "-")
}

// firstLine delivers the first line that is not blank, if one comes.
func firstLine(source io.Reader) <-chan string {
	found := make(chan string, 1)
	go func() {
		for lines := bufio.NewScanner(source); lines.Scan(); {
			if strings.TrimSpace(lines.Text()) != "" {
				found <- lines.Text()
				return
			}
		}
	}()
	return found
}
