package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
	"mcp-cli/internal/toolbox"
)

// runDoctor prints the faults that it finds on stdout, since they are its answer.
func runDoctor(ctx context.Context, cmd cmdline.Command, console *term.Console, open opener) error {
	box, err := open(cmd)
	if err != nil {
		return err
	}
	names := box.Names()
	if len(cmd.Operands) > 0 {
		// Any other error is a fault of the entry, which the checkup reports.
		if _, err := chosenServer(ctx, cmd, box, 0); fault.Is(err, fault.Usage) || fault.Is(err, fault.ServerNotFound) {
			return err
		}
		names = []string{cmd.Address(box).Server}
	}
	reports, wait := box.Examine(ctx, names)
	defer wait()

	files, faults := checkFiles(cmd, console, box)
	view := rawjson.Object{}.With("files", rawjson.Array(files)).With("faults", append([]*fault.Error{}, faults...))
	var servers []json.RawMessage
	var warnings int
	for _, report := range reports {
		console.Status("Checking " + report.Name)
		checkup, _ := report.Wait()
		console.ClearStatus()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		faults = append(faults, checkup.Faults...)
		warnings += len(checkup.Warnings)
		source := "the command line"
		if box.Config() != nil {
			source = box.Config().Source(report.Name)
		}
		if cmd.JSON {
			servers = append(servers, checkupView(cmd, report.Name, source, checkup))
		} else {
			console.Out.Findings(report.Name, checkupFacts(source, checkup), checkup.Faults, checkup.Warnings)
			if len(checkup.AskingTools) > 0 {
				console.Out.Line("     Asks under --agent: " + text.OneLine(strings.Join(checkup.AskingTools, ", ")))
			} else if checkup.MarksNoTool {
				console.Out.Line(`     Asks under --agent: nothing, as it marks no tool; "askTools" in its entry can name some`)
			}
			for _, hint := range checkup.Hints {
				console.Out.Line("     Hint: " + hint)
			}
		}
	}
	if len(faults) > 0 {
		err = fault.New(faults[0].Code, "doctor found %s", counted(len(faults), "fault"))
	} else if cmd.Strict && warnings > 0 {
		err = fault.New(fault.ServerError, "doctor found %s", counted(warnings, "warning"))
	}
	if cmd.JSON {
		console.Answer(view.With("servers", rawjson.Array(servers)).With("ok", err == nil).JSON())
	}
	return err
}

// checkFiles reports on the config and its imports.
func checkFiles(
	cmd cmdline.Command, console *term.Console, box *toolbox.Toolbox,
) (views []json.RawMessage, faults []*fault.Error) {
	if box.Config() == nil {
		return nil, nil
	}
	for i, file := range box.Config().Files() {
		var own []*fault.Error
		if file.Err != nil {
			own = append(own, fault.From(file.Err))
		} else if i == 0 {
			own = box.KeyFaults("")
		}
		faults = append(faults, own...)
		dialect := cmp.Or(file.Dialect, "mcp-cli")
		view := rawjson.Object{}.With("path", file.Path).With("dialect", dialect).With("read", file.Err == nil)
		views = append(views, view.JSON())
		if !cmd.JSON {
			console.Out.Findings("config", fmt.Sprintf("%s (%s)", file.Path, dialect), own, nil)
		}
	}
	return views, faults
}

func checkupFacts(source string, checkup hub.Checkup) string {
	facts := []string{"from " + source}
	if handshake := checkup.Handshake; checkup.Transport != "" {
		var capabilities []string
		for _, member := range rawjson.Members(rawjson.Bytes(rawjson.Get(handshake.Result, "capabilities"))) {
			capabilities = append(capabilities, member.Key)
		}
		milliseconds := checkup.StartUp.Milliseconds()
		facts = append(facts,
			fmt.Sprintf("%s, revision %s, up in %d ms", checkup.Transport, handshake.Revision, milliseconds),
			counted(checkup.Counts[schema.Tools], "tool"),
			"offers "+cmp.Or(strings.Join(capabilities, ", "), "nothing"))
	}
	if checkup.SignIn != nil {
		facts = append(facts, describeSignIn(*checkup.SignIn))
	}
	return strings.Join(facts, "; ")
}

func checkupView(cmd cmdline.Command, name, source string, checkup hub.Checkup) json.RawMessage {
	failsForWarnings := cmd.Strict && len(checkup.Warnings) > 0
	view := rawjson.Object{}.With("name", name).With("source", source).
		With("ok", len(checkup.Faults) == 0 && !failsForWarnings).
		With("faults", append([]*fault.Error{}, checkup.Faults...))
	if len(checkup.Warnings) > 0 {
		view = view.With("warnings", checkup.Warnings)
	}
	if handshake := checkup.Handshake; checkup.Transport != "" {
		view = view.With("transport", checkup.Transport).With("protocolVersion", handshake.Revision).
			With("startMs", checkup.StartUp.Milliseconds()).
			With("serverInfo", json.RawMessage(cmp.Or(handshake.ServerInfo().Raw, "{}"))).
			With("capabilities", json.RawMessage(cmp.Or(rawjson.Get(handshake.Result, "capabilities").Raw, "{}"))).
			With("instructions", handshake.Instructions())
		for _, kind := range schema.Kinds {
			view = view.With(kind.String(), checkup.Counts[kind])
		}
	}
	if cmd.Agent {
		view = view.With("asks", append([]string{}, checkup.AskingTools...))
	}
	if checkup.SignIn != nil {
		view = view.With("auth", checkup.SignIn)
	}
	return view.JSON()
}
