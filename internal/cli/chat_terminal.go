package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"mcp-cli/internal/chat"
	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/render"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
)

const chatHelp = `@resource       include a resource in a message
/prompt ARGS    run a prompt; Tab completes names and arguments
/tools          the tools that the model can use
/model [NAME]   the endpoint's models, or go on with another
/clear          forget the conversation
/exit           leave, as Ctrl-D does; Ctrl-C stops a turn`

// chatCommands are the lines that are for us, and not for the model.
var chatCommands = []string{"/clear", "/exit", "/help", "/model", "/tools"}

// terminalChat is a chat with a person at the terminal.
type terminalChat struct {
	cmd          cmdline.Command
	console      *term.Console
	conversation *chat.Conversation
	settings     chat.Settings
}

// run reads messages until the person leaves.
func (c terminalChat) run(ctx context.Context) error {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	limitWaits(ctx, c.cmd, c.console)
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // Ctrl-C must not end us between turns either.
	c.noteModel()
	c.console.Notef("/help lists the commands, and Ctrl-D leaves.")
	editor := c.console.NewEditor(ctx, c.completions)
	for ctx.Err() == nil && c.console.Out.Err == nil {
		line, err := editor.ReadLine()
		line = strings.TrimSpace(line)
		if errors.Is(err, io.EOF) || line == "/exit" || line == "/quit" {
			return nil
		} else if err != nil {
			return err
		}
		c.console.Remeasure()
		turn, endTurn := signal.NotifyContext(ctx, os.Interrupt)
		if err := c.handle(turn, line); turn.Err() != nil {
			c.console.Notef("Stopped.")
		} else if err != nil {
			c.console.Report(c.cmd.JSON, fault.From(err))
		}
		endTurn()
	}
	return ctx.Err()
}

func (c terminalChat) handle(ctx context.Context, line string) error {
	if name, hasName := strings.CutPrefix(line, "/model "); hasName {
		return c.switchModel(strings.TrimSpace(name))
	}
	switch line {
	case "":
	case "/help":
		c.showHelp(ctx)
	case "/tools":
		c.showTools(ctx)
	case "/model":
		return c.showModels(ctx)
	case "/clear":
		c.conversation.Messages = nil
		c.console.Notef("The conversation is forgotten.")
	default:
		return say(ctx, c.cmd, c.console, c.conversation, line, "")
	}
	return nil
}

func (c terminalChat) noteModel() {
	c.console.Notef("Chatting with %s at %s.", c.conversation.Model, c.conversation.Model.Host())
}

func (c terminalChat) switchModel(name string) error {
	if strings.ContainsAny(name, " \t\n") {
		return fault.New(fault.Usage, "/model takes one name").Suggest("/model lists them")
	}
	model, err := loadModel(c.cmd, c.console, c.settings.With(name))
	if err == nil {
		c.conversation.Model = model
		c.noteModel()
	}
	return err
}

func (c terminalChat) showModels(ctx context.Context) error {
	c.noteModel()
	names, err := c.conversation.Model.List(ctx)
	if len(names) > 0 {
		c.console.Notef("/model NAME goes on with another: %s", text.Inert(strings.Join(names, ", ")))
	}
	return err
}

func (c terminalChat) showHelp(ctx context.Context) {
	c.console.Notef(chatHelp)
	for i, prompt := range c.conversation.Prompts(ctx) {
		c.console.Note(func(s *render.Stream) {
			if i == 0 {
				s.Print("\nPrompts:\n")
			}
			s.Signature("/"+prompt.Name, prompt, schema.DefaultDetail, text.FirstSentence(prompt.Description()))
		})
	}
}

func (c terminalChat) showTools(ctx context.Context) {
	tools := c.conversation.Tools
	listed, failures := tools.Survey(ctx, tools.Names(), schema.Tools)
	if ctx.Err() != nil {
		return
	}
	for _, listing := range listed {
		entry := listing.Entry
		c.console.Note(func(s *render.Stream) { s.Summaries(entry.Name, entry.Description, listing.Tools) })
	}
	for _, failure := range failures {
		c.console.Warn(failure.Message)
	}
	if tools.IsLazy() {
		c.console.Notef("The model reaches these through search, inspect and call.")
	}
}

// completions returns what the last word of a line may become.
func (c terminalChat) completions(ctx context.Context, line string) []string {
	if prefix, isModel := strings.CutPrefix(line, "/model "); isModel {
		names, _ := c.conversation.Model.List(ctx)
		return startingWith(strings.TrimLeft(prefix, " "), names)
	}
	found := c.conversation.Completions(ctx, line)
	if strings.HasPrefix(line, "/") {
		found = append(found, startingWith(line, chatCommands)...)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func startingWith(prefix string, words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !strings.HasPrefix(word, prefix) })
}
