package relay

import (
	"context"
	"encoding/gob"
	"io"
	"os"
	"os/exec"
	"time"

	"mcp-cli/internal/config"
	"mcp-cli/internal/proc"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/session"
)

// Flag is the first argument of a relay's process.
const Flag = "--relay"

// Spec is what a relay needs to open its server.
type Spec struct {
	Server *config.Server
	// Builtin names a server inside the binary, or is empty.
	Builtin      string
	CatalogKey   string
	LoginCommand string
	// RecordPath is the file in which the host notes why the server ended.
	RecordPath string
	// Instance names this run of the server. Callers get it as the session's id.
	Instance      string
	LastHandshake protocol.Handshake
	Retry         session.Retry
}

// launchConfig is what a relay reads from its stdin.
type launchConfig struct {
	Identity Identity
	Socket   string
	Spec     Spec
	// WaitsForCall is how long a prestarted server stays without a call. It is zero for any other.
	WaitsForCall time.Duration
}

func (t *Transport) launchConfig(socket string) launchConfig {
	return launchConfig{Identity: t.Identity.hashed(), Socket: socket, Spec: *t.Spec}
}

// start returns a connection to a new relay, or to one that has just been
// started by someone else.
func (t *Transport) start(ctx context.Context, dir string) (halfCloser, error) {
	unlock, err := lock(ctx, dir)
	if err != nil {
		return nil, err
	}
	socket := t.Identity.socket(dir)
	t.Socket = socket
	connection, err := dial(socket)
	if !hasNoListener(err) {
		unlock()
		return connection, err
	}
	_ = os.Remove(socket)
	err = spawn(t.launchConfig(socket))
	unlock()
	if err != nil {
		return nil, err
	}
	// The new relay starts its server only once we attach.
	t.evictInstances(ctx, dir, socket)
	return dial(socket)
}

// startProcess starts a relay, and gives it its settings. Stdout may be nil.
func startProcess(launch launchConfig, stdout io.Writer, extraFiles ...*os.File) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, Flag, launch.Identity.Server)
	cmd.Stdout, cmd.ExtraFiles = stdout, extraFiles
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	defer stdin.Close()
	if err := proc.Detach(cmd); err != nil {
		return err
	}
	return gob.NewEncoder(stdin).Encode(launch)
}
