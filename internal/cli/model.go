package cli

import (
	"errors"
	"os"

	"mcp-cli/internal/ask"
	"mcp-cli/internal/chat"
	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
)

// loadModel returns the model that the variables name, or else the config.
func loadModel(cmd cmdline.Command, console *term.Console) (*chat.Model, error) {
	var fromConfig, fromFile config.Chat
	servers, err := config.Load(cmd.Servers.Config)
	if err == nil {
		fromConfig, fromFile, err = servers.Chat()
	}
	if err != nil && !fault.Is(err, fault.ConfigNotFound) { // A broken config may have named another endpoint.
		return nil, err
	}
	fromVariables := config.Chat{
		Model: os.Getenv("LLM_MODEL"), Provider: os.Getenv("LLM_PROVIDER"),
		BaseURL: os.Getenv("LLM_BASE_URL"), APIKey: os.Getenv("LLM_API_KEY"),
		ReasoningEffort: os.Getenv("LLM_REASONING_EFFORT"),
	}
	model, err := chat.NewModel(fromVariables, fromConfig, fromFile)
	if err != nil {
		return nil, err
	}
	settings, err := hubOptions(cmd, console)
	if settings.Timeout != nil {
		model.Silence = *settings.Timeout
	}
	model.RetryDelay = 10 * settings.Retry.Delay
	model.DumpDir, model.Warn = cmd.Chat.DumpDir, console.Warn
	model.WarnIfClosed()
	return model, err
}

// samplingModel returns the model that may answer a server's sampling request, or nil if none is set up.
func samplingModel(cmd cmdline.Command, console *term.Console) (ask.Model, error) {
	model, err := loadModel(cmd, console)
	if errors.Is(err, chat.ErrNoModel) {
		return nil, nil
	}
	return model, err
}
