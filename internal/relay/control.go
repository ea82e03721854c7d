package relay

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/store"
	"mcp-cli/internal/wire"
)

// controlTime is how long a relay gets to answer or to end.
const controlTime = 3 * time.Second

// Running returns this user's relays, the last used first.
func Running(ctx context.Context) []Status {
	dir, err := socketDir()
	if err != nil {
		return nil
	}
	return statuses(ctx, dir, "", "")
}

// statuses asks the relays whose names start with prefix, and clears away the
// sockets of dead ones.
func statuses(ctx context.Context, dir, prefix, except string) []Status {
	entries, _ := os.ReadDir(dir)
	all := make([]Status, len(entries))
	var asking sync.WaitGroup
	for i, entry := range entries {
		socket := filepath.Join(dir, entry.Name())
		if strings.HasPrefix(entry.Name(), prefix) && strings.HasSuffix(socket, socketSuffix) && socket != except {
			asking.Go(func() {
				if err := ask(socket, statusMethod, &all[i]); err == nil {
					all[i].socket = socket
				} else if isVacant(err) {
					sweep(ctx, socket)
				}
			})
		}
	}
	asking.Wait()
	all = slices.DeleteFunc(all, func(status Status) bool { return status.socket == "" })
	slices.SortFunc(all, func(a, b Status) int { return b.Used.Compare(a.Used) })
	return all
}

func sweep(ctx context.Context, socket string) {
	unlock, err := lock(ctx, filepath.Dir(socket))
	if err != nil {
		return
	}
	defer unlock()
	if connection, err := dial(socket); err == nil {
		_ = connection.Close()
	} else if isVacant(err) {
		_ = os.Remove(socket)
	}
}

func ask(socket, method string, answer any) error {
	connection, err := dial(socket)
	if err != nil {
		return err
	}
	defer connection.Close()
	_ = connection.SetDeadline(time.Now().Add(controlTime))
	stream := wire.NewStream(connection, connection, io.Discard)
	if err := stream.Write(context.Background(), notification(method, nil)); err != nil {
		return err
	}
	message, err := stream.Read(context.Background())
	if reply, ok := message.(*jsonrpc.Request); ok {
		return json.Unmarshal(reply.Params, answer)
	}
	return err
}

// Log returns the end of the server's stderr, with its secrets masked.
func (s Status) Log() string {
	var log string
	_ = ask(s.socket, logMethod, &log)
	return log
}

// Stop ends the server and its relay, and waits for that.
func (s Status) Stop() { _ = ask(s.socket, stopMethod, new(any)) }

func (id Identity) lastLog(dir string) string { return filepath.Join(dir, "logs", id.family()) }

// keepLog saves the stderr of a server that has ended, since that is when it
// is most wanted.
func (id Identity) keepLog(dir, log string) {
	store.Prune(filepath.Dir(id.lastLog(dir)), 24*time.Hour, 4<<20)
	_ = store.Write(id.lastLog(dir), []byte(log))
}

// LastLog returns the stderr of the last instance of a server that has ended.
func LastLog(configPath, server string) (string, bool) {
	dir, err := socketDir()
	if err != nil {
		return "", false
	}
	log, err := os.ReadFile(Identity{Config: configPath, Server: server}.lastLog(dir))
	return string(log), err == nil
}
