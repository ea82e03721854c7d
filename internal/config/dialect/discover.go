package dialect

import "mcp-cli/internal/store"

// Found is a tool's file that has servers, or cannot be read.
type Found struct {
	// Import is what "imports" calls the file.
	Import     string
	Tool, Path string
	Servers    []string
	Err        error
}

// Discover looks for these tools' files in the working folder and at the user
// level. A project's file comes first, since it wins in its tool too.
func Discover(dialects ...*Dialect) (found []Found) {
	for _, d := range dialects {
		imports := d.ProjectFiles()
		if store.IsFile(d.UserFile()) {
			imports = append(imports, d.Name)
		}
		for _, name := range imports {
			file := Inspect(name)
			if file.Err != nil || len(file.Servers) > 0 {
				file.Tool = d.Name
				found = append(found, file)
			}
		}
	}
	return found
}

// Inspect reads the file that a tool's name or a path means.
func Inspect(nameOrPath string) Found {
	found := Found{Import: nameOrPath, Path: Resolve("", nameOrPath), Servers: []string{}}
	file, err := Open(found.Path)
	found.Err = err
	if err != nil {
		return found
	}
	if file.Dialect == nil {
		for _, name := range file.Top.Get("mcpServers.@keys").Array() {
			found.Servers = append(found.Servers, name.Str)
		}
		return found
	}
	found.Tool = file.Dialect.Name
	for _, entry := range file.Entries {
		found.Servers = append(found.Servers, entry.Name)
	}
	return found
}
