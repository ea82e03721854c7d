// Package search ranks tools for a task in plain words. It keeps no index:
// each search reads the definitions once.
package search

import (
	"cmp"
	"slices"

	"mcp-cli/internal/schema"
)

// Server is a group of tools, with words that describe them all.
type Server struct {
	Name, Description string
	// Tools need only a name, so resources and prompts may stand here too.
	Tools []schema.Tool
}

// Hit is a tool that was found.
type Hit struct {
	Server string
	Tool   schema.Tool
}

// DefaultLimit is how many hits are shown unless more are asked for.
const DefaultLimit = 5

// Rank returns at most limit tools that match task, the best first. Equals
// keep their order.
func Rank(task string, servers []Server, limit int) []Hit {
	c := readCorpus(servers)
	scores := c.score(c.readQuery(task))
	var found []int
	for i, score := range scores {
		if score > 0 {
			found = append(found, i)
		}
	}
	slices.SortFunc(found, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	hits := make([]Hit, min(len(found), limit))
	for i := range hits {
		hits[i] = c.documents[found[i]].Hit
	}
	return hits
}
