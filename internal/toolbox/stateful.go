package toolbox

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"mcp-cli/internal/hub"
	"mcp-cli/internal/schema"
)

// looksStateful reports whether a server looks like a database or a browser, whose callers rely on its state
// from one call to the next, though its entry lacks "stateful".
func looksStateful(listing hub.Listing) bool {
	entry := listing.Entry
	if entry.Stateful || entry.OpenAPI != "" || entry.CLI != "" {
		return false
	}
	names := slices.Concat([]string{entry.Name, filepath.Base(entry.Command)}, schema.Names(listing.Tools))
	for _, argument := range entry.Args {
		names = append(names, filepath.Base(argument))
	}
	words := strings.FieldsFunc(strings.ToLower(strings.Join(names, " ")), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool {
		switch word {
		case "sql", "sqlite", "postgres", "postgresql", "mysql", "mariadb", "mssql", "duckdb", "rollback",
			"browser", "playwright", "puppeteer", "selenium", "chrome", "devtools", "repl", "debugger":
			return true
		}
		return false
	})
}
