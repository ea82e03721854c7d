// Package registry reads an MCP registry through its API, and keeps a copy of it to search.
package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/adrg/xdg"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/registry/serverjson"
	"mcp-cli/internal/store"
)

// DefaultURL is the official registry.
const DefaultURL = "https://registry.modelcontextprotocol.io"

const (
	// freshFor is how long the copy answers alone. After a failed update, the next waits for retryAfter.
	freshFor   = 24 * time.Hour
	retryAfter = time.Hour
	// patience is how long the registry is waited for when the copy could answer.
	patience = 5 * time.Second
	// maxLockWait is how long another command's download is waited for.
	maxLockWait = 2 * time.Minute
)

// The files in a registry's folder. The time of the failure file is that of the last update that failed.
const copyFile, downloadFile, failureFile, lockFile = "servers", "download", "failure", "lock"

// Options say how a registry is used.
type Options struct {
	// URL is the registry's address, or "" for the official one.
	URL string
	// Refresh asks the registry even if the copy is fresh, and waits for it.
	Refresh bool
	// Retries is how often a busy registry is asked again. The first wait is RetryDelay, and each is twice the last.
	Retries    int
	RetryDelay time.Duration
	// Progress is told how many servers a first download has so far. It may be nil.
	Progress func(servers int)
	// Warn is told when the copy answers in place of the registry.
	Warn func(string)
}

// Registry is one registry, with its copy on disk.
type Registry struct {
	options Options
	// list is the address of its servers.
	list *url.URL
}

// New checks the address. It contacts nothing.
func New(options Options) (*Registry, error) {
	address := cmp.Or(strings.TrimSpace(options.URL), DefaultURL)
	if err := protocol.CheckEndpoint(address, nil); err != nil {
		return nil, fault.New(fault.Usage, "MCP_REGISTRY_URL: %v", err).Suggest("unset MCP_REGISTRY_URL")
	}
	list, _ := url.Parse(address)
	root := strings.TrimRight(list.Path, "/")
	for _, typedToo := range []string{"/servers", "/v0.1", "/v0"} {
		root = strings.TrimSuffix(root, typedToo)
	}
	list.Path, list.RawPath = root+"/v0.1/servers", ""
	return &Registry{options: options, list: list}, nil
}

// Host names the registry without the credentials that its address may hold.
func (r *Registry) Host() string { return r.list.Host }

func (r *Registry) path(file string) string {
	return filepath.Join(xdg.CacheHome, "mcp-cli", "registry", store.Digest(r.list.String()), file)
}

// Search returns at most limit servers for a task, the best first. It first makes the copy, or updates it if due.
func (r *Registry) Search(ctx context.Context, task string, limit int) ([]serverjson.Server, error) {
	servers, err := r.search(ctx, task, limit)
	if errors.Is(err, errDamaged) {
		r.options.Warn("the copy of the registry is damaged, and is downloaded again")
		_ = os.Remove(r.path(copyFile))
		return r.search(ctx, task, limit)
	}
	return servers, err
}

func (r *Registry) search(ctx context.Context, task string, limit int) ([]serverjson.Server, error) {
	if err := r.updateIfDue(ctx); err != nil {
		return nil, err
	}
	return r.searchCopy(task, limit)
}

// searchCopy contacts nothing. It makes the index anew if this build cannot read it.
func (r *Registry) searchCopy(task string, limit int) ([]serverjson.Server, error) {
	for isReindexed := false; ; isReindexed = true {
		local, err := openCopy(r.path(copyFile))
		if err != nil {
			return nil, err
		}
		servers, err := local.search(task, limit)
		if !errors.Is(err, errStaleIndex) || isReindexed {
			local.close()
			return servers, err
		}
		if err := local.reindex(); err != nil {
			return nil, explainStorage(err)
		}
	}
}

// modified returns when one of the registry's files was written, or the zero time.
func (r *Registry) modified(file string) time.Time {
	info, err := os.Stat(r.path(file))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// isWithin is false for a time well ahead of ours too, since the clock was then set back.
func isWithin(age time.Duration, then time.Time) bool { return time.Since(then).Abs() < age }

// updateIfDue fails for the registry only if there is no copy to answer in its place.
func (r *Registry) updateIfDue(ctx context.Context) error {
	written := r.modified(copyFile)
	if written.IsZero() {
		return r.updateOnce(ctx, written)
	}
	if !r.options.Refresh && (isWithin(freshFor, written) || isWithin(retryAfter, r.modified(failureFile))) {
		return nil
	}
	limited, cancel := r.withPatience(ctx)
	defer cancel()
	err := r.updateOnce(limited, written)
	if err == nil || errors.Is(err, errDamaged) || errors.Is(err, context.Canceled) {
		return err
	}
	_ = store.Write(r.path(failureFile), nil)
	r.warnOfCopy(err)
	return nil
}

// updateOnce does nothing if another command has replaced the copy that was written at that time.
func (r *Registry) updateOnce(ctx context.Context, written time.Time) error {
	waiting, cancel := context.WithTimeoutCause(ctx, maxLockWait,
		fault.New(fault.Timeout, "another command is still downloading the registry").Suggest("try again later"))
	defer cancel()
	unlock, err := store.Lock(waiting, r.path(lockFile))
	if err != nil {
		return explainStorage(err)
	}
	defer unlock()
	if now := r.modified(copyFile); !now.Equal(written) && !now.IsZero() {
		return nil
	}
	return explainStorage(r.update(ctx))
}

func explainStorage(err error) error {
	if failure, isOfFile := errors.AsType[*os.PathError](err); isOfFile {
		return fault.New(fault.Usage, "the copy of the registry cannot be stored: %v", failure).
			Suggest("set XDG_CACHE_HOME to a folder that you can write")
	}
	return err
}

func (r *Registry) withPatience(ctx context.Context) (context.Context, context.CancelFunc) {
	if r.options.Refresh {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, patience, r.failure("took over %v, which --refresh would wait for", patience))
}

func (r *Registry) warnOfCopy(reason error) {
	r.options.Warn(fmt.Sprintf("%v; the copy of %s answers", reason, r.modified(copyFile).Format(time.DateOnly)))
}
