package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"mcp-cli/internal/chat"
	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
)

const chatHelp = "@resource includes a resource, and /prompt runs a prompt; Tab completes both.\n" +
	"/clear forgets the conversation. Ctrl-C stops a turn, and Ctrl-D or /exit the chat."

// chatOnTerminal reads messages from a person until they leave.
func chatOnTerminal(
	ctx context.Context, cmd cmdline.Command, console *term.Console, conversation *chat.Conversation,
) error {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	limitWaits(ctx, cmd, console)
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // Ctrl-C must not end us between turns either.
	console.Notef("Chatting with %s.\n%s", conversation.Model, chatHelp)
	editor := console.NewEditor(ctx, conversation.Completions)
	for ctx.Err() == nil && console.Out.Err == nil {
		line, err := editor.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch line = strings.TrimSpace(line); line {
		case "":
		case "/exit", "/quit":
			return nil
		case "/help":
			console.Notef(chatHelp)
		case "/clear":
			conversation.Messages = nil
		default:
			turn, endTurn := signal.NotifyContext(ctx, os.Interrupt)
			if err := say(turn, cmd, console, conversation, line, ""); turn.Err() != nil {
				console.Notef("Stopped.")
			} else if err != nil {
				console.Report(cmd.JSON, fault.From(err))
			}
			endTurn()
		}
	}
	return ctx.Err()
}
