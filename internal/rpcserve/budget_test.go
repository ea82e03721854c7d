package rpcserve

import (
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/rawjson"
)

// admitAll admits requests of a size until one is refused, and returns their number.
func admitAll(budget *Budget, size int) (count int, releaseAll func()) {
	var releases []func()
	for {
		release, ok := budget.Admit(named("tools/call"), size)
		if !ok {
			return len(releases), func() {
				for _, release := range releases {
					release()
				}
			}
		}
		releases = append(releases, release)
	}
}

func TestOneClientLeavesRoomForOthers(t *testing.T) {
	budget := NewBudget(1024)
	for _, test := range []struct{ size, first, second int }{{2 << 20, 112, 16}, {1, 896, 128}, {2 << 20, 112, 16}} {
		first, releaseFirst := admitAll(budget.Share(), test.size)
		second, releaseSecond := admitAll(budget.Share(), test.size)
		if first != test.first || second != test.second {
			t.Errorf("got %d and %d, want %+v", first, second, test)
		}
		releaseFirst()
		releaseSecond()
	}
}

func TestOneMessageOfTheLargestSizePassesBesideSmallOnes(t *testing.T) {
	share := NewBudget(1024).Share()
	share.Admit(named("subscriptions/listen"), 100)
	if count, _ := admitAll(share, rawjson.MaxMessage); count != 1 {
		t.Errorf("%d were admitted", count)
	}
}

func TestAClientThatDoesNotReadIsNotReadAndHoldsNoRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := NewBudget(8)
		f := serveWithin(t.Context(), t, budget)
		f.stall = make(chan struct{})
		var want []string
		for isRead := true; isRead; {
			synctest.Wait()
			id := fmt.Sprint(len(want))
			select {
			case f.input <- &jsonrpc.Request{ID: idOf(id), Method: "quick"}:
				want = append(want, id+" done")
			default:
				isRead = false
			}
			if len(want) > 3*maxBacklogMessages {
				t.Fatal("it reads on")
			}
		}
		if f.AwaitCatchUp() {
			t.Errorf("it has not stalled after %d answers", len(want))
		}
		count, releaseAll := admitAll(budget, 1)
		if count != 8 {
			t.Errorf("there is room for %d requests, want 8", count)
		}
		releaseAll()

		close(f.stall)
		f.want(want...)
		if !f.AwaitCatchUp() {
			t.Error("it has not caught up")
		}
		f.call("again", "quick")
		f.want("again done")
	})
}

func TestAnAnswerWithoutRoomBecomesAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := NewBudget(8)
		large := make([]byte, 2*smallAnswerBytes)
		copy(large, "0123456789abcdef")
		budget.answerBytes.Take(maxAnswerBytes - len(large))
		f := serveWithin(t.Context(), t, budget)
		f.stall = make(chan struct{})
		f.Send(&jsonrpc.Response{ID: idOf("a"), Result: large})
		f.Send(&jsonrpc.Response{ID: idOf("b"), Result: large})
		f.Send(&jsonrpc.Response{ID: idOf("c"), Result: []byte("small")})
		close(f.stall)
		f.want("a 0123456789abcdef", "b "+ErrAnswerDropped.Message, "c small")
		f.Send(&jsonrpc.Response{ID: idOf("d"), Result: large})
		f.want("d 0123456789abcdef")
		if dropped := f.dropped.Load(); dropped != 1 {
			t.Errorf("%d were counted as dropped", dropped)
		}
	})
}

func TestFairSharesLeaveRoomBesideSeveralFloods(t *testing.T) {
	budget := NewBudget(1024)
	for i, want := range []int{512, 256, 128, 64} {
		if got, _ := admitAll(budget.FairShare(), 1); got != want {
			t.Errorf("client %d got %d requests, want %d", i, got, want)
		}
	}
}
