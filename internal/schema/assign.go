package schema

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// Setting is one name=value or --name value of a command line.
type Setting struct {
	Path Path
	Node Node
	// Typed is the name as the caller wrote it.
	Typed string
	Value string
	// IsFile marks the content of a file, and IsJSON a value that is JSON already.
	IsFile, IsJSON bool
}

// Assign returns a JSON object with the settings written over it, each typed
// by its schema.
func Assign(object json.RawMessage, settings []Setting) (json.RawMessage, *Problem) {
	if len(settings) == 0 {
		return object, nil
	}
	return assign(object, settings, 0)
}

// Assemble is Assign, and then Validate if isChecked. Where the outcome does not
// fit, each setting is typed anew by the branch of a union that its neighbours
// choose, as type=wait does for value=5.
func (n Node) Assemble(object json.RawMessage, settings []Setting, isChecked bool) (json.RawMessage, *Problem) {
	attempt := func(settings []Setting) (json.RawMessage, *Problem) {
		arguments, problem := Assign(object, settings)
		if problem == nil && isChecked {
			problem = n.Validate(arguments)
		}
		return arguments, problem
	}
	arguments, problem := attempt(settings)
	isValid := isChecked && problem == nil
	if isValid || arguments == nil || len(settings) == 0 || !n.mentionsUnions() || n.fits(arguments) {
		return arguments, problem
	}
	retyped, assigned := slices.Clone(settings), rawjson.Parse(arguments)
	for i, setting := range settings {
		if node, found := n.at(setting.Path, assigned); found {
			retyped[i].Node = node
		}
	}
	return attempt(retyped)
}

func (n Node) mentionsUnions() bool {
	return n.root != nil && (strings.Contains(n.root.Root.Raw, `"oneOf"`) || strings.Contains(n.root.Root.Raw, `"anyOf"`))
}

// at returns the schema of what a path leads to in a value.
func (n Node) at(path Path, value gjson.Result) (Node, bool) {
	for _, step := range path {
		if array, isArray := n.variant("array"); step.IsIndex && isArray {
			index, _ := strconv.Atoi(step.Key)
			n = array.Item(index)
		} else if member, length := matchProperty(n.membersFor(value), step.Key); length == len(step.Key) && length > 0 {
			n = member.Node
		} else {
			return n, false
		}
		value = value.Get(gjson.Escape(step.Key))
	}
	return n, true
}

// assign takes the settings whose paths agree in their first depth steps.
func assign(earlier json.RawMessage, settings []Setting, depth int) (json.RawMessage, *Problem) {
	var own []Setting
	var keys []string
	below := map[string][]Setting{}
	for _, setting := range settings {
		if len(setting.Path) == depth {
			own = append(own, setting)
			continue
		}
		key := setting.Path[depth].Key
		if below[key] == nil {
			keys = append(keys, key)
		}
		below[key] = append(below[key], setting)
	}
	if len(own) == 1 {
		earlier = own[0].Node.typed(own[0], 0)
	} else if len(own) > 1 {
		array, isArray := own[0].Node.variant("array")
		if !isArray && own[0].Node.Type(DefaultDetail) != "any" {
			return nil, &Problem{Name: own[1].Typed, Reason: "is given twice, and takes one value"}
		}
		earlier = array.repeated(own)
	}
	switch {
	case len(keys) == 0:
		return earlier, nil
	case slices.ContainsFunc(keys, func(key string) bool { return !below[key][0].Path[depth].IsIndex }):
		return assignMembers(rawjson.Members(earlier), keys, below, depth)
	}
	return assignElements(earlier, keys, below, depth)
}

func assignMembers(object rawjson.Object, keys []string, below map[string][]Setting, depth int) (json.RawMessage, *Problem) {
	earlier := map[string]json.RawMessage{}
	for _, member := range object {
		earlier[member.Key] = member.Value
	}
	var assigned rawjson.Object
	for _, key := range keys {
		value, problem := assign(earlier[key], below[key], depth+1)
		if problem != nil {
			return nil, problem
		}
		assigned = append(assigned, rawjson.Member{Key: key, Value: value})
	}
	return object.WithAll(assigned).JSON(), nil
}

func assignElements(earlier json.RawMessage, keys []string, below map[string][]Setting, depth int) (json.RawMessage, *Problem) {
	var elements []json.RawMessage
	if array := rawjson.Parse(earlier); array.IsArray() {
		for element := range array.Values() {
			elements = append(elements, rawjson.Bytes(element))
		}
	}
	number := func(key string) int {
		index, _ := strconv.Atoi(key)
		return index
	}
	slices.SortFunc(keys, func(a, b string) int { return number(a) - number(b) })
	for _, key := range keys {
		index, problem := number(key), (*Problem)(nil)
		if index > len(elements) {
			return nil, &Problem{Name: below[key][0].Typed, Reason: "leaves a gap: the next index is " + strconv.Itoa(len(elements))}
		} else if index == len(elements) {
			elements = append(elements, nil)
		}
		if elements[index], problem = assign(elements[index], below[key], depth+1); problem != nil {
			return nil, problem
		}
	}
	return rawjson.Array(elements), nil
}
