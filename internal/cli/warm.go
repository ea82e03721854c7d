package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/relay"
	"mcp-cli/internal/text"
	"mcp-cli/internal/toolbox"
)

// chooseInstances returns the warm servers that ps, logs and stop are about, and the toolbox in view, if there
// is one. A name that is not in view means those of every config, so that a server can be stopped from anywhere,
// and after its entry is gone.
func chooseInstances(ctx context.Context, cmd cmdline.Command, open opener) (hub.Instances, *toolbox.Toolbox, error) {
	chosen := hub.Instances{Session: sessionName(cmd)}
	if len(cmd.Operands) > 1 {
		return chosen, nil, tooManyServers(cmd, 0)
	}
	if len(cmd.Operands) == 1 {
		if err := checkInView(cmd, cmd.Operands[0]); err != nil {
			return chosen, nil, err
		}
		chosen.Name = strings.TrimSuffix(cmd.Operands[0], "/")
	}
	isViewChosen := cmd.Servers.Config != "" || cmd.HasSingleServer()
	box, err := open(cmd)
	switch {
	case err != nil && isViewChosen:
	case err == nil && box.IsSingle():
		chosen.Hub, chosen.Name = box.Hub, box.Names()[0]
	case err == nil && (box.Has(chosen.Name) || isViewChosen && chosen.Name == ""):
		chosen.Hub = box.Hub
	case chosen.Name == "" || len(chosen.Running(ctx)) > 0:
		err = nil
	case err == nil:
		_, err = findServer(ctx, cmd, box, 0, chosen.Name)
	}
	return chosen, box, err
}

func runPS(ctx context.Context, cmd cmdline.Command, console *term.Console, open opener) error {
	chosen, _, err := chooseInstances(ctx, cmd, open)
	if err != nil {
		return err
	}
	chosen.Session = cmd.Servers.Session // MCP_SESSION hides no other instance here.
	running := append(chosen.Running(ctx), chosen.StatefulHTTP()...)
	switch {
	case cmd.JSON:
		views := make([]json.RawMessage, len(running))
		for i, one := range running {
			views[i] = instanceView(one)
		}
		console.Answer(rawjson.Array(views))
	case len(running) == 0:
		console.Notef("No server is running.")
	default:
		console.Out.Line(instanceTable(running))
	}
	return nil
}

func instanceView(one relay.Status) json.RawMessage {
	view := rawjson.Object{}.With("server", one.Server).With("pid", one.PID).With("relayPid", one.RelayPID).
		With("folder", one.Folder).With("config", one.Config).
		With("age", time.Since(one.Started).Round(time.Second).Seconds()).With("calls", one.Calls)
	if one.Session != "" {
		view = view.With("session", one.Session)
	}
	return view.JSON()
}

// instanceTable has a column for the session only if one has a name.
func instanceTable(running []relay.Status) string {
	hasNames := slices.ContainsFunc(running, func(one relay.Status) bool { return one.Session != "" })
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	addRow := func(cells ...string) {
		if !hasNames {
			cells = slices.Delete(cells, 1, 2)
		}
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	addRow("SERVER", "SESSION", "PID", "AGE", "CALLS", "FOLDER")
	for _, one := range running {
		pid, calls := strconv.Itoa(one.PID), strconv.Itoa(one.Calls)
		if one.PID == 0 { // It is an HTTP session.
			pid, calls = "-", "-"
		}
		age := time.Since(one.Started).Round(time.Second).String()
		addRow(one.Server, cmp.Or(text.OneLine(one.Session), "-"), pid, age, calls, cmp.Or(one.Folder, "-"))
	}
	_ = columns.Flush()
	return table.String()
}

func runLogs(ctx context.Context, cmd cmdline.Command, console *term.Console, open opener) error {
	if cmd.Audit != nil {
		return showAudit(cmd, console)
	}
	if cmd.Agent { // It sees only the servers in view.
		if _, _, err := openChosenServer(ctx, cmd, open); err != nil {
			return err
		}
	}
	chosen, _, err := chooseInstances(ctx, cmd, open)
	if err != nil {
		return err
	}
	if chosen.Name == "" {
		return fault.New(fault.Usage, "logs needs a server").Suggest("%s", cmd.Related("ps"))
	}
	log, found := chosen.Log(ctx)
	switch {
	case cmd.JSON:
		console.Answer(rawjson.Object{}.With("server", chosen.Name).With("log", log).JSON())
	case !found:
		console.Notef("%s is not running, and has left no log.", chosen.Name)
	case log != "":
		console.Out.Line(text.QuoteLabels(log))
	}
	return nil
}

// stopChosen ends the instances that a person's command is about, and returns the name of each.
func stopChosen(ctx context.Context, cmd cmdline.Command, open opener) (stopped []string, _ error) {
	chosen, box, err := chooseInstances(ctx, cmd, open)
	if err != nil {
		return nil, err
	}
	if chosen.Hub == nil && chosen.Name == "" && box != nil { // Those in view can be told that their sessions end.
		stopped = hub.Instances{Hub: box.Hub, Session: chosen.Session}.Stop(ctx)
	}
	return append(stopped, chosen.Stop(ctx)...), nil
}

// stopOwn is stopChosen for an agent, which may end only the instances that its own calls would reach.
func stopOwn(ctx context.Context, cmd cmdline.Command, open opener) (stopped []string, _ error) {
	box, server, err := openChosenServer(ctx, cmd, open)
	switch {
	case err != nil:
		return nil, err
	case server != nil:
		return box.StopOwn(ctx, []string{server.Entry.Name}), nil
	}
	return box.StopOwn(ctx, box.Names()), nil
}

func runStop(ctx context.Context, cmd cmdline.Command, console *term.Console, open opener) error {
	stop := stopChosen
	if cmd.Agent {
		stop = stopOwn
	}
	stopped, err := stop(ctx, cmd, open)
	if err != nil {
		return err
	}
	switch {
	case cmd.JSON:
		console.Answer(rawjson.Object{}.With("stopped", append([]string{}, stopped...)).JSON())
	case len(stopped) == 0:
		console.Notef("Nothing was running.")
	default:
		console.Out.Line("Stopped " + strings.Join(slices.Compact(slices.Sorted(slices.Values(stopped))), ", "))
	}
	return nil
}
