package hub

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/adrg/xdg"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/session"
	"mcp-cli/internal/store"
	"mcp-cli/internal/wire"
)

// A saved session is the id and the handshake of a streamable HTTP session, in a file, so that the next command
// carries on with it. Its cookies have a file of their own, so that storing them cannot undo a renewal.
const (
	// savedVersion is the version of that file. One of another version is ignored.
	savedVersion  = 1
	maxSavedAge   = 30 * 24 * time.Hour
	maxSavedBytes = 16 << 20
)

func savedDir() string { return filepath.Join(xdg.StateHome, "mcp-cli", "sessions") }

// savedPrefix starts the files of all servers of one name, so that stop finds them without a config.
func savedPrefix(server string) string { return store.Digest(server)[:8] }

func (c *connection) savedPath() string {
	key := c.lists.file(schema.Tools).Key
	if c.entry.Stateful {
		identity, _ := c.identity()
		key = store.Digest(identity.Lineage(), c.definition)
	}
	return filepath.Join(savedDir(), savedPrefix(c.entry.Name)+"-"+key)
}

// loadSaved returns nil if no session is saved.
func loadSaved(path string) *protocol.Handshake {
	data, _ := os.ReadFile(path)
	if rawjson.Check("", data) != nil || rawjson.Get(data, "version").Int() != savedVersion {
		return nil
	}
	handshake := protocol.ReadHandshake(rawjson.Get(data, "handshake"))
	if handshake.Revision == "" {
		return nil
	}
	return &handshake
}

const cookieSuffix = ".cookies"

func cookiePath(savedPath string, handshake protocol.Handshake) string {
	return savedPath + "-" + store.Digest(handshake.SessionID)[:8] + cookieSuffix
}

func loadCookies(path string) *wire.CookieJar {
	data, _ := store.Read(path)
	return wire.ReadCookieJar(data)
}

// saveCookies stores the cookies of a saved session if they have changed, unless it was stopped meanwhile.
func (o *openSession) saveCookies() {
	if o.savedPath == "" || o.Handshake().SSE {
		return
	}
	if cookies := o.Cookies().Changes(); cookies != nil && store.IsFile(o.savedPath) {
		_ = store.Write(cookiePath(o.savedPath, o.Handshake()), cookies)
	}
}

func removeCookies(savedPath string) {
	entries, _ := os.ReadDir(savedDir())
	for _, entry := range entries {
		path := filepath.Join(savedDir(), entry.Name())
		if strings.HasPrefix(path, savedPath+"-") && strings.HasSuffix(path, cookieSuffix) {
			_ = os.Remove(path)
		}
	}
}

// removeSaved removes a saved session with its cookies, and reports whether there was one.
func removeSaved(path string) bool {
	wasSaved := os.Remove(path) == nil
	removeCookies(path)
	return wasSaved
}

// save stores a new session for later commands, and reports whether it could.
func (c *connection) save(handshake protocol.Handshake, jar *wire.CookieJar) bool {
	if handshake.SSE {
		removeSaved(c.savedPath())
		return false
	}
	removeCookies(c.savedPath())
	// The cookies come first, since the session is of no use without them.
	if cookies := jar.Changes(); cookies != nil && store.Write(cookiePath(c.savedPath(), handshake), cookies) != nil {
		return false
	}
	store.Prune(savedDir(), maxSavedAge, maxSavedBytes)
	content := rawjson.Object{}.With("version", savedVersion).With("handshake", handshake)
	return store.Write(c.savedPath(), content.JSON()) == nil
}

// openSaved carries on with the HTTP session of an earlier command, or opens one. A new one is saved only if
// a call may follow.
func (c *connection) openSaved(ctx context.Context, options session.Options) (*openSession, error) {
	path := c.savedPath()
	saved := loadSaved(path)
	if saved == nil && c.expectsCalls.Load() {
		// Callers that start together must end up in one session.
		waiting, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		if unlock, err := store.Lock(waiting, path+".lock"); err == nil {
			defer unlock()
			saved = loadSaved(path)
		}
	}
	options.Resume = saved
	if saved != nil {
		options.Cookies = loadCookies(cookiePath(path, *saved))
	}
	options.OnRenew = func(handshake protocol.Handshake, jar *wire.CookieJar) {
		c.save(handshake, jar)
		if saved != nil { // The server may have restarted with other code.
			c.lists.markChanged(schema.Tools)
		}
	}
	var users store.SharedLock
	if c.expectsCalls.Load() && (saved == nil || saved.SessionID != "") {
		// A session has one stream, so a question on it may be another command's.
		users = store.LockShared(path + ".callers")
		options.IsAlone = users.IsAlone
	}

	open, err := c.openBy(ctx, direct, options)
	if err != nil {
		users.Unlock()
		return nil, err
	}
	open.users = users
	if saved != nil || c.expectsCalls.Load() && c.save(open.Handshake(), open.Cookies()) {
		open.route = savedHTTP
		open.savedPath = path
	}
	return open, nil
}

// endSaved ends the HTTP session that is saved at a path, and reports whether there was one.
func (c *connection) endSaved(ctx context.Context, path string) bool {
	handshake := loadSaved(path)
	if handshake == nil {
		return false
	}
	options := session.Options{
		Resume: handshake, Cookies: loadCookies(cookiePath(path, *handshake)), Signer: c.signer, Trace: c.tracer(),
	}
	removeSaved(path)
	if resumed, err := session.Open(ctx, c.entry, options); err == nil {
		resumed.Close()
	}
	return true
}

// forgetSaved removes the saved sessions of every server of that name, or with "" of all.
func forgetSaved(name string) {
	prefix := ""
	if name != "" {
		prefix = savedPrefix(name)
	}
	paths, _ := filepath.Glob(filepath.Join(savedDir(), prefix+"*"))
	for _, path := range paths {
		_ = os.Remove(path)
	}
}
