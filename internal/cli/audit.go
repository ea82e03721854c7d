package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcp-cli/internal/audit"
	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// showAudit is logs --audit. It reads no config, so it also shows servers that are gone.
func showAudit(cmd cmdline.Command, console *term.Console) error {
	names := slices.DeleteFunc(append([]string{*cmd.Audit}, cmd.Operands...), func(name string) bool { return name == "" })
	if len(names) > 1 {
		return fault.New(fault.Usage, "logs takes one server").Suggest("%s", cmd.Related("logs", "--audit", names[0]))
	}
	server := strings.TrimSuffix(strings.Join(names, ""), "/")
	if err := checkInView(cmd, server); err != nil && server != "" {
		return err
	}
	entries, unreadable, err := audit.Read(cmp.Or(cmd.OnlyServer(), server))
	if err != nil {
		return err
	}
	if unreadable > 0 {
		console.Warn(counted(unreadable, "line") + " of the audit could not be read")
	}
	if cmd.JSON {
		views := make([]json.RawMessage, len(entries))
		for i, entry := range entries {
			views[i] = entry.JSON()
		}
		console.Answer(rawjson.Array(views))
		return nil
	}
	if len(entries) == 0 {
		console.Notef("Nothing has been recorded.")
	}
	defer console.Out.Buffer()()
	for _, entry := range entries {
		console.Out.Line(auditLine(entry))
	}
	return nil
}

func auditLine(entry rawjson.Object) string {
	field := func(key string) string { return rawjson.Parse(entry.Get(key)).String() }
	when, _ := time.Parse(time.RFC3339Nano, field("time"))
	facts := []string{field("ms") + " ms", "in " + field("folder")}
	if session := field("session"); session != "" {
		facts = append(facts, "session "+session)
	}
	if field("approved") == "true" {
		facts = append(facts, "approved")
	}
	line := fmt.Sprintf("%s %s %s %s (%s)", when.Format(time.RFC3339), field("outcome"), field("tool"),
		field("arguments"), strings.Join(facts, ", "))
	return text.EscapeControls(text.OneLine(line))
}
