package toolbox

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"github.com/adrg/xdg"

	"mcp-cli/internal/outline"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/store"
)

const (
	// returnsFormat is the first line of the file with the keys and types of a tool's last result.
	returnsFormat = "mcp-cli returns 1\n"
	// maxDescribedSize spares the largest results a second reading.
	maxDescribedSize = 8 << 20

	maxReturnsAge   = 30 * 24 * time.Hour
	maxReturnsBytes = 16 << 20
)

// Returns says what a tool returns, without any value. It is "" if that is not known.
func (s *Server) Returns(tool schema.Tool) string {
	var lines []string
	if output := tool.Get("outputSchema"); output.IsObject() {
		lines = append(lines, "Returns: "+schema.NewNode(output).Type(schema.DefaultDetail))
	}
	if !needsLastResult(tool) {
		return strings.Join(lines, "\n")
	}
	data, _ := store.Read(s.returnsPath(tool))
	if last, isOurFormat := strings.CutPrefix(string(data), returnsFormat); isOurFormat {
		separator := " "
		if strings.Contains(last, "\n") {
			separator = "\n"
		}
		lines = append(lines, "Returns (last time, as jq sees it):"+separator+last)
	}
	return strings.Join(lines, "\n")
}

// needsLastResult is true of a tool without an outputSchema. It is also true where that has one property, which
// often only wraps the text, and is then not what a filter sees.
func needsLastResult(tool schema.Tool) bool {
	return tool.Kind == schema.Tools && len(tool.Get("outputSchema.properties").Map()) <= 1
}

// recordReturns remembers the keys and types of a result. It writes only if they have changed, so a call mostly
// pays for one small read. Like the catalog, the record is advice, and a failure to write it is no error.
func (s *Server) recordReturns(tool schema.Tool, outcome Result) {
	if len(outcome.JSON) > maxDescribedSize || !needsLastResult(tool) || outcome.IsError() {
		return
	}
	shape := ""
	if value := outcome.content.Value(); value != "" {
		shape = strings.TrimSpace(outline.Types(value))
	}
	record, path := returnsFormat+cmp.Or(shape, "text"), s.returnsPath(tool)
	known, err := store.Read(path)
	if string(known) == record {
		return
	}
	if err != nil { // The folder grows only with a new tool.
		store.Prune(filepath.Dir(path), maxReturnsAge, maxReturnsBytes)
	}
	_ = store.Write(path, []byte(s.Redact(record)))
}

// returnsPath differs for each client of a gateway, since the keys of a result may be data.
func (s *Server) returnsPath(tool schema.Tool) string {
	name := store.Digest(s.hub.Key()+s.options.Limit.Owner, tool.OwnName())
	return filepath.Join(xdg.CacheHome, "mcp-cli", "returns", name)
}
