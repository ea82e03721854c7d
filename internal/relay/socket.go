package relay

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"mcp-cli/internal/store"
)

const (
	socketSuffix = ".sock"
	// maxParentLength leaves room for our folder and a socket's name in the 104
	// bytes of sun_path.
	maxParentLength = 48
)

// socketDir returns the private folder of this user's relays.
func socketDir() (string, error) {
	if runtime.GOOS == "windows" {
		return "", errors.ErrUnsupported
	}
	parent := os.Getenv("XDG_RUNTIME_DIR")
	if !filepath.IsAbs(parent) {
		parent = os.TempDir()
	}
	return socketDirUnder(parent, "/tmp")
}

// socketDirUnder makes the folder under parent. If that is too long or cannot be
// used, it makes one under fallback that is only for this parent.
func socketDirUnder(parent, fallback string) (string, error) {
	if len(parent) <= maxParentLength && filepath.IsAbs(parent) {
		if dir, err := store.PrivateDir(parent); err == nil {
			return dir, nil
		}
	}
	shared, err := store.PrivateDir(fallback)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(shared, store.Digest(parent)[:12])
	return dir, os.MkdirAll(dir, 0o700)
}

func (id Identity) socket(dir string) string {
	return filepath.Join(dir, id.entryDigest()+"-"+id.Digest()+socketSuffix)
}

func dial(socket string) (*net.UnixConn, error) {
	return net.DialUnix("unix", nil, &net.UnixAddr{Name: socket, Net: "unix"})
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
