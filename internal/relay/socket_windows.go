package relay

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/Microsoft/go-winio"
	"github.com/adrg/xdg"
	"golang.org/x/sys/windows"

	"mcp-cli/internal/store"
)

const (
	// pipePrefix is followed by a random name, which nobody can take ahead of us.
	pipePrefix = `\\.\pipe\mcp-cli-`
	// pipeBufferBytes lets a caller write its first message before the relay reads.
	pipeBufferBytes = 64 << 10
)

// socketDir returns the folder of this user's relays. By default it is in the profile, which others cannot read.
func socketDir() (string, error) {
	dir := filepath.Join(xdg.RuntimeDir, "mcp-cli", "relays")
	return dir, os.MkdirAll(dir, 0o700)
}

func currentUser() (*windows.SID, error) {
	token, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	return token.User.Sid, nil
}

func dial(socket string) (halfCloser, error) {
	name, err := os.ReadFile(socket)
	if err != nil {
		return nil, err
	}
	connection, err := winio.DialPipe(pipePrefix+string(name), new(controlTimeout))
	if err != nil {
		return nil, err
	}
	// Once a relay has been killed, another user could make a pipe of its name.
	pipe, isOurKind := connection.(ownedPipe)
	if !isOurKind || !isOwnedByUser(windows.Handle(pipe.Fd())) {
		_ = connection.Close()
		return nil, fmt.Errorf("the pipe of %s is not ours: %w", socket, fs.ErrNotExist)
	}
	return pipe, nil
}

// ownedPipe is what winio returns for a pipe in message mode.
type ownedPipe interface {
	halfCloser
	Fd() uintptr
}

func isOwnedByUser(pipe windows.Handle) bool {
	security, err := windows.GetSecurityInfo(pipe, windows.SE_KERNEL_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return false
	}
	owner, _, ownerErr := security.Owner()
	user, userErr := currentUser()
	return ownerErr == nil && userErr == nil && owner != nil && owner.Equals(user)
}

// spawn starts a relay's process, and waits until it listens, which it tells by a line on its stdout.
func spawn(launch launchConfig) error {
	if store.IsFile(launch.Socket) {
		return fs.ErrExist
	}
	ours, theirs, err := os.Pipe()
	if err != nil {
		return err
	}
	defer ours.Close()
	err = startProcess(launch, theirs)
	_ = theirs.Close()
	if err != nil {
		return err
	}
	listens := make(chan error, 1)
	go func() {
		_, err := ours.Read(make([]byte, 1))
		listens <- err
	}()
	select {
	case err := <-listens:
		return err
	case <-time.After(firstCallerTimeout):
		return errors.New("the relay did not start")
	}
}

// listen makes a pipe that only this user can open, and writes its name to the socket's path.
func listen(socket string) (net.Listener, error) {
	user, err := currentUser()
	if err != nil {
		return nil, err
	}
	name := rand.Text()
	listener, err := winio.ListenPipe(pipePrefix+name, &winio.PipeConfig{
		SecurityDescriptor: fmt.Sprintf("O:%sD:P(A;;GA;;;%[1]s)", user),
		MessageMode:        true, // CloseWrite needs it.
		InputBufferSize:    pipeBufferBytes,
		OutputBufferSize:   pipeBufferBytes,
	})
	if err != nil {
		return nil, err
	}
	// winio reserves the name with an instance that it never serves. Windows lets nobody open that one, but Wine
	// would give it to the first caller.
	if reserved, err := os.OpenFile(pipePrefix+name, os.O_RDWR, 0); err == nil {
		_ = reserved.Close()
	}
	if err := store.Write(socket, []byte(name)); err != nil {
		return nil, err
	}
	_, err = os.Stdout.WriteString("\n")
	return listener, err
}
