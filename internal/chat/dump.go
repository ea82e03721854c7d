package chat

import (
	"path/filepath"
	"time"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/store"
)

// dump saves a request's body in DumpDir, and returns the function that saves the response.
// Headers are left out, since one of them holds the API key.
func (m *Model) dump(request []byte) (saveResponse func(status string, body []byte)) {
	if m.DumpDir == "" {
		return func(string, []byte) {}
	}
	stem := filepath.Join(m.DumpDir, time.Now().UTC().Format("20060102T150405.000000"))
	save := func(suffix, content string) {
		if err := store.Write(stem+suffix, []byte(m.redact(content))); err != nil {
			m.Warn("cannot save the exchange: " + err.Error())
		}
	}
	save("-request.json", string(rawjson.Indent(request, nil)))
	return func(status string, body []byte) { save("-response.txt", "HTTP "+status+"\n\n"+string(body)) }
}
