// mcp-cli discovers, inspects and calls the tools of MCP servers from a shell.
package main

import (
	"context"
	"os"

	"mcp-cli/internal/cli"
	"mcp-cli/internal/cli/term"
)

func main() {
	os.Exit(cli.Run(context.Background(), os.Args, term.NewConsole(os.Stdin, os.Stdout, os.Stderr)))
}
