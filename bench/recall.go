package main

import (
	"encoding/json"
	"fmt"
)

// recall pools the first five hits for each of a task's steps, and counts the
// task's tools that are in the pool.
func recall(b *bench) {
	found, needed := 0, 0
	for _, t := range b.tasks() {
		pool := map[string]bool{}
		for _, step := range t.Steps {
			var hits []struct{ Server, Tool string }
			check(json.Unmarshal([]byte(b.onCatalog(1, "search", "--json", step).run()), &hits))
			for _, hit := range hits[:min(5, len(hits))] {
				pool[hit.Server+"/"+hit.Tool] = true
			}
		}
		for _, tool := range t.Tools {
			needed++
			if pool[tool] {
				found++
			}
		}
	}
	percent := 100 * float64(found) / float64(needed)
	from := fmt.Sprintf("%d of %d tools", found, needed)
	b.amount("Recall of `search`", "%.1f%%", percent, from, atLeast(79))
}
