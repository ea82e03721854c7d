package main

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// manyRounds is for work that takes milliseconds, and fewRounds for work that starts Node.
const manyRounds, fewRounds = 400, 30

// timings holds one work's seconds, round by round.
type timings []float64

// timeRounds times each work once a round, in a shuffled order, so that other load
// on the machine falls on all alike. A first round warms them up, uncounted.
func (b *bench) timeRounds(rounds int, works ...func() time.Duration) []timings {
	for _, work := range works {
		work()
	}
	all := make([]timings, len(works))
	for range max(1, int(float64(rounds)*b.effort)) {
		for _, i := range rand.Perm(len(works)) {
			all[i] = append(all[i], works[i]().Seconds())
		}
	}
	return all
}

// estimate is a value with its 95% confidence interval.
type estimate struct{ value, low, high float64 }

func exactly(value float64) estimate { return estimate{value, value, value} }

// ratioOf is the median of the rounds' ratios. Its interval comes from their
// ranks, and so assumes nothing about the shape of the noise.
func ratioOf(work, base timings) estimate {
	ratios := make([]float64, len(work))
	for i := range ratios {
		ratios[i] = work[i] / base[i]
	}
	slices.Sort(ratios)
	n := float64(len(ratios))
	outside := max(0, int((n-1.96*math.Sqrt(n))/2+0.5)-1)
	return estimate{median(ratios), ratios[outside], ratios[len(ratios)-1-outside]}
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
