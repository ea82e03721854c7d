package config

import (
	"fmt"
	"time"

	"github.com/gobwas/glob"
	"github.com/tidwall/gjson"

	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/text"
)

// entryReader reads the keys of one entry into a Server. It keeps the first error and reads on,
// so its methods return zero values in place of errors.
type entryReader struct {
	server *Server
	entry  entry
	mode   Mode
	// layers are the configs whose top level holds defaults.
	layers []*layer
	// project is where the server runs unless it says otherwise, or "".
	project string
	// subject is what errors call the entry, in place of `server "NAME"`.
	subject string
	err     *fault.Error

	// keys are the members of the object that is being read. For a nested object, scope is its
	// prefix, such as "oauth.".
	keys  map[string]gjson.Result
	scope string
	// dir is where relative paths start.
	dir string
	// fileVariables are the variables of the entry's envFile.
	fileVariables map[string]string

	// knownKeys lists each key that was looked up, with its scope. currentKey is the one that is being expanded.
	knownKeys  []string
	currentKey string
}

// fail records an error, unless there is one already.
func (r *entryReader) fail(format string, args ...any) {
	if r.err == nil {
		file := r.entry.source.Path
		if r.entry.foreign != nil && r.entry.foreign.Path != "" {
			file = r.entry.foreign.Path
		}
		r.err = fault.New(fault.ConfigInvalid, "%s: %s", r.describe(), fmt.Sprintf(format, args...)).
			Suggest("correct its entry in %s", file)
	}
}

func (r *entryReader) describe() string {
	if r.subject != "" {
		return r.subject
	}
	return fmt.Sprintf("server %q", r.server.Name)
}

// key returns a key's raw value. Every lookup must go through it, or the key counts as unknown.
func (r *entryReader) key(name string) gjson.Result {
	r.currentKey = r.scope + name
	r.knownKeys = append(r.knownKeys, r.currentKey)
	return r.keys[name]
}

// enter makes the reader read the keys of a nested object, until leave is called.
func (r *entryReader) enter(name string, object gjson.Result) (leave func()) {
	keys, scope := r.keys, r.scope
	r.keys = object.Map()
	r.scope += name + "."
	return func() { r.keys, r.scope = keys, scope }
}

// value returns a key's value, and whether it is set and not null. It fails unless isKind holds,
// and kind says in words what was expected.
func (r *entryReader) value(key, kind string, isKind func(gjson.Result) bool) (gjson.Result, bool) {
	value := r.key(key)
	if value.Type == gjson.Null {
		return value, false
	}
	if !isKind(value) {
		r.fail("%q must be %s", key, kind)
		return gjson.Result{}, false
	}
	return value, true
}

// literal returns a string as it is written, without expanding variables.
func (r *entryReader) literal(key string) string {
	value, _ := r.value(key, "a string", func(v gjson.Result) bool { return v.Type == gjson.String })
	return value.Str
}

// text returns a string with its variables expanded.
func (r *entryReader) text(key string) string { return r.expand(r.literal(key)) }

func (r *entryReader) path(key string) string { return r.absolute(r.text(key)) }

// oneOrMore returns a list that may also be written as a single string.
func (r *entryReader) oneOrMore(key string) []string {
	if r.key(key).Type == gjson.String {
		return []string{r.text(key)}
	}
	return r.list(key)
}

func (r *entryReader) absolute(path string) string {
	if path == "" {
		return ""
	}
	return configfile.Absolute(r.dir, path)
}

// element returns a member of a list or a map as text. It also takes numbers and booleans, since
// people write ports and switches so.
func (r *entryReader) element(key string, value gjson.Result) string {
	switch value.Type {
	case gjson.String:
		return r.expand(value.Str)
	case gjson.JSON, gjson.Null:
		r.fail("%q must hold only strings", key)
	}
	return value.Raw
}

// list returns nil if the key is absent, and an empty slice for an empty array.
func (r *entryReader) list(key string) []string {
	array, present := r.value(key, "an array of strings", gjson.Result.IsArray)
	if !present {
		return nil
	}
	list := []string{}
	for element := range array.Values() {
		list = append(list, r.element(key, element))
	}
	return list
}

// stringMap returns an object of strings, without its null members.
func (r *entryReader) stringMap(key string) map[string]string {
	object, present := r.value(key, "an object of strings", gjson.Result.IsObject)
	if !present {
		return nil
	}
	members := map[string]string{}
	for name, value := range object.All() {
		if value.Type != gjson.Null {
			members[name.Str] = r.element(key, value)
		}
	}
	return members
}

func (r *entryReader) globs(key string) []string {
	patterns := r.list(key)
	for _, pattern := range patterns {
		if _, err := glob.Compile(pattern); err != nil {
			r.fail("%q has a bad glob %q: %v", key, pattern, err)
		}
	}
	return patterns
}

// boolean sets target only if the key is present, so that a default stays.
func (r *entryReader) boolean(key string, target *bool) {
	if value, present := r.value(key, "true or false", gjson.Result.IsBool); present {
		*target = value.Bool()
	}
}

// duration sets target only if the key is present, so that a default stays.
func (r *entryReader) duration(key string, target *time.Duration) {
	value := r.key(key)
	if value.Type == gjson.Null {
		return
	}
	duration, err := text.Duration(r.expand(value.String()))
	if err != nil {
		r.fail("%q %v", key, err)
		return
	}
	*target = duration
}
