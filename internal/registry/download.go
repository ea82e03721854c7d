package registry

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"os"
	"slices"
	"time"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/registry/serverjson"
	"mcp-cli/internal/text"
)

const (
	// overlap is asked for again, since a change may be stamped a moment before it can be seen.
	overlap = time.Minute
	// These end a list that has no end.
	maxPages        = 5000
	maxDownloadSize = 512 << 20
)

// download is the pages of one walk through the registry's list. Each is appended to a file as it comes, so a
// walk that was cut off goes on where it was.
type download struct {
	pages   []page
	servers int
	// size is that of the whole lines in the file.
	size int64
}

// readDownload returns the pages so far, if they list the changes since the same time.
func readDownload(path string, since time.Time) (d download) {
	data, _ := os.ReadFile(path)
	for line := range bytes.Lines(data) {
		var saved page
		isWhole := bytes.HasSuffix(line, []byte("\n")) && json.Unmarshal(line, &saved) == nil
		if !isWhole || !saved.Since.Equal(since) {
			break
		}
		d.add(saved, line)
	}
	return d
}

func (d *download) add(fetched page, line []byte) {
	d.pages = append(d.pages, fetched)
	d.servers += len(fetched.Servers)
	d.size += int64(len(line))
}

func (d *download) cursor() string {
	if len(d.pages) == 0 {
		return ""
	}
	return d.pages[len(d.pages)-1].Next
}

func (d *download) isComplete() bool { return len(d.pages) > 0 && d.cursor() == "" }

// download fetches the pages that are not on disk yet. Its caller holds the lock.
func (r *Registry) download(ctx context.Context, since time.Time) (download, error) {
	d := readDownload(r.path(downloadFile), since)
	file, err := os.OpenFile(r.path(downloadFile), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return d, err
	}
	defer file.Close()
	if err := file.Truncate(d.size); err != nil {
		return d, err
	}
	for !d.isComplete() {
		if since.IsZero() && r.options.Progress != nil {
			r.options.Progress(d.servers)
		}
		fetched, err := r.fetchPage(ctx, since, d.cursor())
		if errors.Is(err, statusError(http.StatusBadRequest)) { // The cursor may have expired.
			return download{}, r.abandon(err)
		} else if err != nil {
			return d, err
		}
		if err := r.checkEnds(d, fetched); err != nil {
			return download{}, r.abandon(err)
		}
		line := append(rawjson.Marshal(fetched), '\n')
		if _, err := file.WriteAt(line, d.size); err != nil {
			return d, err
		}
		d.add(fetched, line)
	}
	return d, nil
}

// abandon drops a download that cannot go on, and returns the reason.
func (r *Registry) abandon(reason error) error {
	_ = os.Truncate(r.path(downloadFile), 0)
	return reason
}

func (r *Registry) checkEnds(d download, fetched page) error {
	if slices.ContainsFunc(d.pages, func(earlier page) bool { return earlier.Next == fetched.Next }) {
		return r.failure("sends the same pages again and again")
	}
	if len(d.pages) >= maxPages || d.size > maxDownloadSize {
		return fault.New(fault.TooLarge, "the registry at %s lists more than %d pages or %s",
			r.Host(), maxPages, text.Size(maxDownloadSize)).Suggest("mcp-cli info --registry NAME needs no list")
	}
	return nil
}

// update brings the copy up to date, or makes it. Its caller holds the lock.
func (r *Registry) update(ctx context.Context) error {
	servers, since, err := readCopy(r.path(copyFile))
	if err != nil {
		return err
	}
	d, err := r.download(ctx, since)
	if err != nil && since.IsZero() && d.servers > 0 {
		return fault.From(err).Detail("the %d servers so far are kept, and the next try goes on from there", d.servers)
	} else if err != nil {
		return err
	}
	newest, err := r.apply(ctx, d, servers)
	if err != nil {
		return err
	}
	// What changed during the walk may be on a page that had been fetched by then.
	if checkpoint := earlier(newest, d.pages[0].Date).Add(-overlap); checkpoint.After(since) {
		since = checkpoint
	}
	if err := writeCopy(r.path(copyFile), since, servers); err != nil {
		return err
	}
	return os.Remove(r.path(downloadFile))
}

// earlier passes over a time that is zero.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || b.Before(a) {
		return b
	}
	return a
}

// apply changes servers, which holds the latest version of each name. It returns the time of the newest change.
func (r *Registry) apply(ctx context.Context, d download, servers map[string]serverjson.Server) (time.Time, error) {
	var newest time.Time
	// replaced holds the names whose version here is the latest no more, while no page has the one that is.
	replaced := map[string]bool{}
	for _, fetched := range d.pages {
		for _, data := range fetched.Servers {
			server, err := serverjson.Parse(data)
			if err != nil { // Without a name it could not be asked for.
				continue
			}
			if server.Updated.After(newest) {
				newest = server.Updated
			}
			held, isHeld := servers[server.Name]
			if !server.IsSuperseded {
				servers[server.Name] = server
				delete(replaced, server.Name)
			} else if isHeld && held.Version == server.Version {
				replaced[server.Name] = true
			}
		}
	}
	for name := range replaced {
		server, err := r.fetchServer(ctx, name, latest)
		switch {
		case errors.Is(err, errNotFound):
			delete(servers, name)
		case err != nil:
			return newest, err
		default:
			servers[name] = server
		}
	}
	maps.DeleteFunc(servers, func(_ string, server serverjson.Server) bool { return server.IsDeleted() })
	return newest, nil
}
