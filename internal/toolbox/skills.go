package toolbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/session"
	"mcp-cli/internal/skill/manifest"
	"mcp-cli/internal/text"
	"mcp-cli/internal/wire"
)

// ErrNoSkills is the cause of TOOL_NOT_FOUND for a server without the Skills extension.
var ErrNoSkills = errors.New("no Skills extension")

// Skill is one of a server's own skills, as the server now describes it.
type Skill struct {
	*manifest.Manifest
	server *Server
}

// Skill finds a skill by its listed name, or by the URI of its SKILL.md, which need not be listed. It reads no file.
func (s *Server) Skill(ctx context.Context, name string) (*Skill, error) {
	uri := name
	if _, isURI := manifest.RootOf(name); !isURI {
		listed, err := s.findSkill(ctx, name)
		if err != nil {
			return nil, err
		}
		if s.hub.Lists.IsCurrent(schema.Skills) {
			return s.newSkill(listed.SkillURI(), listed.Listed())
		}
		uri = listed.SkillURI() // The catalog's digests may be out of date.
	}
	answer, err := s.GetSkill(ctx, uri)
	if wire.HasCode(err, jsonrpc.CodeInvalidParams) {
		return nil, fault.New(fault.ToolNotFound, "%s has no skill %q", s.Entry.Name, name)
	} else if err != nil {
		return nil, err
	}
	return s.newSkill(uri, rawjson.Bytes(rawjson.Get(answer, "skill")))
}

func (s *Server) newSkill(uri string, entry json.RawMessage) (*Skill, error) {
	parsed, err := manifest.Parse(entry)
	if err == nil && parsed.URI() != uri {
		err = errors.New("the server answered with another skill")
	}
	if err != nil {
		return nil, fault.New(fault.ServerError, "%s: the skill %q is invalid: %v", s.Entry.Name, uri, err)
	}
	return &Skill{parsed, s}, nil
}

// findSkill takes a skill's whole path, or else its last step if no other skill has that.
func (s *Server) findSkill(ctx context.Context, name string) (schema.Tool, error) {
	lists := s.hub.Lists
	listing, err := lists.Fresh(ctx, schema.Skills)
	found := skillsNamed(s.options.visible(listing).Tools, name)
	if err == nil && len(found) == 0 && !lists.IsCurrent(schema.Skills) {
		listing, err = lists.Fetch(ctx, schema.Skills)
		found = skillsNamed(s.options.visible(listing).Tools, name)
	}
	switch {
	case err != nil:
		return schema.Tool{}, err
	case !listing.Handshake.HasSkills():
		return schema.Tool{}, s.noSkills()
	case len(found) == 0:
		return schema.Tool{}, notFound(s.options.visible(listing), []string{name})
	case len(found) > 1:
		return schema.Tool{}, fault.New(fault.Usage, "%s has %d skills named %q", s.Entry.Name, len(found), name).
			Suggest("give one of: %s", text.JoinFirst(schema.Names(found)))
	}
	return found[0], nil
}

func skillsNamed(skills []schema.Tool, name string) (found []schema.Tool) {
	for _, skill := range skills {
		if skill.Name == name {
			return []schema.Tool{skill}
		}
		if path.Base(skill.Name) == name {
			found = append(found, skill)
		}
	}
	return found
}

func (s *Server) noSkills() error {
	return fault.New(fault.ToolNotFound, "%s has no skills of its own", s.Entry.Name).Because(ErrNoSkills)
}

// GetSkill returns the server's answer to skills/get.
func (s *Server) GetSkill(ctx context.Context, uri string) (json.RawMessage, error) {
	connected, err := s.sessionForSkills(ctx, uri)
	if err != nil {
		return nil, err
	}
	return connected.GetSkill(ctx, uri)
}

// ReadDirectory returns the server's answer to resources/directory/read, without what the policy rules out.
func (s *Server) ReadDirectory(ctx context.Context, uri string, cursor json.RawMessage) (json.RawMessage, error) {
	connected, err := s.sessionForSkills(ctx, uri)
	if err != nil {
		return nil, err
	}
	if !connected.Handshake().ReadsDirectories() {
		return nil, fault.New(fault.Usage, "%s does not list its folders", s.Entry.Name)
	}
	page, err := connected.ReadDirectory(ctx, uri, cursor)
	if err != nil {
		return nil, err
	}
	var allowed []json.RawMessage
	for child := range rawjson.Elements(rawjson.Get(page, "resources")) {
		if s.checkURI(child.Get("uri").Str) == nil {
			allowed = append(allowed, rawjson.Bytes(child))
		}
	}
	return rawjson.Members(page).With("resources", rawjson.Array(allowed)).JSON(), nil
}

func (s *Server) checkURI(uri string) error {
	return s.Check(schema.Tool{Name: uri, Kind: schema.Resources})
}

// sessionForSkills connects for a request about a URI, if the policy allows that resource.
func (s *Server) sessionForSkills(ctx context.Context, uri string) (*session.Session, error) {
	if err := cmp.Or(s.hub.ConfigRefusal(), s.checkURI(uri)); err != nil {
		return nil, err
	}
	connected, err := s.hub.Session(ctx)
	if err == nil && !connected.Handshake().HasSkills() {
		return nil, s.noSkills()
	}
	return connected, err
}

// serversToSearchForSkills returns those of the listings that have skills. A pin does not cover skills, so an
// agent is not shown those of a pinned server unasked.
func (p Policy) serversToSearchForSkills(listings []hub.Listing) (names []string) {
	for _, listing := range listings {
		if listing.Kind != schema.Tools || !listing.Handshake.HasSkills() {
			continue
		}
		if pin, err := listing.Entry.Pin(); !p.Agent || pin == nil && err == nil {
			names = append(names, listing.Entry.Name)
		}
	}
	return names
}

// WithSkills returns listings of tools, followed by those of the same servers' skills. A failure is only a warning.
func (f *Finder) WithSkills(ctx context.Context, listings []hub.Listing) []hub.Listing {
	isKept := func(*config.Server, string) bool { return false } // Each list is read, and has a stamp for the index.
	reports, wait := f.SurveyLazily(ctx, f.options.serversToSearchForSkills(listings), schema.Skills, isKept)
	defer wait()
	for _, report := range f.underPolicy(reports) {
		if skills, err := report.Wait(); err != nil {
			f.Options().Warn(fault.From(err).Message)
		} else {
			listings = append(listings, skills)
		}
	}
	return listings
}

// WithSkills is Finder.WithSkills. It leaves the given slice as it is.
func (s *Shared) WithSkills(ctx context.Context, listings []hub.Listing) []hub.Listing {
	names := s.options.serversToSearchForSkills(listings)
	skills, failures := s.Survey(ctx, hub.PoolSurvey{Servers: names, Kind: schema.Skills, MaxWait: MaxListWait})
	for _, failure := range failures {
		s.Warn(failure.Message)
	}
	return slices.Concat(listings, skills)
}
