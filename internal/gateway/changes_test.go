package gateway

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestAnnouncementsSlowDownWhileChangesKeepComing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var a announcer
		start := time.Now()
		announced := make(chan int64, 1)
		announce := func() { announced <- time.Since(start).Milliseconds() }
		var got []int64
		for range 7 {
			a.changed(announce)
			got = append(got, <-announced)
		}
		time.Sleep(10 * time.Second)
		for range 2 {
			a.changed(announce)
			got = append(got, <-announced)
		}
		if want := []int64{0, 100, 300, 700, 1500, 3100, 5100, 15100, 15200}; !slices.Equal(got, want) {
			t.Errorf("announced at %v ms, want %v", got, want)
		}
	})
}
