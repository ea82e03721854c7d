package toolbox

import (
	"mcp-cli/internal/hub"
	"mcp-cli/internal/search"
)

// Search returns the best tools for a task in plain words, the best first.
func Search(task string, listings []hub.Listing, limit int) []search.Hit {
	servers := make([]search.Server, len(listings))
	for i, listing := range listings {
		entry := listing.Entry
		servers[i] = search.Server{Name: entry.Name, Description: entry.Description, Tools: listing.Tools}
	}
	return search.Rank(task, servers, limit)
}
