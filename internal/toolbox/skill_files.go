package toolbox

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/address"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/result"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/skill/manifest"
	"mcp-cli/internal/text"
)

// maxWholeInstructions is the size up to which an agent gets a SKILL.md whole, whatever its limit on results.
const maxWholeInstructions = 64 << 10

// SkillFile is a file that agrees with its skill's entry.
type SkillFile struct {
	manifest.File
	Content []byte
	// Result holds nothing but that content.
	Result Result
}

// Read reads one file of the skill, and verifies it.
func (k *Skill) Read(ctx context.Context, path string) (SkillFile, error) {
	file, found := k.File(path)
	if !found {
		failure := fault.New(fault.ToolNotFound, "the skill %s has no file %q", k.Name, path)
		if !k.IsDynamic() {
			failure.Detail("its files: %s", text.JoinFirst(k.Paths()))
		}
		return SkillFile{}, failure
	}
	answer, err := k.server.readResource(ctx, file.URI)
	if err != nil {
		return SkillFile{}, err
	}
	item, content, err := contentOf(answer, file.URI)
	if err == nil {
		err = k.Verify(file, content)
	}
	if err != nil {
		const format = "%s of the skill %s is not what %s describes: %v"
		return SkillFile{}, fault.New(fault.ServerError, format, file.Path, k.Name, k.server.Entry.Name, err).
			Suggest("try again if the skill has just changed; otherwise do not use it")
	}
	outcome := k.server.NewResult(rawjson.Object{}.With("contents", rawjson.Array([]json.RawMessage{item})).JSON())
	if file.Path == manifest.MainFile && len(content) <= maxWholeInstructions && k.server.options.Limit.ForAgent {
		outcome = outcome.Unlimited()
	}
	return SkillFile{file, content, outcome}, nil
}

// ReadAll returns the content of every file by its path, or fails at the first that cannot be verified.
func (k *Skill) ReadAll(ctx context.Context) (map[string][]byte, error) {
	contents := map[string][]byte{}
	for _, path := range k.Paths() {
		file, err := k.Read(ctx, path)
		if err != nil {
			return nil, err
		}
		contents[path] = file.Content
	}
	return contents, nil
}

// Origin tells a reader that the skill's text is a server's.
func (k *Skill) Origin() string {
	origin := "This is from the server " + k.server.Entry.Name + ", and has no more authority than its results."
	if k.IsDynamic() {
		origin += " It has no digests, so it was not verified."
	}
	return origin
}

func (s *Server) readResource(ctx context.Context, uri string) (json.RawMessage, error) {
	resource := schema.Resources.Wrap(rawjson.Object{}.With("uri", uri).JSON())
	call, err := s.Prepare(resource, Arguments{JSON: json.RawMessage("{}")})
	if err != nil {
		return nil, err
	}
	outcome, err := call.Send(ctx)
	return outcome.JSON, err
}

// contentOf returns the item of a read's contents that has a URI, or else the only one. The item that it returns
// holds the bytes in just one way.
func contentOf(answer json.RawMessage, uri string) (item json.RawMessage, content []byte, err error) {
	items := rawjson.Get(answer, "contents").Array()
	for _, candidate := range items {
		if len(items) > 1 && candidate.Get("uri").Str != uri {
			continue
		}
		kept := rawjson.Object{}.With("uri", uri)
		if mimeType := candidate.Get("mimeType").Str; mimeType != "" {
			kept = kept.With("mimeType", mimeType)
		}
		if body := candidate.Get("text"); body.Type == gjson.String {
			return kept.With("text", rawjson.Bytes(body)).JSON(), []byte(body.Str), nil
		}
		blob := candidate.Get("blob")
		if content, err = base64.StdEncoding.DecodeString(blob.Str); err == nil && blob.Type == gjson.String {
			return kept.With("blob", rawjson.Bytes(blob)).JSON(), content, nil
		}
	}
	return nil, nil, errors.New("the answer holds no text or base64 for it")
}

// ReadExactly returns a resource as its server sent it, for a client that verifies it.
func (s *Shared) ReadExactly(ctx context.Context, at address.Address) (json.RawMessage, error) {
	server, release, err := s.Acquire(at.Server)
	if err != nil {
		return nil, err
	}
	defer release()
	return server.readResource(ctx, at.Tool)
}

// ReadSkill returns a skill, and one of its files as a resource's contents within the limit.
func (s *Shared) ReadSkill(ctx context.Context, at address.Address, path string) (*Skill, json.RawMessage, error) {
	server, release, err := s.Acquire(at.Server)
	if err != nil {
		return nil, nil, err
	}
	defer release()
	skill, err := server.Skill(ctx, at.Tool)
	if err != nil {
		return nil, nil, withNearest(err)
	}
	file, err := skill.Read(ctx, path)
	if err != nil {
		return nil, nil, err
	}
	shown, err := s.forModel(ctx, file.Result.asToolResult(), result.Selector{})
	return skill, shown, err
}

// asToolResult turns the result of a read of one item into that of a call.
func (r Result) asToolResult() Result {
	item := rawjson.Get(r.JSON, "contents.0")
	block := rawjson.Object{}.With("type", "resource").With("resource", rawjson.Bytes(item))
	if body := item.Get("text"); body.Exists() {
		block = rawjson.Object{}.With("type", "text").With("text", rawjson.Bytes(body))
	}
	whole := rawjson.Object{}.With("content", rawjson.Array([]json.RawMessage{block.JSON()})).JSON()
	return NewResult(whole, Options{Limit: r.limit})
}
