package hub

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestFanOutBoundsWorkButNotForEver(t *testing.T) {
	names := slices.Repeat([]string{"slow"}, defaultConcurrency+1)
	for concurrency, want := range map[int]time.Duration{
		0:                  maxSlotTime + time.Minute, // The last starts once a slot is given up.
		defaultConcurrency: 2 * time.Minute,           // The user's own bound is strict.
	} {
		synctest.Test(t, func(t *testing.T) {
			workers, started := NewWorkers(concurrency), time.Now()
			reports := FanOut(workers, append(names, "known"), func(report *Report[string]) func() {
				if report.Name == "known" {
					report.Finish("at once", nil)
					return nil
				}
				return func() {
					time.Sleep(time.Minute)
					report.Finish("late", nil)
				}
			})
			if value, _ := reports[len(names)].Wait(); value != "at once" || reports[0].IsDone() {
				t.Errorf("the known server gave %q after %v", value, time.Since(started))
			}
			if workers.Wait(); time.Since(started) != want {
				t.Errorf("with a concurrency of %d it took %v, want %v", concurrency, time.Since(started), want)
			}
		})
	}
}
