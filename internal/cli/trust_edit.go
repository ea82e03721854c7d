package cli

import (
	"context"
	"maps"
	"slices"

	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/config"
	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/trust"
)

// keepTrust follows a person's edit. The config stays trusted only if it was just before, so that an edit never
// vouches for what someone else wrote. The edit itself stands, whatever fails here.
func (e configEdit) keepTrust(
	ctx context.Context, cmd cmdline.Command, console *term.Console, revision configfile.Revision,
) {
	key, isUsers := config.TrustKey(e.path)
	named := map[string]string{}
	if e.namedFiles != nil {
		named = e.namedFiles()
	}
	records, err := trust.Load()
	// The user's own config has a record by its real path too, if it was trusted for -c.
	realPath := trust.RealPath(e.path)
	before := trust.Digest(revision.Before)
	wasTrusted := records[realPath].SHA256 == before
	if err == nil && revision.After != nil && wasTrusted {
		err = trust.Update(ctx, realPath, func(record *trust.Record) {
			if record.SHA256 == before {
				record.SHA256 = trust.Digest(revision.After)
			}
			maps.Copy(record.Files, named)
		})
	}
	if err == nil && len(named) > 0 {
		err = trust.Update(ctx, key, func(record *trust.Record) { maps.Copy(record.Files, named) })
	}
	if err != nil {
		console.Warn("the edit is made, but --agent may not trust it: " + err.Error())
	} else if revision.After != nil && !wasTrusted && !isUsers && cmd.Edit.Project {
		console.Notef("Before --agent uses this config: mcp-cli auth trust")
	}
}

// filesOfEntry returns the digest of each file that one entry of a config reads, by its path.
func filesOfEntry(ctx context.Context, configPath, name string) map[string]string {
	key, _ := config.TrustKey(configPath)
	reviewed, err := config.LoadToReview(key)
	if err != nil || !reviewed.Has(name) {
		return nil
	}
	seen, _ := reviewed.Reviewed()
	clear(seen[key].Files) // Those are its imports.
	reviewServer(ctx, reviewed, name)
	return seen[key].Files
}

// filesOfImports returns the digest of each of the named imports of a config that needs trust, by its path.
func filesOfImports(configPath string, named []string) map[string]string {
	key, _ := config.TrustKey(configPath)
	reviewed, err := config.LoadToReview(key)
	if err != nil {
		return nil
	}
	seen, _ := reviewed.Reviewed()
	maps.DeleteFunc(seen[key].Files, func(path, _ string) bool {
		return !slices.Contains(named, configfile.Target(path))
	})
	return seen[key].Files
}
