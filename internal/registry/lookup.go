package registry

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/registry/serverjson"
	"mcp-cli/internal/text"
)

// latest stands for a version in the API.
const latest = "latest"

// Lookup returns the server that NAME or NAME@VERSION stands for: from the copy if that is fresh and has it, and
// otherwise as Fetch does.
func (r *Registry) Lookup(ctx context.Context, reference string) (serverjson.Server, error) {
	if !r.options.Refresh && isWithin(freshFor, r.modified(copyFile)) {
		if server, isHeld := r.held(splitReference(reference)); isHeld {
			return server, nil
		}
	}
	return r.Fetch(ctx, reference)
}

// Fetch asks the registry for NAME or NAME@VERSION, so that a server that was deleted today is not found. If the
// registry does not answer, the copy does.
func (r *Registry) Fetch(ctx context.Context, reference string) (serverjson.Server, error) {
	name, version := splitReference(reference)
	if !serverjson.IsName(name) {
		return serverjson.Server{}, r.notFound(name, "%q is not a whole name, NAMESPACE/NAME", name)
	}
	held, isHeld := r.held(name, version)
	if isHeld {
		var cancel context.CancelFunc
		ctx, cancel = r.withPatience(ctx)
		defer cancel()
	}
	server, err := r.fetchServer(ctx, name, version)
	switch {
	case errors.Is(err, errNotFound) && isHeld:
		return server, r.notFound(name, "%s was deleted from the registry at %s", reference, r.Host())
	case errors.Is(err, errNotFound) && version != latest:
		return server, fault.New(fault.ServerNotFound, "the registry at %s has no version %q of %s",
			r.Host(), version, name).Suggest("mcp-cli info --registry %s", name)
	case errors.Is(err, errNotFound):
		return server, r.notFound(name, "the registry at %s has no server %s", r.Host(), name)
	case err != nil && isHeld && !errors.Is(err, context.Canceled):
		r.warnOfCopy(err)
		return held, nil
	}
	return server, err
}

func splitReference(reference string) (name, version string) {
	name, version, _ = strings.Cut(strings.TrimSpace(reference), "@")
	return name, cmp.Or(version, latest)
}

// held returns a server from the copy, which has only the latest versions.
func (r *Registry) held(name, version string) (serverjson.Server, bool) {
	local, err := openCopy(r.path(copyFile))
	if err != nil {
		return serverjson.Server{}, false
	}
	defer local.close()
	server, found := local.find(name)
	return server, found && (version == latest || version == server.Version)
}

// notFound lists the copy's similar names, but suggests none of them: the nearest may be an imitation.
func (r *Registry) notFound(name, format string, args ...any) error {
	short := name[strings.LastIndex(name, "/")+1:]
	failure := fault.New(fault.ServerNotFound, format, args...).
		Suggest("mcp-cli search --registry %s", text.Quote(cmp.Or(strings.TrimLeft(short, "-"), "WORDS")))
	const maxSimilar = 5
	similar, _ := r.searchCopy(strings.TrimPrefix(name, "io.github."), maxSimilar)
	similar = slices.DeleteFunc(similar, func(server serverjson.Server) bool {
		return server.Name == name || !text.IsTypo(short, server.ShortName())
	})
	var names []string
	for _, server := range similar {
		names = append(names, server.Name)
	}
	if names != nil {
		failure.Detail("similar names, whose publishers may differ: %s", strings.Join(names, ", "))
	}
	return failure
}
