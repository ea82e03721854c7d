package dialect

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// rule turns a key of a dialect into one of ours. Either may be dotted, once.
type rule struct {
	from, to string
	convert  conversion
}

// conversion sets our key to from a dialect's value.
type conversion func(t *translation, to string, value gjson.Result)

// translation fills in one Entry.
type translation struct {
	*Entry
	// workspace is what ${workspaceFolder} means.
	workspace string
	// defaultCwd is where a program runs if its entry does not say. It may be empty.
	defaultCwd string
	// dir is where the path of a file variable starts.
	dir string
	// inputs are the defaults of VS Code's inputs, by id.
	inputs map[string]string
	// keepsOurVariables leaves our own forms unescaped, for an entry whose dialect is only a guess.
	keepsOurVariables bool

	// order lists the keys that were set. Each is in values, or in nested if it was set member by member.
	order  []string
	values map[string]json.RawMessage
	nested map[string]rawjson.Object
}

// run sets the Entry's JSON. What is not an object stays as it is, for the config's reader to refuse.
func (t *translation) run(entry gjson.Result) {
	t.JSON = entry.Raw
	if !entry.IsObject() {
		return
	}
	t.values = map[string]json.RawMessage{}
	t.nested = map[string]rawjson.Object{}
	dialectKeys := t.Dialect.Keys()
	for key, value := range entry.All() {
		isInside := func(known string) bool { return strings.HasPrefix(known, key.Str+".") }
		if !value.IsObject() || !slices.ContainsFunc(dialectKeys, isInside) {
			t.translateKey(dialectKeys, key.Str, value)
			continue
		}
		for inner, value := range value.All() {
			t.translateKey(dialectKeys, key.Str+"."+inner.Str, value)
		}
	}
	if t.defaultCwd != "" && t.values["command"] != nil && t.values["cwd"] == nil {
		t.set("cwd", rawjson.Marshal(escaped(t.defaultCwd)))
	}
	t.addDeniedTools()
	t.narrowAllowedTools()
	t.JSON = string(t.object().JSON())
}

// addDeniedTools adds to "disabledTools", unless that has the wrong type and will be refused anyway.
func (t *translation) addDeniedTools() {
	own := rawjson.Parse(t.values["disabledTools"])
	isWrongType := own.Exists() && !own.IsArray()
	if len(t.deniedTools) > 0 && !isWrongType {
		t.set("disabledTools", rawjson.Marshal(append(rawjson.Strings(own), t.deniedTools...)))
	}
}

// narrowAllowedTools leaves in "allowedTools" only the names that each list from outside the entry has.
func (t *translation) narrowAllowedTools() {
	for _, names := range t.allowedTools {
		own := rawjson.Parse(t.values["allowedTools"])
		if own.Exists() && !own.IsArray() { // It will be refused.
			return
		}
		isOwn := map[string]bool{}
		for _, name := range rawjson.Strings(own) {
			isOwn[name] = true
		}
		common := []string{}
		for _, name := range names {
			if quoted := glob.QuoteMeta(name); !own.Exists() || isOwn[quoted] {
				common = append(common, quoted)
			}
		}
		t.set("allowedTools", rawjson.Marshal(common))
	}
}

// object returns all that was set.
func (t *translation) object() (object rawjson.Object) {
	for _, key := range t.order {
		value := t.values[key]
		if members, isNested := t.nested[key]; isNested {
			value = members.JSON()
		}
		object = append(object, rawjson.Member{Key: key, Value: value})
	}
	return object
}

func (t *translation) translateKey(dialectKeys []string, key string, value gjson.Result) {
	if value.Type == gjson.Null {
		return
	}
	for _, r := range t.Dialect.rules {
		if r.from == key {
			r.convert(t, r.to, value)
			return
		}
	}
	isIgnored := slices.Contains(dialectKeys, key)
	isSetAlready := t.values[key] != nil
	if isIgnored || isSetAlready {
		return
	}
	ourType, isRenamed := t.Dialect.types[value.Str]
	switch {
	case key == "type" && isRenamed:
		if ourType != "" {
			t.set(key, rawjson.Marshal(ourType))
		}
	case key == "description": // It is never expanded.
		t.set(key, rawjson.Bytes(value))
	case key == "headers":
		mergeObject(t, key, value)
	default:
		copyValue(t, key, value)
	}
}

// set gives one of our keys a value. A path such as "oauth.scopes" adds a member to an object.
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

// copyValue keeps a value, with the variables rewritten in it and in its elements.
func copyValue(t *translation, to string, value gjson.Result) {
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

// scalar rewrites the variables in a string, and returns any other value as it is.
func (t *translation) scalar(key string, value gjson.Result) json.RawMessage {
	if value.Type != gjson.String || !strings.ContainsAny(value.Str, "${") {
		return rawjson.Bytes(value)
	}
	mustBeSet := key == "env" || strings.HasPrefix(key, "headers")
	return rawjson.Marshal(t.rewrite(value.Str, mustBeSet))
}

// mergeObject is copyValue for an object that other keys add to.
func mergeObject(t *translation, to string, value gjson.Result) {
	if !value.IsObject() {
		copyValue(t, to, value)
		return
	}
	for name, member := range value.All() {
		copyValue(t, to+"."+name.Str, member)
	}
}

// readFromVariables takes an object of variables' names. Those not set are left out.
func readFromVariables(t *translation, to string, value gjson.Result) {
	for name, variable := range value.All() {
		if os.Getenv(variable.Str) != "" {
			t.set(to+"."+name.Str, rawjson.Marshal("${env:"+variable.Str+"}"))
		}
	}
}

func bearerVariable(t *translation, to string, value gjson.Result) {
	t.set(to, rawjson.Marshal("Bearer ${env:"+value.String()+"}"))
}

func bearerToken(t *translation, to string, value gjson.Result) {
	t.set(to, rawjson.Marshal("Bearer "+t.rewrite(value.String(), true)))
}

// passVariables takes names, each alone or as {name, source}. A source other than "local" is another machine.
func passVariables(t *translation, _ string, value gjson.Result) {
	for _, variable := range value.Array() {
		if source := variable.Get("source").Str; source == "" || source == "local" {
			t.PassedVariables = append(t.PassedVariables, cmp.Or(variable.Str, variable.Get("name").Str))
		}
	}
}

// copyNames is copyValue for a list of strings, and ignores any other value.
func copyNames(t *translation, to string, value gjson.Result) {
	isOther := func(element gjson.Result) bool { return element.Type != gjson.String }
	if value.IsArray() && !slices.ContainsFunc(value.Array(), isOther) && t.values[to] == nil {
		copyValue(t, to, value)
	}
}

// addDenied adds to the entry's disabled tools, which it may have under our key too.
func addDenied(t *translation, _ string, value gjson.Result) {
	t.deniedTools = append(t.deniedTools, rawjson.Strings(value)...)
}

// copyTransport sets "type" only for SSE, since the tool falls back to that from HTTP as we do.
func copyTransport(t *translation, to string, value gjson.Result) {
	if value.Str == "sse" {
		copyValue(t, to, value)
	}
}

// negate turns "enabled" into "disabled". It copies what is not a boolean, for the reader to
// refuse.
func negate(t *translation, to string, value gjson.Result) {
	if !value.IsBool() {
		copyValue(t, to, value)
	} else if !value.Bool() {
		t.set(to, rawjson.Marshal(true))
	}
}

// millisecondsFrom converts milliseconds to seconds. It ignores a number below minimum.
func millisecondsFrom(minimum float64) conversion {
	return func(t *translation, to string, value gjson.Result) {
		if value.Type != gjson.Number {
			copyValue(t, to, value)
		} else if value.Num >= minimum {
			t.set(to, rawjson.Marshal(min(value.Num, 1e18)/1000))
		}
	}
}

// splitCommand splits an array into the program and its arguments.
func splitCommand(t *translation, to string, value gjson.Result) {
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

func refuseSandbox(t *translation, _ string, value gjson.Result) {
	if value.Bool() {
		t.Refusal = "it asks for a sandbox, which mcp-cli does not have"
	}
}
