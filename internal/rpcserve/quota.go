package rpcserve

import "sync"

// Quota bounds a number of things, or of bytes, that are held at once.
type Quota struct {
	limit int
	// parent is the quota that this one is a share of, or nil.
	parent *Quota
	// isFair stops it from taking more once it holds as much as its parent has free.
	isFair bool

	mu   sync.Mutex
	held int
}

// Take counts an amount until Release. It reports false, and counts nothing, if
// there is no room. It never waits.
//
// No amount needs more than half of the limit to be free. So a message of the
// largest size can pass while small ones are open.
func (q *Quota) Take(amount int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.held+min(amount, q.limit/2) > q.limit {
		return false
	}
	if q.isFair && amount > 0 && q.held >= q.parent.free() {
		return false
	}
	if q.parent != nil && !q.parent.Take(amount) {
		return false
	}
	q.held += amount
	return true
}

// Release gives back an amount that was taken.
func (q *Quota) Release(amount int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.held -= amount
	if q.parent != nil {
		q.parent.Release(amount)
	}
}

func (q *Quota) share(limit int) *Quota { return &Quota{limit: limit, parent: q} }

func (q *Quota) fairShare() *Quota { return &Quota{limit: q.limit, parent: q, isFair: true} }

func (q *Quota) free() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.limit - q.held
}
