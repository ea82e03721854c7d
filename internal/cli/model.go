package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strconv"

	"mcp-cli/internal/ask"
	"mcp-cli/internal/chat"
	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/text"
)

// modelSettings returns those of the variables, and then those of the config.
func modelSettings(cmd cmdline.Command) (chat.Settings, error) {
	var fromConfig, fromFile config.Chat
	servers, err := config.Load(cmd.Servers.Config)
	if err == nil {
		fromConfig, fromFile, err = servers.Chat()
	}
	if err != nil && !fault.Is(err, fault.ConfigNotFound) { // A broken config may have named another endpoint.
		return nil, err
	}
	return chat.Settings{config.ChatVariables(os.Getenv), fromConfig, fromFile}, nil
}

// chatSettings is modelSettings, and then ./.env if those name no model.
func chatSettings(cmd cmdline.Command) (chat.Settings, error) {
	settings, err := modelSettings(cmd)
	if err != nil || settings.HasModel() {
		return settings, err
	}
	fromDotEnv, err := config.DotEnvChat()
	return append(settings, fromDotEnv), err
}

func loadModel(cmd cmdline.Command, console *term.Console, settings chat.Settings) (*chat.Model, error) {
	model, err := settings.Model()
	if err != nil {
		return nil, err
	}
	options, err := hubOptions(cmd, console)
	if options.Timeout != nil {
		model.Silence = *options.Timeout
	}
	model.RetryDelay = 10 * options.Retry.Delay
	model.DumpDir, model.Warn = cmd.Chat.DumpDir, console.Warn
	if model.IsFromDotEnv() {
		console.Notef("Using the endpoint that ./.env names: %s", model.Host())
	}
	model.WarnOfSettings()
	return model, err
}

// samplingModel returns the model that may answer a server's sampling request, or nil if none is set up.
func samplingModel(cmd cmdline.Command, console *term.Console) (ask.Model, error) {
	settings, err := modelSettings(cmd)
	if err != nil {
		return nil, err
	}
	model, err := loadModel(cmd, console, settings)
	if errors.Is(err, chat.ErrNoModel) {
		return nil, nil
	}
	return model, err
}

// firstChatModel returns the model that --model or the settings name. Without one, it offers an Ollama's.
func firstChatModel(
	ctx context.Context, cmd cmdline.Command, console *term.Console, settings chat.Settings,
) (*chat.Model, error) {
	model, err := loadModel(cmd, console, settings.With(cmd.Chat.Model))
	ollama := settings.Ollama()
	if !errors.Is(err, chat.ErrNoModel) || ollama == nil {
		return model, err
	}
	installed, listErr := ollama.List(ctx)
	switch {
	case listErr != nil:
		return nil, fault.New(fault.Usage, "%v, and none can be listed: %v", err, listErr).
			Suggest("%s", fault.From(err).Suggestion)
	case len(installed) == 0:
		return nil, fault.New(fault.Usage, "%v, and Ollama has none installed", err).Suggest("ollama pull qwen3")
	case console.Person() == nil:
		return nil, fault.New(fault.Usage, "%v; Ollama has %s", err, text.JoinFirst(installed)).
			Suggest("%s", cmd.WithFlag("--model", installed[0]))
	}
	name := pickModel(ctx, console, ollama.Host(), installed)
	if name == "" {
		return nil, err
	}
	return loadModel(cmd, console, settings.With(name))
}

// pickModel asks the person at the terminal for one of the names. It returns "" if they leave.
func pickModel(ctx context.Context, console *term.Console, host string, names []string) string {
	console.Notef("No model is set. Ollama at %s has:", host)
	for i, name := range names {
		console.Notef("%3d  %s", i+1, text.Inert(name))
	}
	for {
		reply, err := console.Ask(ctx, "Which one? [1] ")
		number, _ := strconv.Atoi(cmp.Or(reply, "1"))
		switch {
		case err != nil:
			return ""
		case number >= 1 && number <= len(names):
			return names[number-1]
		case slices.Contains(names, reply):
			return reply
		}
	}
}
