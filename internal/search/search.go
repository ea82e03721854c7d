// Package search ranks tools, or other entries, for a task in plain words. An Index holds their words, and may be
// stored, so that a search need not read the definitions again.
package search

import (
	"slices"
	"sort"

	"mcp-cli/internal/schema"
)

// Server is a group of tools, with words that describe them all. They must hold no secret if the index is stored.
type Server struct {
	Name, Description, Instructions string
	// Tools need only a name, so resources and prompts may stand here too.
	Tools []schema.Tool
}

// Entry is something to find that is no tool, such as a server in a registry. Any field may be empty.
type Entry struct {
	Name, Title, Description string
	// Keywords count for little: a publisher, a package's name.
	Keywords string
}

// DefaultLimit is how many hits are shown unless more are asked for.
const DefaultLimit = 5

// Ranking is the answer to a task.
type Ranking struct {
	// Positions are those of the matches, the best first. They count the tools or entries in the order in which
	// they were indexed, from 0. Equals keep that order.
	Positions []int
	// IsWeak is set if there is no match, or none of the first few says much of what the task is about.
	IsWeak bool
}

// Rank returns at most limit matches. It is safe for concurrent use.
func (x *Index) Rank(task string, limit int) Ranking {
	s := x.score(x.readQuery(task))
	best := highest(s.scores, max(limit, DefaultLimit))
	fitsWell := func(position int) bool { return s.fit(position) >= minFit }
	return Ranking{
		Positions: best[:min(len(best), limit)],
		IsWeak:    !slices.ContainsFunc(best[:min(len(best), DefaultLimit)], fitsWell),
	}
}

// highest returns the positions of the highest scores above 0. Equals keep their order.
func highest(scores []float64, limit int) (best []int) {
	for position, score := range scores {
		if score == 0 || len(best) == limit && score <= scores[best[limit-1]] {
			continue
		}
		place := sort.Search(len(best), func(i int) bool { return scores[best[i]] < score })
		best = slices.Insert(best, place, position)
		best = best[:min(len(best), limit)]
	}
	return best
}
