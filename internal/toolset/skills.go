package toolset

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/address"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/skill/manifest"
	"mcp-cli/internal/toolbox"
	"mcp-cli/internal/wire"
)

// maxDeclarationWait is how long a client's handshake waits to learn whether a server has skills.
const maxDeclarationWait = time.Second

// SkillSettings returns the settings of the Skills extension, or nil if no server has it. A server that is slow to
// say may have skills, and may not list its folders.
func (t *Toolset) SkillSettings(ctx context.Context) json.RawMessage {
	if t.IsLazy() {
		return nil
	}
	listed, failures := t.Box.Survey(ctx, hub.PoolSurvey{
		Servers: t.Servers, Kind: schema.Skills, MaxWait: maxDeclarationWait, KeepsServers: true,
	})
	listed = slices.DeleteFunc(listed, func(listing hub.Listing) bool { return !listing.Handshake.HasSkills() })
	isLate := func(failure *fault.Error) bool { return failure.Code == fault.Timeout }
	lacksDirectories := func(listing hub.Listing) bool { return !listing.Handshake.ReadsDirectories() }
	switch {
	case slices.ContainsFunc(failures, isLate), slices.ContainsFunc(listed, lacksDirectories):
		return json.RawMessage(`{}`)
	case len(listed) == 0:
		return nil
	}
	return json.RawMessage(`{"directoryRead":true}`)
}

// skillEntries keeps a skill's URIs if a read of each reaches its server. Otherwise they get that server's prefix.
func (t *Toolset) skillEntries(ctx context.Context, listed []hub.Listing) (entries []json.RawMessage) {
	var owners uriOwners
	if len(t.Servers) > 1 {
		resources, _ := t.Survey(ctx, t.Servers, schema.Resources)
		owners = newURIOwners(resources, listed)
	}
	for _, listing := range listed {
		server := listing.Entry.Name
		isElsewhere := func(uri string) bool { return owners.of(uri) != server }
		for _, skill := range listing.Tools {
			entry := skill.Listed()
			uris := append(rawjson.Strings(rawjson.Get(entry, "resources.#.uri")), skill.SkillURI())
			if len(t.Servers) > 1 && slices.ContainsFunc(uris, isElsewhere) {
				entry = manifest.WithPrefix(entry, uriPrefix(server))
			}
			entries = append(entries, entry)
		}
	}
	return entries
}

// GetSkill answers skills/get. A skill that no server lists is asked of each, and its files are then read from
// the one that has it.
func (t *Toolset) GetSkill(ctx context.Context, uri string) (result json.RawMessage, err error) {
	err = fault.New(fault.ToolNotFound, "there is no skill %q", uri)
	root, isSkill := manifest.RootOf(uri)
	if !isSkill {
		return nil, err
	}
	for _, at := range t.serversOfSkill(ctx, uri) {
		result, err = t.ask(at, func(server *toolbox.Server) (json.RawMessage, error) {
			return server.GetSkill(ctx, at.Tool)
		})
		if wire.HasCode(err, jsonrpc.CodeInvalidParams) || fault.Is(err, fault.ToolNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		prefix := strings.TrimSuffix(uri, at.Tool)
		t.gottenSkills.add(root, at.Server)
		members := rawjson.Members(result)
		return members.With("skill", manifest.WithPrefix(members.Get("skill"), prefix)).JSON(), nil
	}
	return nil, err
}

// serversOfSkill returns where to ask for a skill, in order.
func (t *Toolset) serversOfSkill(ctx context.Context, uri string) (all []address.Address) {
	if at, found := t.Locate(ctx, uri); found && (at.Tool != uri || t.IsSkillFile(ctx, at)) {
		return []address.Address{at}
	}
	listed, _ := t.Survey(ctx, t.Servers, schema.Skills)
	for _, server := range serversWithSkills(listed) {
		all = append(all, address.Address{Server: server, Tool: uri})
	}
	return all
}

// ReadDirectory answers resources/directory/read.
func (t *Toolset) ReadDirectory(ctx context.Context, uri string, cursor json.RawMessage) (json.RawMessage, error) {
	at, found := t.Locate(ctx, uri)
	if !found {
		return nil, fault.New(fault.ToolNotFound, "there is no folder %q", uri)
	}
	result, err := t.ask(at, func(server *toolbox.Server) (json.RawMessage, error) {
		return server.ReadDirectory(ctx, at.Tool, cursor)
	})
	if err != nil {
		return nil, err
	}
	return manifest.WithPrefix(result, strings.TrimSuffix(uri, at.Tool)), nil
}

func (t *Toolset) ask(
	at address.Address, request func(*toolbox.Server) (json.RawMessage, error),
) (json.RawMessage, error) {
	server, release, err := t.Box.Acquire(at.Server)
	if err != nil {
		return nil, err
	}
	defer release()
	return request(server)
}
