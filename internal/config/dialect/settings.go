package dialect

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joho/godotenv"
	"github.com/tidwall/gjson"

	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/store"
)

// setting is an array or an object in one of a tool's files.
type setting struct {
	gjson.Result
	file string
	// isProject is set if the file is a project's.
	isProject bool
}

// settings returns what is at a path (see lookUp) in each of the files that has it, in their order. For the list
// of files, see expandPaths. In it, ${FILE} is the config that is being read, ${PROJECT} is each folder from the
// repository's root down to the project's, and a name such as *.toml is each such file.
func (f *File) settings(files, path string) (found []setting, _ error) {
	isRead := map[string]bool{}
	for pattern := range strings.FieldsSeq(files) {
		for _, file := range f.filesOf(pattern) {
			if isRead[file] {
				continue
			}
			isRead[file] = true
			top, err := f.parseOther(file)
			if err != nil {
				return nil, err
			}
			if value, _ := f.lookUp(top, path); value.IsArray() || value.IsObject() {
				found = append(found, setting{value, file, strings.HasPrefix(pattern, "${PROJECT}")})
			}
		}
	}
	return found, nil
}

func (f *File) filesOf(pattern string) (files []string) {
	pattern, extension, isMany := strings.Cut(pattern, "/*")
	paths := f.pathsOf(pattern)
	if !isMany {
		return paths
	}
	for _, folder := range paths {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), extension) {
				files = append(files, filepath.Join(folder, entry.Name()))
			}
		}
	}
	return files
}

func (f *File) pathsOf(pattern string) (paths []string) {
	if !strings.HasPrefix(pattern, "${PROJECT}") {
		return expandPaths(pattern, map[string]string{"FILE": f.Path})
	}
	for _, project := range f.projectFolders() {
		paths = append(paths, expandPaths(pattern, map[string]string{"PROJECT": project})...)
	}
	return paths
}

// projectFolders returns each folder from the repository's root down to the project's.
func (f *File) projectFolders() []string {
	if f.folders == nil {
		f.folders = []string{f.Dir}
		for root := repositoryRoot(f.Dir); f.folders[0] != root; {
			f.folders = slices.Insert(f.folders, 0, filepath.Dir(f.folders[0]))
		}
	}
	return f.folders
}

// parseOther returns one of the tool's files as JSON, and reads it only once. A missing or empty file has no value.
func (f *File) parseOther(path string) (gjson.Result, error) {
	if path == f.Path {
		return f.Top, nil
	}
	top, isParsed := f.others[path]
	if isParsed {
		return top, nil
	}
	if store.IsFile(path) {
		data, err := configfile.ReadText(path)
		if err == nil && strings.TrimSpace(string(data)) != "" {
			top, err = parse(path, data)
		}
		if err != nil {
			return top, err
		}
	}
	f.others[path] = top
	return top, nil
}

// variables returns those that the tool sets from its user-level files. An earlier file wins. One that
// cannot be read sets none, so only an entry that needs it fails.
func (f *File) variables() map[string]string {
	variables := map[string]string{}
	for _, path := range slices.Backward(expandPaths(f.Dialect.envFiles, nil)) {
		maps.Copy(variables, f.variablesIn(path))
	}
	if name := f.Dialect.projectVariable; name != "" {
		variables[name] = f.Dir
	}
	return variables
}

// variablesIn reads a .env file, or the "env" of a JSON file.
func (f *File) variablesIn(path string) map[string]string {
	if filepath.Base(path) == ".env" {
		if !store.IsFile(path) {
			return nil
		}
		data, _ := configfile.ReadText(path)
		variables, _ := godotenv.UnmarshalBytes(data)
		return variables
	}
	top, _ := f.parseOther(path)
	variables := map[string]string{}
	for _, member := range rawjson.Members(rawjson.Bytes(top.Get("env"))) {
		variables[member.Key] = rawjson.Parse(member.Value).String()
	}
	return variables
}
