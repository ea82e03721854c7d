package dialect

import (
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// rule turns a key of a dialect into one of ours. Either may be dotted, once.
type rule struct {
	from, to string
	convert  conversion
}

type conversion func(t *translation, to string, value gjson.Result)

// translation fills in one Entry.
type translation struct {
	*Entry
	// workspace is what ${workspaceFolder} means, home the default cwd, and dir the file's folder.
	workspace, home, dir string
	inputs               map[string]string
	// keepsOurVariables is for an entry whose dialect is only a guess.
	keepsOurVariables bool

	order  []string
	values map[string]json.RawMessage
	nested map[string]rawjson.Object
}

func (t *translation) run(entry gjson.Result) {
	t.JSON = entry.Raw
	if !entry.IsObject() {
		return
	}
	t.values, t.nested = map[string]json.RawMessage{}, map[string]rawjson.Object{}
	keys := t.Dialect.Keys()
	for key, value := range entry.All() {
		hasRulesInside := slices.ContainsFunc(keys, func(known string) bool { return strings.HasPrefix(known, key.Str+".") })
		if hasRulesInside && value.IsObject() {
			for inner, value := range value.All() {
				t.take(keys, key.Str+"."+inner.Str, value)
			}
		} else {
			t.take(keys, key.Str, value)
		}
	}
	if t.home != "" && t.values["command"] != nil && t.values["cwd"] == nil {
		t.set("cwd", rawjson.Marshal(escaped(t.home)))
	}
	if own := rawjson.Parse(t.values["disabledTools"]); len(t.deniedTools) > 0 && (own.IsArray() || !own.Exists()) {
		t.set("disabledTools", rawjson.Marshal(append(rawjson.Strings(own), t.deniedTools...)))
	}
	var object rawjson.Object
	for _, key := range t.order {
		value := t.values[key]
		if members, isNested := t.nested[key]; isNested {
			value = members.JSON()
		}
		object = append(object, rawjson.Member{Key: key, Value: value})
	}
	t.JSON = string(object.JSON())
}

func (t *translation) take(keys []string, key string, value gjson.Result) {
	i := slices.IndexFunc(t.Dialect.rules, func(r rule) bool { return r.from == key })
	kind, isRenamed := t.Dialect.types[value.Str]
	switch {
	case value.Type == gjson.Null:
	case i >= 0:
		t.Dialect.rules[i].convert(t, t.Dialect.rules[i].to, value)
	case slices.Contains(keys, key), t.values[key] != nil:
	case key == "type" && isRenamed:
		if kind != "" {
			t.set(key, rawjson.Marshal(kind))
		}
	case key == "description": // It is never expanded.
		t.set(key, rawjson.Bytes(value))
	case key == "headers":
		merged(t, key, value)
	default:
		same(t, key, value)
	}
}

func (t *translation) set(path string, value json.RawMessage) {
	key, inner, isNested := strings.Cut(path, ".")
	if t.values[key] == nil && t.nested[key] == nil {
		t.order = append(t.order, key)
	}
	if isNested {
		t.nested[key] = append(t.nested[key], rawjson.Member{Key: inner, Value: value})
	} else {
		t.values[key] = value
	}
}

// same keeps a value, with the variables rewritten in it and in its elements.
func same(t *translation, to string, value gjson.Result) {
	switch {
	case value.IsArray():
		var elements []json.RawMessage
		for element := range value.Values() {
			elements = append(elements, t.scalar(to, element))
		}
		t.set(to, rawjson.Array(elements))
	case value.IsObject():
		members := rawjson.Members(rawjson.Bytes(value))
		for i, member := range members {
			members[i].Value = t.scalar(to, rawjson.Parse(member.Value))
		}
		t.set(to, members.JSON())
	default:
		t.set(to, t.scalar(to, value))
	}
}

func (t *translation) scalar(key string, value gjson.Result) json.RawMessage {
	if value.Type != gjson.String || !strings.ContainsAny(value.Str, "${") {
		return rawjson.Bytes(value)
	}
	return rawjson.Marshal(t.rewrite(value.Str, key == "env" || strings.HasPrefix(key, "headers")))
}

// merged is same for an object that other keys add to.
func merged(t *translation, to string, value gjson.Result) {
	if !value.IsObject() {
		same(t, to, value)
		return
	}
	for name, member := range value.All() {
		same(t, to+"."+name.Str, member)
	}
}

// fromVariables takes an object of variables' names. Those not set are left out.
func fromVariables(t *translation, to string, value gjson.Result) {
	for name, variable := range value.All() {
		if os.Getenv(variable.Str) != "" {
			t.set(to+"."+name.Str, rawjson.Marshal("${env:"+variable.Str+"}"))
		}
	}
}

func bearerVariable(t *translation, to string, value gjson.Result) {
	t.set(to, rawjson.Marshal("Bearer ${env:"+value.String()+"}"))
}

// negated leaves any other value than a boolean for the reader to refuse.
func negated(t *translation, to string, value gjson.Result) {
	if !value.IsBool() {
		same(t, to, value)
	} else if !value.Bool() {
		t.set(to, rawjson.Marshal(true))
	}
}

// millisecondsFrom ignores a number below least.
func millisecondsFrom(least float64) conversion {
	return func(t *translation, to string, value gjson.Result) {
		if value.Type != gjson.Number {
			same(t, to, value)
		} else if value.Num >= least {
			t.set(to, rawjson.Marshal(min(value.Num, 1e18)/1000))
		}
	}
}

// commandLine splits an array into the program and its arguments.
func commandLine(t *translation, to string, value gjson.Result) {
	var words []json.RawMessage
	for _, word := range value.Array() {
		words = append(words, t.scalar(to, word))
	}
	if len(words) > 0 {
		t.set(to, words[0])
	}
	if len(words) > 1 {
		t.set("args", rawjson.Array(words[1:]))
	}
}

func needsSandbox(t *translation, _ string, value gjson.Result) {
	if value.Bool() {
		t.Refusal = "it asks for a sandbox, which mcp-cli does not have"
	}
}
