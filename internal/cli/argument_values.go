package cli

import (
	"context"

	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
)

// completeArgument is the verb complete. It asks the server about the last name=value, with those before it as
// the context.
func completeArgument(ctx context.Context, p plan, console *term.Console) error {
	tool, settings := p.cmd.Tool(), p.given.Settings
	if len(settings) == 0 {
		name := "NAME"
		if parameters := tool.Parameters().Properties(); len(parameters) > 0 {
			name = parameters[0].Name
		}
		return fault.New(fault.Usage, "complete needs name=PREFIX").
			Detail("%s", tool.Signature()).Suggest("%s", p.suggestions().With(name+"="))
	}
	others, last := rawjson.Members(p.given.JSON), settings[len(settings)-1]
	for _, setting := range settings[:len(settings)-1] {
		others = others.With(setting.Path[0].Key, setting.Value)
	}

	answer, err := p.server.Complete(ctx, tool, last.Path[0].Key, last.Value, others.JSON())
	if err != nil {
		return err
	}
	if p.cmd.JSON {
		console.Answer(answer)
		return nil
	}
	for _, value := range rawjson.Strings(rawjson.Get(answer, "completion.values")) {
		console.Out.Entry(value, "")
	}
	if rawjson.Get(answer, "completion.hasMore").Bool() {
		console.Notef("There are more: give a longer prefix.")
	}
	return nil
}
