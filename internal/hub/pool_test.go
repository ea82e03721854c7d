package hub

import (
	"testing"
	"testing/synctest"
	"time"

	"mcp-cli/internal/session"
	"mcp-cli/internal/testing/home"
)

func TestAPoolSharesAServerUntilItIsIdle(t *testing.T) {
	home.Isolate(t)
	synctest.Test(t, func(t *testing.T) {
		pool := NewPool(Demo(Options{Direct: true, Idle: new(time.Minute)}))
		defer pool.Close()
		use := func() (*session.Session, func()) {
			server, release, err := pool.Acquire("demo", "")
			if err != nil {
				t.Fatal(err)
			}
			connected, err := server.Session(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			return connected, release
		}

		first, releaseFirst := use()
		second, releaseSecond := use()
		releaseSecond()
		time.Sleep(time.Hour)
		if first != second || first.IsBroken() {
			t.Error("a server in use was not shared, or was ended")
		}
		releaseFirst()
		time.Sleep(2 * time.Minute)
		third, releaseThird := use()
		defer releaseThird()
		if third == first || !first.IsBroken() {
			t.Error("an idle server was not replaced")
		}
	})
}
