package main

import (
	"fmt"
	"math"
)

// target is the range that a figure must be in. The zero value is no target.
type target struct {
	text      string
	low, high float64
}

var noTarget target

func atMost(limit float64) target { return target{fmt.Sprint("≤ ", limit), math.Inf(-1), limit} }

func atLeast(limit float64) target { return target{fmt.Sprint("≥ ", limit), limit, math.Inf(1)} }

const missed = "MISSED"

func (t target) verdict(figure estimate) string {
	switch {
	case t == noTarget:
		return ""
	case figure.low >= t.low && figure.high <= t.high:
		return "holds"
	case figure.high < t.low || figure.low > t.high:
		return missed
	}
	return "within noise"
}

// printRow prints a row of the Markdown table as soon as it is measured.
func (b *bench) printRow(work, figure, from, goal, verdict string) {
	fmt.Printf("| %-56s | %-16s | %-21s | %-6s | %-12s |\n", work, figure, from, goal, verdict)
}

func (b *bench) printHeader() {
	b.machineNote = b.machine()
	fmt.Printf("%s\n\n", b.machineNote)
	b.printRow("Work", "Figure", "From", "Target", "Verdict")
	fmt.Println("|---|---|---|---|---|")
}

func (b *bench) row(work, shown, from string, figure estimate, goal target) {
	b.figures[work] = shownFigure{shown, from}
	verdict := goal.verdict(figure)
	b.missed = b.missed || verdict == missed
	b.printRow(work, shown, from, goal.text, verdict)
}

// ratio reports and returns how many times longer one work takes than another.
func (b *bench) ratio(work string, times, base timings, goal target) float64 {
	r := ratioOf(times, base)
	digits := 2
	if r.value >= 20 {
		digits = 0
	}
	b.row(work, fmt.Sprintf("%.*f (%.*f–%.*f)", digits, r.value, digits, r.low, digits, r.high),
		fmt.Sprintf("%.1f ms ÷ %.1f ms", 1000*median(times), 1000*median(base)), r, goal)
	return r.value
}

// amount reports and returns a figure that is not a time.
func (b *bench) amount(work, format string, value float64, from string, goal target) float64 {
	b.row(work, fmt.Sprintf(format, value), from, exactly(value), goal)
	return value
}
