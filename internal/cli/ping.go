package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
)

func runPing(ctx context.Context, cmd cmdline.Command, console *term.Console, open opener) error {
	_, server, err := openChosenServer(ctx, cmd, open)
	if err != nil {
		return err
	}
	if server == nil {
		return fault.New(fault.Usage, "ping needs a server").Suggest("%s", cmd.Related("ping", "SERVER"))
	}
	handshake, roundTrip, err := server.Ping(ctx)
	if err != nil {
		return err
	}
	milliseconds := float64(roundTrip.Microseconds()) / 1000
	name, version := handshake.ServerInfo().Get("name").Str, handshake.ServerInfo().Get("version").Str
	view := rawjson.Object{}.With("server", server.Entry.Name).With("protocolVersion", handshake.Revision).
		With("name", name).With("version", version).With("milliseconds", milliseconds)
	title := cmp.Or(strings.TrimSpace(name+" "+version), "unnamed")
	console.AnswerOr(cmd.JSON, view.JSON(),
		fmt.Sprintf("%s: %s, revision %s, %.1f ms", server.Entry.Name, title, handshake.Revision, milliseconds))
	return nil
}
