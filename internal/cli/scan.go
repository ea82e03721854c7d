package cli

import (
	"context"
	"path/filepath"
	"time"

	"mcp-cli/internal/adapter/clitool"
	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/render"
	"mcp-cli/internal/text"
)

const defaultScanTime = 2 * time.Minute

func runScan(ctx context.Context, cmd cmdline.Command, console *term.Console) error {
	program, path := scanOperands(cmd)
	if len(program) == 0 {
		return fault.New(fault.Usage, "scan needs a program").Suggest("mcp-cli scan wc -o wc.tools.json")
	}
	target, err := openOutput(path, console)
	if err != nil {
		return err
	}
	defer target.discard()
	file, err := scanProgram(ctx, cmd, console, program)
	if err != nil {
		return err
	}

	if cmd.JSON {
		console.Answer(rawjson.Marshal(file))
	} else if target.Writer == nil {
		console.Out.Bytes(file.JSON())
	}
	if target.Writer == nil {
		return nil
	}
	if _, err := target.Write(file.JSON()); err != nil {
		return err
	}
	if err := target.commit(); err != nil {
		return err
	}
	console.Notef("Tools in %s: %d. Review them, then: %s",
		text.Quote(path), len(file.Tools), text.Command("mcp-cli", "add", config.ScanFileName(path), "--cli", path))
	return nil
}

// scanOperands returns the program's words, and the file to write. A last -o FILE.json is ours even after --.
func scanOperands(cmd cmdline.Command) (program []string, path string) {
	words := cmd.Operands
	at := len(words) - 2
	if cmd.Output.File == "" && at > 0 && words[at] == "-o" && filepath.Ext(words[at+1]) == ".json" {
		return words[:at], words[at+1]
	}
	return words, cmd.Output.File
}

func scanProgram(
	ctx context.Context, cmd cmdline.Command, console *term.Console, program []string,
) (clitool.File, error) {
	ctx, cancel := withTimeLimit(ctx, cmd, defaultScanTime, func(limit time.Duration) error {
		return fault.New(fault.Timeout, "the scan did not end within %v", limit).
			Suggest("raise --timeout, or scan one subcommand")
	})
	defer cancel()
	defer console.ClearStatus()
	scanner := clitool.Scanner{Warn: console.Warn, Progress: func(asked string) {
		console.Note(func(s *render.Stream) { s.Progress("scan", 0, 0, asked) })
	}}
	return scanner.Scan(ctx, program)
}
