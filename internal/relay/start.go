package relay

import (
	"context"
	"encoding/gob"
	"net"
	"os"
	"os/exec"
	"slices"

	"mcp-cli/internal/config"
	"mcp-cli/internal/proc"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/session"
)

// Flag is the first argument of a relay's process.
const Flag = "--relay"

// maxInstances caps the instances of one server.
const maxInstances = 8

// Spec is what a relay needs to open its server.
type Spec struct {
	Server *config.Server
	// Builtin names a server inside the binary, or is empty.
	Builtin      string
	CatalogKey   string
	LoginCommand string
	// Instance names this run of the server. Callers get it as the session's id.
	Instance      string
	LastHandshake protocol.Handshake
	Retry         session.Retry
}

// launchConfig is what a relay reads from its stdin. Its listener is descriptor 3.
type launchConfig struct {
	Identity Identity
	Socket   string
	Spec     Spec
}

// start returns a connection to a new relay, or to one that has just been
// started by someone else.
func (t *Transport) start(ctx context.Context, dir string) (*net.UnixConn, error) {
	unlock, err := lock(ctx, dir)
	if err != nil {
		return nil, err
	}
	socket := t.Identity.socket(dir)
	connection, err := dial(socket)
	if !hasNoListener(err) {
		unlock()
		return connection, err
	}
	_ = os.Remove(socket)
	err = t.spawn(socket)
	unlock()
	if err != nil {
		return nil, err
	}
	// The new relay starts its server only once we attach.
	t.evictInstances(ctx, dir, socket)
	return dial(socket)
}

// spawn starts a relay's process. The socket is made here, so that a caller may dial it at once.
func (t *Transport) spawn(socket string) error {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket, Net: "unix"})
	if err != nil {
		return err
	}
	defer listener.Close()
	listening, err := listener.File()
	if err != nil {
		return err
	}
	defer listening.Close()
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, Flag, t.Identity.Server)
	cmd.ExtraFiles = []*os.File{listening}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	defer stdin.Close()
	if err := proc.Detach(cmd); err != nil {
		return err
	}
	listener.SetUnlinkOnClose(false)
	return gob.NewEncoder(stdin).Encode(launchConfig{t.Identity.hashed(), socket, *t.Spec})
}

// evictInstances stops the instances that an edit of the config has outdated, and
// the idlest past the cap, unless they are busy. It warns why the others are not shared.
func (t *Transport) evictInstances(ctx context.Context, dir, ownSocket string) {
	id := t.Identity.hashed()
	var others []Status
	for _, other := range queryStatuses(ctx, dir, id.entryDigest(), ownSocket) {
		if id.Config == "" && id.Definition != other.Definition {
			continue // Without a config, another definition is another server.
		}
		isOutdated := id.differences(other.Identity) == ""
		if !isOutdated {
			others = append(others, other)
		} else if id.Config != "" && !other.Busy {
			other.Stop()
		}
	}
	if len(others) == 0 {
		return
	}
	t.Warn("started a second instance, without the first one's state: " + id.differences(others[0].Identity))
	excess := len(others) + 1 - maxInstances
	for _, other := range slices.Backward(others) {
		if excess > 0 && !other.Busy {
			other.Stop()
			excess--
		}
	}
}
