package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"mcp-cli/internal/audit"
	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/suggest"
	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/result"
	"mcp-cli/internal/store"
	"mcp-cli/internal/toolbox"
)

// configMode returns for whom a command reads its config.
func configMode(cmd cmdline.Command) config.Mode {
	if cmd.Agent {
		return config.ForAgent
	}
	return config.ForPerson
}

// openForAgent opens a file that we saved, or one of the project's.
func openForAgent(path string) (*os.File, error) {
	project, err := config.Project()
	if err != nil {
		return nil, err
	}
	saved, err := result.SavedDir()
	if err == nil {
		saved, err = filepath.EvalSymlinks(saved)
	}
	folders := []string{project}
	if err == nil {
		folders = []string{saved, project}
	}
	for _, folder := range slices.DeleteFunc(folders, func(folder string) bool { return folder == "" }) {
		if file, err := store.OpenInside(folder, path); !errors.Is(err, store.ErrOutside) {
			return file, err
		}
	}
	if project == "" {
		return nil, fault.New(fault.NotAllowed, "under --agent @%s must be inside a project, and there is none", path).
			Suggest("give the content on stdin, with @-; for a literal @, double it")
	}
	const format = "under --agent @%s must be inside %s, and not be a dot-file or lie in a dot-folder"
	return nil, fault.New(fault.NotAllowed, format, path, project).
		Suggest("name another file; for a literal @, double it")
}

// checkAnswersAreApproved refuses a flag that speaks for a person who has not been asked.
func checkAnswersAreApproved(call suggest.Call) error {
	flag := call.FlagNeedingApproval()
	if flag == "" {
		return nil
	}
	return call.For(fault.New(fault.ApprovalRequired, "%s speaks for a person, who must approve it", flag).
		Suggest("ask a person to answer"))
}

// recordRefusal adds a command to the audit if it failed before anything was sent. The toolbox may be nil.
func recordRefusal(cmd cmdline.Command, box *toolbox.Toolbox, warn func(string), err error) {
	if !cmd.Agent || !toolbox.IsRefusal(err) {
		return
	}
	call := audit.Call{Tool: cmp.Or(cmd.Verb.Name, "list"), Arguments: audit.Words(cmd.MaskedWords())}
	if cmd.HasAddress && !cmd.HasSingleServer() || cmd.HasAddress && box != nil {
		call.Server, call.Tool = addressForAudit(cmd, box)
	}
	if box != nil && box.Has(call.Server) {
		if server, err := box.Offline().Server(call.Server); err == nil {
			call.Redact = server.Redact
		}
	}
	if refused, found := errors.AsType[*toolbox.Refused](err); found && refused.Arguments != nil {
		call.Arguments = refused.Arguments
	}
	call.IsApproved = cmd.Approved
	(&audit.Log{Peer: "cli", Session: sessionName(cmd), Warn: warn}).Refuse(call, err)
}

func addressForAudit(cmd cmdline.Command, box *toolbox.Toolbox) (server, whole string) {
	var servers cmdline.ServerSet = noServers{}
	if box != nil {
		servers = box
	}
	at := cmd.Address(servers)
	return at.Server, at.String()
}

// noServers stands for a config that has not been read.
type noServers struct{}

func (noServers) Names() []string { return nil }

func (noServers) Has(string) bool { return false }
