package toolbox

import (
	"mcp-cli/internal/hub"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/search"
)

// Hit is a tool that a search found.
type Hit struct {
	Server string
	Tool   schema.Tool
	// IsDestructive is set for the tools that @destructive stands for in "askTools".
	IsDestructive bool
}

// Found is the outcome of a search.
type Found struct {
	// Hits has the best first.
	Hits []Hit
	// IsWeak is set if no hit fits the task well, or there is none.
	IsWeak bool
}

// Search returns the best tools for a task in plain words.
func Search(task string, listings []hub.Listing, limit int) Found {
	return foundIn(indexOf(listings).Rank(task, limit), listings)
}

func newHit(listing hub.Listing, position int) Hit {
	entry, tool := listing.Entry, listing.Tools[position]
	mayDestroy := tool.Kind == schema.Tools && !entry.CountsAsReadOnly(tool.OwnName())
	return Hit{Server: entry.Name, Tool: tool, IsDestructive: mayDestroy && listing.IsDestructive(tool)}
}

func foundIn(ranking search.Ranking, listings []hub.Listing) Found {
	var hits []Hit
	for _, position := range ranking.Positions {
		for _, listing := range listings {
			if position < len(listing.Tools) {
				hits = append(hits, newHit(listing, position))
				break
			}
			position -= len(listing.Tools)
		}
	}
	return Found{Hits: hits, IsWeak: ranking.IsWeak}
}

func indexOf(listings []hub.Listing) *search.Index {
	servers := make([]search.Server, len(listings))
	for i, listing := range listings {
		entry := listing.Entry
		servers[i] = search.Server{Name: entry.Name, Description: entry.Description, Tools: listing.Tools}
		if listing.Instructions != "" { // Some servers repeat their arguments there, and an index may be stored.
			servers[i].Instructions = entry.Redact(listing.Instructions)
		}
	}
	return search.IndexTools(servers)
}
