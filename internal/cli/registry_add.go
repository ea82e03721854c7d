package cli

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"

	"mcp-cli/internal/ask"
	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/registry"
	"mcp-cli/internal/registry/serverjson"
	"mcp-cli/internal/text"
)

func runAddRegistry(ctx context.Context, cmd cmdline.Command, console *term.Console, source *registry.Registry) error {
	path, err := configToEdit(cmd)
	if err != nil {
		return err
	}
	limited, cancel := withRegistryTimeout(ctx, cmd)
	server, err := source.Fetch(limited, cmd.Operands[0])
	cancel()
	if err != nil {
		return err
	}
	name := cmp.Or(cmd.Name, server.ShortName())
	if !cmdline.IsServerName(name) || cmdline.IsFlag(name) || strings.Trim(name, ".") == "" {
		return fault.New(fault.Usage, "%q cannot be the name of a server here", name).Suggest("give one with --name")
	}
	method, err := server.Choose(cmd.Edit.Via)
	if err != nil {
		return err
	}
	console.Notef("%s %s, published by %s", server.Name, versionWord(server), server.Publisher())
	if server.IsDeprecated() {
		console.Warn(strings.TrimSuffix("it is deprecated: "+serverjson.Printable(server.StatusMessage), ": "))
	}
	plan, err := completePlan(ctx, cmd, console.Person(), method)
	if err != nil {
		return err
	}
	entry, err := withRunOptions(cmd, plan.Entry, path)
	if err != nil {
		return err
	}
	console.Notef("%s", strings.Join(launchLines(plan.Shown), "\n"))
	if err := addEntry(ctx, cmd, console, path, name, entry); err != nil {
		return err
	}
	noteSecrets(console, plan.Settings)
	warnOfMissingProgram(console, server, method, rawjson.Parse(entry.Get("command")).Str)
	return nil
}

// completePlan asks the person, who may be nil, for the required settings that the line does not give.
func completePlan(
	ctx context.Context, cmd cmdline.Command, person ask.Terminal, method serverjson.Method,
) (plan serverjson.Plan, err error) {
	var given serverjson.Values
	if given.Settings, err = cmd.Edit.Variables(); err != nil {
		return plan, err
	}
	if given.Headers, err = cmd.Servers.HeaderList(); err != nil {
		return plan, err
	}
	if plan, err = method.Plan(given); err != nil {
		return plan, err
	}
	missing := plan.Missing()
	for _, setting := range missing {
		answer, isAnswered := askForSetting(ctx, person, setting)
		if !isAnswered {
			return plan, missingSettings(cmd, missing)
		}
		given.Settings = append(given.Settings, [2]string{setting.Name, answer})
	}
	return method.Plan(given)
}

func askForSetting(ctx context.Context, person ask.Terminal, setting serverjson.Setting) (string, bool) {
	if person == nil {
		return "", false
	}
	person.Say(describeSetting(setting))
	for {
		answer, err := person.Read(ctx, setting.Name+": ")
		answer = strings.TrimSpace(answer)
		if err != nil || answer == "" {
			return "", false
		}
		if err = setting.Check(answer); err == nil {
			return answer, true
		}
		person.Say(err.Error())
	}
}

func missingSettings(cmd cmdline.Command, missing []serverjson.Setting) error {
	var names, details, flags []string
	for _, setting := range missing {
		names = append(names, setting.Name)
		details = append(details, describeSetting(setting))
		flags = append(flags, "-e "+setting.Name+"=VALUE")
	}
	start := cmd.String()
	if cmd.Edit.Env != nil || cmd.FlagsEnded { // The values so far may be secrets.
		start = "give it also"
	}
	return fault.New(fault.InputRequired, "%s needs a value for %s", cmd.Operands[0], text.JoinFirst(names)).
		Detail("%s", strings.Join(details, "\n")).Suggest("%s %s", start, strings.Join(flags, " "))
}

// noteSecrets says what each variable that is still unset should hold, and which secrets were left out.
func noteSecrets(console *term.Console, settings []serverjson.Setting) {
	var optionalSecrets []string
	for _, setting := range settings {
		if setting.Variable != "" && os.Getenv(setting.Variable) == "" && setting.Description != "" {
			console.Notef("%s is: %s", setting.Variable, serverjson.Printable(setting.Description))
		}
		if setting.IsSecret && setting.IsLeftOut {
			optionalSecrets = append(optionalSecrets, setting.Name)
		}
	}
	if optionalSecrets != nil {
		console.Notef("Left out as optional: %s. To give one, add it again with: --force -e '%s=${VARIABLE}'",
			text.JoinFirst(optionalSecrets), optionalSecrets[0])
	}
}

func warnOfMissingProgram(console *term.Console, server serverjson.Server, method serverjson.Method, command string) {
	if _, err := exec.LookPath(command); err == nil || command == "" {
		return
	}
	warning := command + " is not installed"
	others := slices.DeleteFunc(usableKinds(server), func(kind string) bool { return kind == method.Kind })
	if len(others) > 0 {
		warning += "; the server can also be added with --force --via " + strings.Join(others, " or ")
	}
	console.Warn(warning)
}
