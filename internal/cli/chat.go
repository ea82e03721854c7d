package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/tidwall/pretty"

	"mcp-cli/internal/ask"
	"mcp-cli/internal/chat"
	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/suggest"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
	"mcp-cli/internal/toolbox"
	"mcp-cli/internal/toolset"
)

const defaultMaxTurns = 20

func runChat(ctx context.Context, cmd cmdline.Command, console *term.Console, open opener, in *input) error {
	if cmd.Output.File != "" {
		return fault.New(fault.Usage, "-o saves a tool's result, and chat prints its answer").
			Suggest("in its place, end the command with > %s", text.Quote(cmd.Output.File))
	}
	conversation, settings, err := newConversation(ctx, cmd, console, open)
	if err != nil {
		return err
	}
	defer conversation.Tools.Box.Close()

	if strings.Join(cmd.Operands, " ") == "" && console.Person() != nil {
		return terminalChat{cmd, console, conversation, settings}.run(context.WithoutCancel(ctx))
	}
	typed, attached, err := readMessage(ctx, cmd, in)
	if err != nil {
		return err
	}
	return say(ctx, cmd, console, conversation, typed, attached)
}

// newConversation also returns the settings, from which another model can be loaded.
func newConversation(
	ctx context.Context, cmd cmdline.Command, console *term.Console, open opener,
) (*chat.Conversation, chat.Settings, error) {
	box, err := open(cmd)
	if err != nil {
		return nil, nil, err
	}
	offered, err := offeredServers(cmd, box, cmd.ServerNames, func(nth int, name string) cmdline.Command {
		return cmd.WithFlagValue("server", cmd.ServerNames[nth], name)
	})
	if err != nil {
		return nil, nil, err
	}
	options, err := callOptions(cmd)
	if err != nil {
		return nil, nil, err
	}
	printer, err := newResultPrinter(cmd, console)
	if err != nil {
		return nil, nil, err
	}
	settings, err := chatSettings(cmd)
	if err != nil {
		return nil, nil, err
	}
	conversation := &chat.Conversation{MaxTurns: cmp.Or(cmd.Chat.MaxTurns, defaultMaxTurns), Printer: printer.content}
	if conversation.Model, err = firstChatModel(ctx, cmd, console, settings); err != nil {
		return nil, nil, err
	}

	if !cmd.Listen.Yes {
		options.Approve = consent{console: console, always: map[string]bool{}}.ask
	}
	options.Listen = func(ctx context.Context, call *toolbox.Call) (context.Context, func(), error) {
		server := call.Server()
		listener, err := newListener(suggest.Call{Command: cmd}, console, server.Entry, server.Redact)
		if err != nil {
			return nil, nil, err
		}
		listener.model = conversation.Model
		ctx, done := listener.attach(ctx)
		return ctx, func() {
			done()
			listener.close()
		}, nil
	}
	conversation.Tools = &toolset.Toolset{
		Box: toolbox.NewShared(box.Hub, options), Servers: offered, DefersReader: true,
	}
	return conversation, settings, nil
}

// consent asks the person at the terminal whether the model may make a call.
type consent struct {
	console *term.Console
	// always holds the addresses of the tools that are allowed for the rest of the chat.
	always map[string]bool
}

func (c consent) ask(ctx context.Context, call *toolbox.Call) error {
	address := call.Address()
	if c.always[address] {
		return nil
	}
	refusal := fault.New(fault.ToolDisabled, "the user did not allow %s, so it was not run", address)
	if c.console.Person() == nil {
		c.console.Warn(address + " is not read-only, and was refused; --yes allows it")
		return refusal.Detail("it is not read-only, nobody is at a terminal to allow it, and --yes was not given")
	}
	reply, _ := c.console.Ask(ctx, "Run "+address+" "+string(pretty.Ugly(call.Arguments()))+"? [y/N/always] ")
	switch {
	case strings.EqualFold(reply, "a"), strings.EqualFold(reply, "always"):
		c.always[address] = true
		c.console.Notef("%s now runs without asking, until this chat ends.", address)
	case !ask.IsYes(reply):
		return refusal
	}
	return nil
}

// readMessage returns the one message of a chat without a terminal: what counts as typed, in which mentions
// and prompts are expanded, and what was piped in to go with it.
func readMessage(ctx context.Context, cmd cmdline.Command, in *input) (typed, attached string, err error) {
	var piped []byte
	if typed = strings.Join(cmd.Operands, " "); typed == "-" {
		typed = ""
		piped, err = in.readText(ctx, "-")
	} else {
		piped, err = in.unaskedStdin(ctx, "Waiting for input on stdin. To skip this, add </dev/null.")
	}
	if err != nil && !errors.Is(err, errLeftOpen) {
		return "", "", err
	}
	content := strings.TrimSpace(string(piped))
	if strings.TrimSpace(typed) == "" && content == "" {
		return "", "", fault.New(fault.Usage, "without a terminal, chat needs a message").
			Suggest("%s", cmd.WithOperand(len(cmd.Operands), "MESSAGE"))
	}
	if typed == "" && !strings.Contains(content, "\n") { // One line is as good as typed.
		return content, "", nil
	}
	return typed, string(piped), nil
}

// say runs one turn of the person's, and prints the answer as it comes.
func say(
	ctx context.Context, cmd cmdline.Command, console *term.Console, conversation *chat.Conversation,
	typed, attached string,
) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	display := newTurnDisplay(cmd, console, cancel)
	conversation.Display, conversation.Model.Warn = display, display.warn
	answer, err := conversation.Say(ctx, typed, attached)
	display.close()
	if err == nil && cmd.JSON {
		messages := rawjson.Array(conversation.Messages)
		console.Answer(rawjson.Object{}.With("answer", answer).With("messages", messages).JSON())
	}
	if console.Out.Err != nil && display.hasCalled {
		return outputFailure("the model's calls may have run, but its answer", "stdout", console.Out.Err)
	}
	return cmp.Or(console.Out.Err, err)
}
