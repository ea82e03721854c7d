package main

import "time"

// search measures the speed of a search.
func search(b *bench) {
	steps := b.steps()
	// Each round searches for the next of the tasks' steps.
	searching := func(copies int) func() time.Duration {
		round := 0
		return func() time.Duration {
			round++
			return b.onCatalog(copies, "search", steps[round%len(steps)]).time()
		}
	}
	t := b.timeRounds(len(steps), b.version().time, searching(1), searching(10))
	b.ratio("`search` ÷ `--version`", t[1], t[0], atMost(2.5))
	b.ratio("`search`, ten catalogs ÷ `--version`", t[2], t[0], atMost(6))
}
