package schema

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// Repair returns a list's entry as MCP's schema demands it, with a sentence for each change. Clients that check
// that schema reject a whole list for one member of the wrong type. Such a member is removed, or replaced if the
// entry needs it. Members that MCP does not define stay as they are.
func Repair(tool Tool) (entry json.RawMessage, problems []string) {
	var r repairer
	entry = r.repair(entryShape(tool.Kind), "", rawjson.Parse(tool.Listed()))
	if tool.Kind != Tools {
		return entry, r.problems
	}
	members := rawjson.Members(entry)
	if members.Get("inputSchema") == nil {
		if !tool.Input().Exists() {
			r.problems = append(r.problems, "inputSchema is missing")
		}
		return members.With("inputSchema", json.RawMessage(`{"type":"object"}`)).JSON(), r.problems
	}
	if input := members.Get("inputSchema"); rawjson.Get(input, "type").Str != "object" {
		r.problems = append(r.problems, `inputSchema.type is not "object"`)
		entry = members.With("inputSchema", rawjson.Members(input).With("type", "object").JSON()).JSON()
	}
	return entry, r.problems
}

// shape is what MCP allows in one place of an entry.
type shape struct {
	// want completes "X is not ...".
	want string
	fits func(gjson.Result) bool
	// members are the shapes of an object's known members, and element that of any other member or element.
	members map[string]shape
	element *shape
	// needs names the member without which an object is of no use.
	needs string
	// replace gives the value for one that does not fit. Without it, that value is removed.
	replace func(gjson.Result) string
}

func isString(value gjson.Result) bool { return value.Type == gjson.String }

func isNumber(value gjson.Result) bool { return value.Type == gjson.Number }

func objectOf(members map[string]shape) shape {
	return shape{want: "an object", fits: gjson.Result.IsObject, members: members}
}

func listOf(element shape) shape {
	return shape{want: "a list", fits: gjson.Result.IsArray, element: &element}
}

func either(first, second string) shape {
	fits := func(value gjson.Result) bool { return value.Str == first || value.Str == second }
	return shape{want: fmt.Sprintf("%q or %q", first, second), fits: fits}
}

func entryShape(kind Kind) shape {
	word := shape{want: "a string", fits: isString}
	flag := shape{want: "true or false", fits: gjson.Result.IsBool}
	icon := objectOf(map[string]shape{
		"src": word, "mimeType": word, "sizes": listOf(word), "theme": either("light", "dark"),
	})
	icon.needs = "src"
	members := map[string]shape{
		"name": word, "title": word, "description": word, "icons": listOf(icon), "_meta": objectOf(nil),
	}
	switch kind {
	case Tools:
		members["inputSchema"] = rootSchemaShape(word)
		members["outputSchema"] = rootSchemaShape(word)
		members["annotations"] = objectOf(map[string]shape{
			"title": word, "readOnlyHint": flag, "destructiveHint": flag, "idempotentHint": flag, "openWorldHint": flag,
		})
		members["execution"] = objectOf(map[string]shape{"taskSupport": word})
	case Prompts:
		argument := objectOf(map[string]shape{"name": word, "title": word, "description": word, "required": flag})
		argument.needs = "name"
		members["arguments"] = listOf(argument)
	case Resources:
		members["uri"] = word
		members["uriTemplate"] = word
		members["mimeType"] = word
		members["size"] = shape{want: "a number", fits: isNumber}
		members["annotations"] = objectOf(map[string]shape{
			"audience":     listOf(either("user", "assistant")),
			"priority":     {want: "a number from 0 to 1", fits: isPriority},
			"lastModified": {want: "a time with its zone", fits: isTime},
		})
	}
	return objectOf(members)
}

func rootSchemaShape(word shape) shape {
	property := objectOf(nil)
	property.replace = func(schema gjson.Result) string {
		if schema.Type == gjson.False {
			return `{"not":{}}`
		}
		return `{}`
	}
	properties := objectOf(nil)
	properties.element = &property
	return objectOf(map[string]shape{"$schema": word, "properties": properties, "required": listOf(word)})
}

func isPriority(value gjson.Result) bool { return isNumber(value) && value.Num >= 0 && value.Num <= 1 }

func isTime(value gjson.Result) bool {
	_, err := time.Parse(time.RFC3339, value.Str)
	return err == nil
}

type repairer struct{ problems []string }

// repair returns the value to keep, or nil. A value that needs no change keeps its text.
func (r *repairer) repair(allowed shape, path string, value gjson.Result) json.RawMessage {
	if !allowed.fits(value) {
		r.problems = append(r.problems, path+" is not "+allowed.want)
		if allowed.replace == nil {
			return nil
		}
		return json.RawMessage(allowed.replace(value))
	}
	if allowed.needs != "" && !isString(value.Get(allowed.needs)) {
		r.problems = append(r.problems, path+" has no "+allowed.needs)
		return nil
	}
	problemsBefore := len(r.problems)
	var repaired json.RawMessage
	if value.IsArray() {
		repaired = r.repairElements(*allowed.element, path, value)
	} else if allowed.members != nil || allowed.element != nil {
		repaired = r.repairMembers(allowed, path, value)
	}
	if len(r.problems) == problemsBefore {
		return rawjson.Bytes(value)
	}
	return repaired
}

func (r *repairer) repairElements(allowed shape, path string, list gjson.Result) json.RawMessage {
	var elements []json.RawMessage
	for i, element := range list.Array() {
		if repaired := r.repair(allowed, fmt.Sprintf("%s.%d", path, i), element); repaired != nil {
			elements = append(elements, repaired)
		}
	}
	return rawjson.Array(elements)
}

func (r *repairer) repairMembers(allowed shape, path string, object gjson.Result) json.RawMessage {
	members := rawjson.Members(rawjson.Bytes(object))
	for i, member := range members {
		inner, isKnown := allowed.members[member.Key]
		if allowed.element != nil {
			inner = *allowed.element
		} else if !isKnown {
			continue
		}
		members[i].Value = r.repair(inner, joinPath(path, member.Key), rawjson.Parse(member.Value))
	}
	return slices.DeleteFunc(members, func(member rawjson.Member) bool { return member.Value == nil }).JSON()
}

// joinPath names a member in a message.
func joinPath(path, key string) string {
	const maxKeyLength = 64
	key = text.Clip(key, maxKeyLength)
	if path == "" {
		return key
	}
	return path + "." + key
}
