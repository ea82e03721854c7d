package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/tidwall/pretty"

	"mcp-cli/internal/chat"
	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/suggest"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/render"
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
	conversation, err := newConversation(cmd, console, open)
	if err != nil {
		return err
	}
	defer conversation.Tools.Box.Close()

	if strings.Join(cmd.Operands, " ") == "" && console.Person() != nil {
		return chatOnTerminal(context.WithoutCancel(ctx), cmd, console, conversation)
	}
	typed, attached, err := readMessage(ctx, cmd, in)
	if err != nil {
		return err
	}
	return say(ctx, cmd, console, conversation, typed, attached)
}

func newConversation(cmd cmdline.Command, console *term.Console, open opener) (*chat.Conversation, error) {
	box, err := open(cmd)
	if err != nil {
		return nil, err
	}
	offered, err := offeredServers(box, cmd.Chat.Servers, func(nth int, name string) cmdline.Command {
		return cmd.WithFlagValue("server", cmd.Chat.Servers[nth], name)
	})
	if err != nil {
		return nil, err
	}
	model, err := loadModel(cmd, console)
	if err != nil {
		return nil, err
	}
	options, err := callOptions(cmd)
	if err != nil {
		return nil, err
	}
	printer, err := newResultPrinter(cmd, console)
	if err != nil {
		return nil, err
	}

	if !cmd.Listen.Yes {
		options.Approve = func(ctx context.Context, call *toolbox.Call) error { return askConsent(ctx, console, call) }
	}
	options.Listen = func(ctx context.Context, call *toolbox.Call) (context.Context, func(), error) {
		server := call.Server()
		listener, err := newListener(suggest.Call{Command: cmd}, console, server.Entry, server.Redact)
		if err != nil {
			return nil, nil, err
		}
		ctx, done := listener.attach(ctx)
		return ctx, func() {
			done()
			listener.close()
		}, nil
	}
	return &chat.Conversation{
		Model:    model,
		Tools:    &toolset.Toolset{Box: toolbox.NewShared(box.Hub, options), Servers: offered, DefersReader: true},
		MaxTurns: cmp.Or(cmd.Chat.MaxTurns, defaultMaxTurns), Printer: printer.content,
	}, nil
}

// askConsent asks the person at the terminal whether the model may make a call.
func askConsent(ctx context.Context, console *term.Console, call *toolbox.Call) error {
	refusal := fault.New(fault.ToolDisabled, "the user did not allow %s, so it was not run", call.Address())
	person := console.Person()
	if person == nil {
		console.Warn(call.Address() + " is not read-only, and was refused; --yes allows it")
		return refusal.Detail("it is not read-only, nobody is at a terminal to allow it, and --yes was not given")
	}
	if !person.Confirm(ctx, "Run "+call.Address()+" "+string(pretty.Ugly(call.Arguments()))+"?") {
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
	out, isMidLine := console.Out, false
	endLine := func() {
		if isMidLine {
			out.Print("\n")
		}
		isMidLine = false
	}
	conversation.Show = func(piece string) {
		if !cmd.JSON {
			out.Print(out.Safe(piece))
			isMidLine = !strings.HasSuffix(piece, "\n")
		}
		if out.Err != nil {
			cancel()
		}
	}
	conversation.Model.Warn = func(message string) {
		endLine()
		console.Warn(message)
	}
	hasCalled := false
	conversation.OnCall = func(name, arguments string) {
		hasCalled = true
		endLine()
		line := text.Clip(text.OneLine("→ "+name+" "+arguments), 200)
		console.Note(func(s *render.Stream) { s.Print(s.Paint(render.Dim, line) + "\n") })
	}

	answer, err := conversation.Say(ctx, typed, attached)
	endLine()
	if err == nil && cmd.JSON {
		messages := rawjson.Array(conversation.Messages)
		console.Answer(rawjson.Object{}.With("answer", answer).With("messages", messages).JSON())
	}
	if out.Err != nil && hasCalled {
		return outputFailure("the model's calls may have run, but its answer", "stdout", out.Err)
	}
	return cmp.Or(out.Err, err)
}
