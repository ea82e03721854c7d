//go:build unix

package relay

import (
	"net"
	"os"
	"path/filepath"

	"mcp-cli/internal/store"
)

// maxParentLength leaves room for our folder and a socket's name in sun_path, which has 104 bytes on macOS.
const maxParentLength = 48

// socketDir returns the private folder of this user's relays.
func socketDir() (string, error) {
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

func dial(socket string) (halfCloser, error) {
	return net.DialUnix("unix", nil, &net.UnixAddr{Name: socket, Net: "unix"})
}

// spawn starts a relay's process. The socket is made here, so that a caller may dial it at once.
func spawn(launch launchConfig) error {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: launch.Socket, Net: "unix"})
	if err != nil {
		return err
	}
	defer listener.Close()
	listening, err := listener.File()
	if err != nil {
		return err
	}
	defer listening.Close()
	if err := startProcess(launch, nil, listening); err != nil {
		return err
	}
	listener.SetUnlinkOnClose(false)
	return nil
}

// listen returns the listener that spawn has handed to this process, as its descriptor 3.
func listen(string) (net.Listener, error) {
	inherited := os.NewFile(3, "listener")
	defer inherited.Close()
	return net.FileListener(inherited)
}
