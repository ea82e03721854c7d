package gateway

import (
	"io"

	"mcp-cli/internal/rpcserve"
)

// The gateway's own bounds. Those on the bytes of open requests and of answers are in rpcserve.
const (
	maxRequests = 1024
	// maxRequestBytes is the size of one HTTP request.
	maxRequestBytes = 32 << 20
	// maxListenURIs is how many resources one subscriptions/listen may watch.
	maxListenURIs = 256
)

// notificationLimits bound the notifications that wait for a slow client.
func notificationLimits() rpcserve.Limits {
	return rpcserve.Limits{Notifications: 1024, NotificationBytes: 16 << 20}
}

// countedBody takes a request's bytes from a quota as they arrive. Without
// room, reading fails with rpcserve.ErrBusy.
type countedBody struct {
	io.ReadCloser
	quota *rpcserve.Quota
	size  int
}

func (b *countedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if !b.quota.Take(n) {
		return 0, rpcserve.ErrBusy
	}
	b.size += n
	return n, err
}

func (b *countedBody) release() { b.quota.Release(b.size) }
