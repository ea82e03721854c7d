package schema

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// GuessNames returns, for each of a call's names, the declared name that it probably stands for,
// or "" if it needs none or none is likely. It is for suggestions only, and never goes by order:
// to=b from=a must not become source=b.
func (n Node) GuessNames(names []string) []string {
	guesses := make([]string, len(names))
	unset := n.requiredNames()
	var unguessed []int
	for i, name := range names {
		target, problem := n.Resolve(name)
		if !target.Declared {
			guesses[i] = n.nestedName(name)
			if guesses[i] == "" && problem != nil {
				guesses[i] = problem.SuggestedName
			}
			if guesses[i] == "" {
				unguessed = append(unguessed, i)
				continue
			}
			target, _ = n.Resolve(guesses[i])
		}
		given := target.Path.String() + "."
		unset = slices.DeleteFunc(unset, func(required string) bool { return strings.HasPrefix(required+".", given) })
	}

	// The other names may stand for the required ones that are still unset.
	isOnlyPair := len(unguessed) == 1 && len(unset) == 1
	for _, i := range unguessed {
		guesses[i] = onlyMatch(unset, func(required string) bool {
			return isOnlyPair || firstLetters(required) == firstLetters(names[i])
		})
	}
	for _, i := range unguessed {
		if guesses[i] == "" {
			guesses[i] = n.nameBeside(guesses, names[i])
		}
	}
	return guesses
}

// firstLetters returns the start of a name's last step, which old_string and oldText share.
func firstLetters(name string) string {
	last := text.Squash(name[strings.LastIndexByte(name, '.')+1:])
	return last[:min(len(last), 3)]
}

// nameBeside returns the path of a field called name in the same object as one of the siblings,
// or "". It places a field that several objects have.
func (n Node) nameBeside(siblings []string, name string) string {
	for _, sibling := range siblings {
		dot := strings.LastIndexByte(sibling, '.')
		if dot <= 0 {
			continue
		}
		if target, _ := n.Resolve(sibling[:dot+1] + name); target.Declared {
			return target.Path.String()
		}
	}
	return ""
}

// onlyMatch returns the name that matches, or "" unless there is exactly one.
func onlyMatch(names []string, matches func(string) bool) string {
	matching := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !matches(name) })
	if len(matching) != 1 {
		return ""
	}
	return matching[0]
}

// innerObject returns the schema of the object that holds a property's fields, and the prefix of
// their names. For a list that is its first element, as in "edits.0.".
func (p Property) innerObject() (string, Node) {
	if array, isArray := p.variant("array"); isArray {
		return p.Name + ".0.", array.Item(0)
	}
	return p.Name + ".", p.Node
}

// nestedName returns the path of the only field, one level down, that has this name, or "".
func (n Node) nestedName(name string) string {
	var names []string
	for _, property := range n.members() {
		prefix, object := property.innerObject()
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
		prefix, object := property.innerObject()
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
	isInValue := func(p Property) bool { return value.Get(gjson.Escape(p.Name)).Exists() }
	declaresSome := func(object Node) bool { return slices.ContainsFunc(object.members(), isInValue) }
	var names []string
	for _, property := range n.members() {
		_, object := property.innerObject()
		isItsList := value.IsArray() && property.allows("array")
		isItsObject := value.IsObject() && declaresSome(object) && !declaresSome(n)
		if isItsList || isItsObject {
			names = append(names, property.Name)
		}
	}
	if len(names) == 1 {
		return names[0]
	}
	return onlyMatch(names, func(name string) bool {
		target, _ := n.Resolve(name)
		return target.fits(target.toJSON(Setting{Value: data, IsFile: true}, 0))
	})
}

// AreArguments reports whether a value is an object of declared names, and so
// is meant as the arguments themselves.
func (n Node) AreArguments(value json.RawMessage) bool {
	members := rawjson.Members(value)
	declared := propertyNames(n.members())
	for _, member := range members {
		if !slices.Contains(declared, member.Key) {
			return false
		}
	}
	return len(members) > 0 && gjson.ValidBytes(value)
}

// unwrapped undoes a wrapper such as {"arguments": {…}}. It returns the arguments that an
// undeclared member holds, with the declared members beside it, or nil.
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

// Renamed returns an object of arguments taken out of its wrapper, or else with its members under
// the names that GuessNames gives. It returns nil if nothing would change. The names in given are
// those that the call sets outside the object.
func (n Node) Renamed(object json.RawMessage, given []string) json.RawMessage {
	members := rawjson.Members(object)
	if inner := n.unwrapped(members); inner != nil {
		return inner
	}
	var names []string
	for _, member := range members {
		names = append(names, member.Key)
	}
	var unmoved rawjson.Object
	var moved []Setting
	for i, guess := range n.GuessNames(append(names, given...))[:len(members)] {
		if target, _ := n.Resolve(guess); guess != "" && target.Declared {
			value := string(members[i].Value)
			moved = append(moved, Setting{Path: target.Path, Node: target.Node, Value: value, IsJSON: true})
		} else {
			unmoved = append(unmoved, members[i])
		}
	}
	if len(moved) == 0 {
		return nil
	}
	renamed, _ := Assign(unmoved.JSON(), moved)
	return renamed
}
