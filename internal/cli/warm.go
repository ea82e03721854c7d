package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/toolbox"
)

// chooseInstances returns the warm servers that ps, logs and stop are about, and the toolbox in view, if there
// is one. A name that is not in view means those of every config, so that a server can be stopped from anywhere,
// and after its entry is gone.
func chooseInstances(ctx context.Context, cmd cmdline.Command, open opener) (hub.Instances, *toolbox.Toolbox, error) {
	var chosen hub.Instances
	if len(cmd.Operands) > 1 {
		return chosen, nil, tooManyServers(cmd, 0)
	}
	if len(cmd.Operands) == 1 {
		chosen.Name = strings.TrimSuffix(cmd.Operands[0], "/")
	}
	isViewChosen := cmd.Servers.Config != "" || cmd.HasSingleServer()
	box, err := open(cmd)
	switch {
	case err != nil && isViewChosen:
	case err == nil && box.IsSingle():
		chosen = hub.Instances{Hub: box.Hub, Name: box.Names()[0]}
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
	running := chosen.Running(ctx)
	var views []json.RawMessage
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "SERVER\tPID\tAGE\tCALLS\tFOLDER")
	for _, one := range running {
		age := time.Since(one.Started).Round(time.Second)
		fmt.Fprintf(columns, "%s\t%d\t%v\t%d\t%s\n", one.Server, one.PID, age, one.Calls, cmp.Or(one.Folder, "-"))
		views = append(views, rawjson.Object{}.With("server", one.Server).With("pid", one.PID).
			With("relayPid", one.RelayPID).With("folder", one.Folder).With("config", one.Config).
			With("age", age.Seconds()).With("calls", one.Calls).JSON())
	}
	_ = columns.Flush()
	switch {
	case cmd.JSON:
		console.Answer(rawjson.Array(views))
	case len(running) == 0:
		console.Notef("No server is running.")
	default:
		console.Out.Line(table.String())
	}
	return nil
}

func runLogs(ctx context.Context, cmd cmdline.Command, console *term.Console, open opener) error {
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
		console.Out.Line(log)
	}
	return nil
}

func runStop(ctx context.Context, cmd cmdline.Command, console *term.Console, open opener) error {
	chosen, box, err := chooseInstances(ctx, cmd, open)
	if err != nil {
		return err
	}
	stopped := []string{}
	if isAll := (chosen == hub.Instances{}); isAll && box != nil { // Those in view can be told that their sessions end.
		stopped = append(stopped, hub.Instances{Hub: box.Hub}.Stop(ctx)...)
	}
	stopped = append(stopped, chosen.Stop(ctx)...)
	switch {
	case cmd.JSON:
		console.Answer(rawjson.Object{}.With("stopped", stopped).JSON())
	case len(stopped) == 0:
		console.Notef("Nothing was running.")
	default:
		console.Out.Line("Stopped " + strings.Join(slices.Compact(slices.Sorted(slices.Values(stopped))), ", "))
	}
	return nil
}
