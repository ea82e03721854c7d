package schema

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// GuessNames returns, for each of a call's names, the declared name that it probably
// stands for, or "" if it needs none or none is likely. It is for suggestions
// only, and never goes by order: to=b from=a must not become source=b.
func (n Node) GuessNames(names []string) []string {
	meant, lacking := make([]string, len(names)), n.requiredNames()
	var unknown []int
	for i, name := range names {
		target, problem := n.Resolve(name)
		if !target.Declared {
			if meant[i] = n.nested(name); meant[i] == "" && problem != nil {
				meant[i] = problem.MeantName
			}
			if meant[i] == "" {
				unknown = append(unknown, i)
				continue
			}
			target, _ = n.Resolve(meant[i])
		}
		given := target.Path.String() + "."
		lacking = slices.DeleteFunc(lacking, func(required string) bool { return strings.HasPrefix(required+".", given) })
	}
	start := func(name string) string { // what old_string and oldText share
		last := text.Squash(name[strings.LastIndexByte(name, '.')+1:])
		return last[:min(len(last), 3)]
	}
	for _, i := range unknown {
		isOnlyPair := len(unknown) == 1 && len(lacking) == 1
		meant[i] = only(lacking, func(required string) bool { return isOnlyPair || start(required) == start(names[i]) })
	}
	for _, i := range unknown { // A field that several objects have goes where its neighbours went.
		for _, neighbour := range meant {
			if dot := strings.LastIndexByte(neighbour, '.'); dot > 0 && meant[i] == "" {
				if target, _ := n.Resolve(neighbour[:dot+1] + names[i]); target.Declared {
					meant[i] = target.Path.String()
				}
			}
		}
	}
	return meant
}

// only returns the one name that suits, or "".
func only(names []string, suits func(string) bool) string {
	if names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !suits(name) }); len(names) == 1 {
		return names[0]
	}
	return ""
}

// inside returns the start of the names of a property's fields, which for a
// list are those of its first element, and their object.
func (p Property) inside() (string, Node) {
	if array, isArray := p.variant("array"); isArray {
		return p.Name + ".0.", array.Item(0)
	}
	return p.Name + ".", p.Node
}

// nested returns the only field, one level down, that has this name, or "".
func (n Node) nested(name string) string {
	var names []string
	for _, property := range n.members() {
		prefix, object := property.inside()
		if field, length := matchProperty(object.members(), name); length > 0 {
			names = append(names, prefix+field.Name+name[length:])
		}
	}
	if len(names) != 1 {
		return ""
	}
	return names[0]
}

// requiredNames returns what a call must set, down to one level of fields.
func (n Node) requiredNames() (names []string) {
	isOptional := func(p Property) bool { return !p.Required || p.hasDefault() }
	for _, property := range slices.DeleteFunc(n.Properties(), isOptional) {
		prefix, object := property.inside()
		fields := slices.DeleteFunc(object.Properties(), isOptional)
		for _, field := range fields {
			names = append(names, prefix+field.Name)
		}
		if len(fields) == 0 {
			names = append(names, property.Name)
		}
	}
	return names
}

// ParameterFor returns the parameter whose value was given in place of all the
// arguments, as a list, an element or JSON lines. It may be "".
func (n Node) ParameterFor(data string) string {
	first := jsonValues(data, 1)
	if len(first) == 0 || !gjson.Valid(first[0]) {
		return ""
	}
	value := gjson.Parse(first[0])
	declaresSome := func(object Node) bool {
		return slices.ContainsFunc(object.members(), func(p Property) bool { return value.Get(gjson.Escape(p.Name)).Exists() })
	}
	var names []string
	for _, property := range n.members() {
		if _, object := property.inside(); value.IsArray() && property.allows("array") || value.IsObject() && declaresSome(object) && !declaresSome(n) {
			names = append(names, property.Name)
		}
	}
	return only(names, func(name string) bool {
		target, _ := n.Resolve(name)
		return len(names) == 1 || target.fits(target.typed(Setting{Value: data, IsFile: true}, 0))
	})
}

// AreArguments reports whether a value is an object of declared names, and so
// is meant as the arguments themselves.
func (n Node) AreArguments(value json.RawMessage) bool {
	members, declared := rawjson.Members(value), propertyNames(n.members())
	return len(members) > 0 && gjson.ValidBytes(value) &&
		!slices.ContainsFunc(members, func(member rawjson.Member) bool { return !slices.Contains(declared, member.Key) })
}

// unwrapped returns the arguments that an undeclared member holds, with the
// declared members beside it, or nil.
func (n Node) unwrapped(members rawjson.Object) json.RawMessage {
	isUndeclared := func(member rawjson.Member) bool {
		target, _ := n.Resolve(member.Key)
		return !target.Declared
	}
	for _, member := range members {
		if isUndeclared(member) && n.AreArguments(member.Value) {
			return slices.DeleteFunc(slices.Clone(members), isUndeclared).WithAll(rawjson.Members(member.Value)).JSON()
		}
	}
	return nil
}

// Renamed returns an object of arguments out of its wrapper, or with its members
// where they were GuessNames. It is nil if none moves. The given names are set beside it.
func (n Node) Renamed(object json.RawMessage, given []string) json.RawMessage {
	members := rawjson.Members(object)
	if inner := n.unwrapped(members); inner != nil {
		return inner
	}
	var names []string
	for _, member := range members {
		names = append(names, member.Key)
	}
	var kept rawjson.Object
	var moved []Setting
	for i, meant := range n.GuessNames(append(names, given...))[:len(members)] {
		if target, _ := n.Resolve(meant); meant != "" && target.Declared {
			moved = append(moved, Setting{Path: target.Path, Node: target.Node, Value: string(members[i].Value), IsJSON: true})
		} else {
			kept = append(kept, members[i])
		}
	}
	if len(moved) == 0 {
		return nil
	}
	renamed, _ := Assign(kept.JSON(), moved)
	return renamed
}
