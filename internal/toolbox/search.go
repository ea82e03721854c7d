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
}

// Search returns the best tools for a task in plain words, the best first.
func Search(task string, listings []hub.Listing, limit int) []Hit {
	return hitsOf(indexOf(listings).Rank(task, limit), listings)
}

func newHit(listing hub.Listing, position int) Hit {
	return Hit{Server: listing.Entry.Name, Tool: listing.Tools[position]}
}

func hitsOf(ranking search.Ranking, listings []hub.Listing) (hits []Hit) {
	for _, position := range ranking.Positions {
		for _, listing := range listings {
			if position < len(listing.Tools) {
				hits = append(hits, newHit(listing, position))
				break
			}
			position -= len(listing.Tools)
		}
	}
	return hits
}

func indexOf(listings []hub.Listing) *search.Index {
	servers := make([]search.Server, len(listings))
	for i, listing := range listings {
		entry := listing.Entry
		servers[i] = search.Server{Name: entry.Name, Description: entry.Description, Tools: listing.Tools}
	}
	return search.IndexTools(servers)
}
