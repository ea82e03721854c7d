package config

import (
	"time"

	"github.com/gobwas/glob"
	"github.com/tidwall/gjson"

	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/text"
)

// value returns a key that is present and not null, checking its kind.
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

func (r *entryReader) literal(key string) string {
	value, _ := r.value(key, "a string", func(v gjson.Result) bool { return v.Type == gjson.String })
	return value.Str
}

func (r *entryReader) text(key string) string { return r.expand(r.literal(key)) }

func (r *entryReader) path(key string) string { return r.absolute(r.text(key)) }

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

// element also takes numbers and booleans, as people write ports and switches.
func (r *entryReader) element(key string, value gjson.Result) string {
	switch value.Type {
	case gjson.String:
		return r.expand(value.Str)
	case gjson.JSON, gjson.Null:
		r.fail("%q must hold only strings", key)
	}
	return value.Raw
}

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

func (r *entryReader) table(key string) map[string]string {
	object, present := r.value(key, "an object of strings", gjson.Result.IsObject)
	if !present {
		return nil
	}
	table := map[string]string{}
	for name, value := range object.All() {
		if value.Type != gjson.Null {
			table[name.Str] = r.element(key, value)
		}
	}
	return table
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

func (r *entryReader) boolean(key string, target *bool) {
	if value, present := r.value(key, "true or false", gjson.Result.IsBool); present {
		*target = value.Bool()
	}
}

func (r *entryReader) duration(key string, target *time.Duration) {
	if value := r.key(key); value.Type != gjson.Null {
		var err error
		if *target, err = text.Duration(r.expand(value.String())); err != nil {
			r.fail("%q %v", key, err)
		}
	}
}
