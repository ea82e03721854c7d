package toolbox

import (
	"cmp"
	"context"
	"slices"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
)

// Examine starts the named servers afresh, side by side, and checks each with its entry. It returns at once,
// with a report for each and a function that waits for the servers to end. Faults are in the reports' values.
func (t *Toolbox) Examine(ctx context.Context, names []string) (_ []*hub.Report[hub.Checkup], wait func()) {
	workers := hub.NewWorkers(t.Options().Concurrency)
	return hub.FanOut(workers, names, func(report *hub.Report[hub.Checkup]) func() {
		keyFaults := t.KeyFaults(report.Name)
		server, err := t.Hub.Server(report.Name)
		if err != nil {
			report.Finish(hub.Checkup{Faults: append(keyFaults, fault.From(err))}, nil)
			return nil
		}
		return func() {
			defer server.Close(ctx)
			checkup, err := server.Examine(ctx)
			checkup.Faults = append(keyFaults, checkup.Faults...)
			if err != nil {
				checkup.Faults = append(checkup.Faults, fault.From(err))
			} else {
				checkup.Faults = append(checkup.Faults, t.aliasFaults(server)...)
				if advice := server.Entry.TildeAdvice(); advice != "" { // A failure to start says so itself.
					checkup.Hints = append(checkup.Hints, advice)
				}
			}
			if listing, isKnown := server.Lists.Known(schema.Tools); isKnown && looksStateful(listing) {
				checkup.Hints = append(checkup.Hints, `it looks like a database or a browser. `+
					`With "stateful": true in its entry, a call never lands on other state without SESSION_LOST`)
			}
			checkup.AskingTools, _ = t.wrap(server).AskingTools()
			checkup.MarksNoTool = t.Config() != nil && marksNoTool(server)
			if t.options.Agent && hasOtherInstructions(server.Entry, checkup.Handshake.Instructions()) {
				checkup.Handshake.Result = rawjson.Members(checkup.Handshake.Result).Without("instructions").JSON()
			}
			if listing, isKnown := server.Lists.Known(schema.Tools); isKnown {
				t.options.warnOfChanges(listing, func(change string) { checkup.Hints = append(checkup.Hints, change) })
			}
			report.Finish(checkup, nil)
		}
	}), workers.Wait
}

// marksNoTool reports whether the default of "askTools" holds for a server, and has nothing to go by.
func marksNoTool(server *hub.Server) bool {
	listing, _ := server.Lists.Known(schema.Tools)
	isMarked := func(tool schema.Tool) bool {
		return tool.IsReadOnly() || tool.Get("annotations.destructiveHint").Exists()
	}
	return server.Entry.AskTools == nil && len(listing.Tools) > 0 && !slices.ContainsFunc(listing.Tools, isMarked)
}

// KeyFaults returns a fault for each unknown key of an entry, or with "" of the config's top level.
func (t *Toolbox) KeyFaults(name string) (faults []*fault.Error) {
	if t.Config() == nil {
		return nil
	}
	if name == "" {
		if _, err := t.Config().Clients(); err != nil {
			faults = append(faults, fault.From(err))
		}
	}
	for _, unknown := range t.Config().UnknownKeys(name) {
		file := cmp.Or(unknown.File, t.Config().Source(name))
		failure := fault.New(fault.ConfigInvalid, "the key %q is unknown, and has no effect", unknown.Key)
		if unknown.Nearest != "" {
			failure.Suggest("change it to %q in %s", unknown.Nearest, file)
		} else {
			failure.Suggest("remove it from %s", file)
		}
		faults = append(faults, failure)
	}
	return faults
}

func (t *Toolbox) aliasFaults(server *hub.Server) (faults []*fault.Error) {
	listing, isKnown := server.Lists.Known(schema.Tools)
	if !isKnown {
		return nil
	}
	for _, problem := range aliasProblems(listing) {
		file := t.Config().Source(server.Entry.Name)
		faults = append(faults, fault.New(fault.ConfigInvalid, "%s", problem).Suggest("correct it in %s", file))
	}
	return faults
}
