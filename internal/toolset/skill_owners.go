package toolset

import (
	"context"
	"strings"
	"sync"

	"mcp-cli/internal/address"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/skill/manifest"
)

// maxGottenSkills bounds the skills that are remembered from skills/get.
const maxGottenSkills = 10_000

// folderOwners has a server's name by the URI of a skill's folder.
type folderOwners map[string]string

// of returns the owner of the deepest folder that is a URI or holds it, or "".
func (o folderOwners) of(uri string) string {
	for end := len(uri); end > 0; end = strings.LastIndexByte(uri[:end], '/') {
		if server, found := o[uri[:end]]; found {
			return server
		}
	}
	return ""
}

// uriOwners says which server a read goes to: the first that lists the URI, or else the first with a skill there.
type uriOwners struct {
	resources map[string]string
	skills    folderOwners
}

func newURIOwners(resources, skills []hub.Listing) uriOwners {
	owners := uriOwners{map[string]string{}, folderOwners{}}
	claim := func(claims map[string]string, uri string, listing hub.Listing) {
		if _, isTaken := claims[uri]; !isTaken {
			claims[uri] = listing.Entry.Name
		}
	}
	for _, listing := range resources {
		for _, resource := range listing.Tools {
			claim(owners.resources, resource.Name, listing)
		}
	}
	for _, listing := range skills {
		for _, skill := range listing.Tools {
			root, _ := manifest.RootOf(skill.SkillURI())
			claim(owners.skills, root, listing)
		}
	}
	return owners
}

func (o uriOwners) of(uri string) string {
	if server, isListed := o.resources[uri]; isListed {
		return server
	}
	return o.skills.of(uri)
}

// gottenSkills are the skills that clients have asked for by URI, which need be in no list.
type gottenSkills struct {
	mu     sync.Mutex
	owners folderOwners
}

func (g *gottenSkills) add(root, server string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.owners == nil || len(g.owners) >= maxGottenSkills {
		g.owners = folderOwners{}
	}
	g.owners[root] = server
}

func (g *gottenSkills) ownerOf(uri string) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.owners.of(uri)
}

func serversWithSkills(listings []hub.Listing) (names []string) {
	for _, listing := range listings {
		if listing.Handshake.HasSkills() {
			names = append(names, listing.Entry.Name)
		}
	}
	return names
}

// ownerAmongSkills returns the server of a URI, given the servers' resources. It is "" if none has skills.
func (t *Toolset) ownerAmongSkills(ctx context.Context, resources []hub.Listing, uri string) string {
	servers := serversWithSkills(resources)
	if servers == nil {
		return ""
	}
	skills, _ := t.Survey(ctx, servers, schema.Skills)
	if server := newURIOwners(resources, skills).of(uri); server != "" {
		return server
	}
	return t.gottenSkills.ownerOf(uri)
}

// IsSkillFile reports whether a server's resource is in the folder of one of its skills.
func (t *Toolset) IsSkillFile(ctx context.Context, at address.Address) bool {
	if t.gottenSkills.ownerOf(at.Tool) == at.Server || t.gottenSkills.ownerOf(uriPrefix(at.Server)+at.Tool) != "" {
		return true
	}
	skills, _ := t.Survey(ctx, []string{at.Server}, schema.Skills)
	return newURIOwners(nil, skills).of(at.Tool) != ""
}
