package toolset

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"mcp-cli/internal/address"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/skill/manifest"
	"mcp-cli/internal/text"
)

// skillMark starts the name of a skill where the three tools take a tool's.
const skillMark = "skill:"

// hitAddress returns how search names a tool or a skill.
func hitAddress(server string, hit schema.Tool) string {
	if hit.Kind == schema.Skills {
		return server + "/" + skillMark + hit.Name + " (a skill: inspect it)"
	}
	return server + "/" + hit.Name
}

// inspectSkill returns a verified file, given SERVER/skill:NAME and after a space any path but SKILL.md.
func (t *Toolset) inspectSkill(ctx context.Context, at address.Address) (json.RawMessage, error) {
	name, path, hasPath := strings.Cut(at.Tool, " ")
	if !hasPath {
		path = manifest.MainFile
	}
	wanted := address.Address{Server: at.Server, Tool: strings.TrimPrefix(name, skillMark)}
	if strings.HasPrefix(name, skillMark+"//") { // It is a URI, as a server's instructions may give one.
		wanted.Tool = name
	}
	skill, result, err := t.Box.ReadSkill(ctx, wanted, path)
	if err != nil {
		return nil, err
	}
	note := skill.Origin()
	if paths := skill.Paths(); !hasPath && len(paths) > 1 {
		note += fmt.Sprintf("\nIts other files: %s. To read one, inspect %q.",
			text.JoinFirst(paths[1:]), at.Server+"/"+name+" "+paths[1])
	}
	blocks := []json.RawMessage{rawjson.Object{}.With("type", "text").With("text", note).JSON()}
	for block := range rawjson.Elements(rawjson.Get(result, "content")) {
		blocks = append(blocks, rawjson.Bytes(block))
	}
	return rawjson.Members(result).With("content", rawjson.Array(blocks)).JSON(), nil
}
