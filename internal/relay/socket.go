package relay

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"path/filepath"
	"syscall"
	"time"

	"mcp-cli/internal/store"
)

// A relay is found by a path in a private folder, which is called its socket. On Windows that is a file with the
// name of a pipe.

const socketSuffix = ".sock"

// halfCloser is a connection whose writing side can be closed alone.
type halfCloser interface {
	net.Conn
	CloseWrite() error
}

func (id Identity) socket(dir string) string {
	return filepath.Join(dir, id.entryDigest()+"-"+id.Digest()+socketSuffix)
}

// hasNoListener tells a socket that nobody listens on from one that is only busy.
func hasNoListener(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.ENOTSOCK)
}

// lock guards creating a socket in dir, and removing one that is not ours.
func lock(ctx context.Context, dir string) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	return store.Lock(ctx, filepath.Join(dir, "lock"))
}
