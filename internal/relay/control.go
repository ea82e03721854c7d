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

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/store"
	"mcp-cli/internal/wire"
)

// controlTimeout is how long a relay gets to answer or to end.
const controlTimeout = 3 * time.Second

// Running returns this user's relays, the last used first, and then those that do not answer.
func Running(ctx context.Context) []Status {
	dir, err := socketDir()
	if err != nil {
		return nil
	}
	files := statusFiles(dir) // A relay that starts meanwhile is in neither list, or answers.
	answered := queryStatuses(ctx, dir, "", "")
	return append(answered, unresponsive(files, answered)...)
}

// queryStatuses asks each relay whose socket's name starts with prefix, except
// the one at the path skip. It removes the sockets of dead relays.
func queryStatuses(ctx context.Context, dir, prefix, skip string) []Status {
	entries, _ := os.ReadDir(dir)
	all := make([]Status, len(entries))
	var queries sync.WaitGroup
	for i, entry := range entries {
		socket := filepath.Join(dir, entry.Name())
		isWanted := strings.HasPrefix(entry.Name(), prefix) && strings.HasSuffix(entry.Name(), socketSuffix)
		if !isWanted || socket == skip {
			continue
		}
		queries.Go(func() {
			if err := query(socket, statusMethod, nil, &all[i]); err == nil {
				all[i].socket = socket
			} else if hasNoListener(err) {
				removeIfStale(ctx, socket)
			}
		})
	}
	queries.Wait()
	all = slices.DeleteFunc(all, func(status Status) bool { return status.socket == "" })
	slices.SortFunc(all, func(a, b Status) int { return b.Used.Compare(a.Used) })
	return all
}

// removeIfStale dials again under the lock, since a new relay may have taken the path.
func removeIfStale(ctx context.Context, socket string) {
	unlock, err := lock(ctx, filepath.Dir(socket))
	if err != nil {
		return
	}
	defer unlock()
	if connection, err := dial(socket); err == nil {
		_ = connection.Close()
	} else if hasNoListener(err) {
		_ = os.Remove(socket)
	}
}

// query sends a relay status, log or stop, and decodes its reply into answer.
func query(socket, method string, params json.RawMessage, answer any) error {
	connection, err := dial(socket)
	if err != nil {
		return err
	}
	defer connection.Close()
	_ = connection.SetDeadline(time.Now().Add(controlTimeout))
	stream := wire.NewStream(connection, connection, io.Discard)
	if err := stream.Write(context.Background(), notification(method, params)); err != nil {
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
	_ = query(s.socket, logMethod, nil, &log)
	return log
}

// Stop ends the server and its relay, and waits for that. A relay that does not answer is killed. The reason is
// what later callers are told, as in "stop ended it".
func (s Status) Stop(reason string) {
	if s.statusFile != "" {
		s.kill()
		return
	}
	_ = query(s.socket, stopMethod, rawjson.Marshal(stopRequest{Reason: reason}), new(any))
}

// StopIfIdle is Stop for the relay at a socket, unless that has a caller or an unfinished job.
func StopIfIdle(socket, reason string) {
	_ = query(socket, stopMethod, rawjson.Marshal(stopRequest{Reason: reason, IfIdle: true}), new(any))
}

// StopInstance is Stop for the relay at a socket, unless another instance has taken its place.
func StopInstance(socket, instance, reason string) {
	_ = query(socket, stopMethod, rawjson.Marshal(stopRequest{Reason: reason, Instance: instance}), new(any))
}

func (id Identity) lastLogPath(dir string) string {
	return filepath.Join(dir, "logs", id.entryDigest())
}

// saveLog saves the stderr of a server that has ended, since that is when it
// is most wanted.
func (id Identity) saveLog(dir, log string) {
	store.Prune(filepath.Dir(id.lastLogPath(dir)), 24*time.Hour, 4<<20)
	_ = store.Write(id.lastLogPath(dir), []byte(log))
}

// LastLog returns the stderr of the last instance of a server that has ended.
func LastLog(configPath, server string) (string, bool) {
	dir, err := socketDir()
	if err != nil {
		return "", false
	}
	log, err := os.ReadFile(Identity{Config: configPath, Server: server}.lastLogPath(dir))
	return string(log), err == nil
}
