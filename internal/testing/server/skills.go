package server

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"strings"
	"unicode/utf8"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/yamljson"
)

// With -skills, each folder below that one which has a SKILL.md is a skill. The files are read afresh each time.
// Those whose names start with "_" are no part of a skill, and make the server misbehave:
//
//	_entry.json   has members that replace those of the skill's entry
//	_unlisted     keeps the skill out of every list
//	_NAME         is served in place of the file NAME beside it

const (
	skillsExtension = "io.modelcontextprotocol/skills"
	skillScheme     = "skill://"
)

// skillMethods are added by -skills.
var skillMethods = map[string]func(*request) any{
	"skills/list":              listSkills,
	"skills/get":               getSkill,
	"resources/list":           listSkillResources,
	"resources/read":           readSkillFile,
	"resources/directory/read": readSkillDirectory,
}

func skillURI(name string) string { return skillScheme + (&url.URL{Path: name}).EscapedPath() }

// skillPath returns the path that the request's URI has below the folder of skills.
func (r *request) skillPath() string {
	name, _ := url.PathUnescape(strings.TrimPrefix(r.params.Get("uri").Str, skillScheme))
	return name
}

func (r *request) skillFile(name string) ([]byte, error) {
	return fs.ReadFile(os.DirFS(r.skills), name)
}

// skillFiles returns the paths of the files below a folder.
func (r *request) skillFiles(folder string) (names []string) {
	_ = fs.WalkDir(os.DirFS(r.skills), folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(entry.Name(), "_") {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// listedSkills returns the paths of their SKILL.md files.
func (r *request) listedSkills() (names []string) {
	for _, name := range r.skillFiles(".") {
		if _, err := r.skillFile(path.Dir(name) + "/_unlisted"); err != nil && path.Base(name) == "SKILL.md" {
			names = append(names, name)
		}
	}
	return names
}

func (r *request) frontmatter(name string) json.RawMessage {
	return must(yamljson.Convert([]byte(strings.Split(string(must(r.skillFile(name))), "---")[1])))
}

func (r *request) skillEntry(name string) json.RawMessage {
	var resources []object
	for _, file := range r.skillFiles(path.Dir(name)) {
		data := must(r.skillFile(file))
		digest := fmt.Sprintf("sha256:%x", sha256.Sum256(data))
		resources = append(resources, object{"uri": skillURI(file), "digest": digest, "size": len(data)})
	}
	changes, _ := r.skillFile(path.Dir(name) + "/_entry.json")
	return rawjson.Object{}.With("uri", skillURI(name)).With("frontmatter", r.frontmatter(name)).
		With("resources", resources).WithAll(rawjson.Members(changes)).JSON()
}

func listSkills(r *request) any {
	var all []json.RawMessage
	for _, name := range r.listedSkills() {
		all = append(all, r.skillEntry(name))
	}
	return r.page("skills", all)
}

func getSkill(r *request) any {
	if _, err := r.skillFile(r.skillPath()); err != nil || path.Base(r.skillPath()) != "SKILL.md" {
		return failure{Code: invalidParams, Message: "No such skill"}
	}
	return object{"skill": r.skillEntry(r.skillPath())}
}

func listSkillResources(r *request) any {
	var all []json.RawMessage
	for _, name := range r.listedSkills() {
		fields := rawjson.Parse(r.frontmatter(name))
		all = append(all, rawjson.Marshal(object{
			"uri": skillURI(name), "mimeType": "text/markdown",
			"name": fields.Get("name").Str, "description": fields.Get("description").Str,
		}))
	}
	return r.page("resources", all)
}

func readSkillFile(r *request) any {
	name := r.skillPath()
	data, err := r.skillFile(path.Dir(name) + "/_" + path.Base(name))
	if err != nil {
		data, err = r.skillFile(name)
	}
	if err != nil {
		return failure{Code: invalidParams, Message: "Resource not found"}
	}
	content := object{"uri": skillURI(name), "mimeType": "text/markdown", "text": string(data)}
	if !utf8.Valid(data) {
		content = object{"uri": skillURI(name), "mimeType": "application/octet-stream", "blob": data}
	}
	return object{"contents": []any{content}}
}

func readSkillDirectory(r *request) any {
	children, err := fs.ReadDir(os.DirFS(r.skills), r.skillPath())
	if err != nil {
		return failure{Code: invalidParams, Message: "No such folder"}
	}
	var all []json.RawMessage
	for _, child := range children {
		resource := object{"uri": skillURI(r.skillPath() + "/" + child.Name()), "name": child.Name()}
		if child.IsDir() {
			resource["mimeType"] = "inode/directory"
		}
		all = append(all, rawjson.Marshal(resource))
	}
	return r.page("resources", all)
}
