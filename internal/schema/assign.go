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
	// Path and Node are where the value goes, and its schema; see [Node.Resolve].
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

// Assemble is Assign, and then Validate if isChecked. If the outcome does not fit, it tries once
// more, with each setting typed by the branch of a union that the other settings choose. So
// type=wait may decide whether value=5 is a number.
func (n Node) Assemble(object json.RawMessage, settings []Setting, isChecked bool) (json.RawMessage, *Problem) {
	attempt := func(settings []Setting) (json.RawMessage, *Problem) {
		arguments, problem := Assign(object, settings)
		if problem == nil && isChecked {
			problem = n.Validate(arguments)
		}
		return arguments, problem
	}
	arguments, problem := attempt(settings)
	if isChecked && problem == nil {
		return arguments, nil
	}
	canRetype := arguments != nil && len(settings) > 0 && n.mayHaveUnions()
	if !canRetype || n.fits(arguments) {
		return arguments, problem
	}
	retyped := slices.Clone(settings)
	assigned := rawjson.Parse(arguments)
	for i, setting := range settings {
		if node, found := n.at(setting.Path, assigned); found {
			retyped[i].Node = node
		}
	}
	return attempt(retyped)
}

// mayHaveUnions is a quick look at the whole schema's text, which spares most calls a second try.
func (n Node) mayHaveUnions() bool {
	if n.root == nil {
		return false
	}
	return strings.Contains(n.root.Root.Raw, `"oneOf"`) || strings.Contains(n.root.Root.Raw, `"anyOf"`)
}

// at returns the schema at a path, leaving out the branches of unions that the value rules out.
func (n Node) at(path Path, value gjson.Result) (Node, bool) {
	for _, step := range path {
		if array, isArray := n.variant("array"); step.IsIndex && isArray {
			index, _ := strconv.Atoi(step.Key)
			n = array.Item(index)
		} else {
			member, length := matchProperty(n.membersFor(value), step.Key)
			if length == 0 || length != len(step.Key) {
				return n, false
			}
			n = member.Node
		}
		value = value.Get(gjson.Escape(step.Key))
	}
	return n, true
}

// group holds the settings whose paths go on through one key.
type group struct {
	key      string
	settings []Setting
}

// assign writes settings over an earlier value. Their paths agree in the first depth steps, which
// lead to that value.
func assign(earlier json.RawMessage, settings []Setting, depth int) (json.RawMessage, *Problem) {
	whole, groups := groupByKey(settings, depth)
	if len(whole) == 1 {
		earlier = whole[0].Node.toJSON(whole[0], 0)
	} else if len(whole) > 1 {
		array, isArray := whole[0].Node.variant("array")
		if !isArray && whole[0].Node.Type(DefaultDetail) != "any" {
			return nil, &Problem{Name: whole[1].Typed, Reason: "is given twice, and takes one value"}
		}
		earlier = array.listFromRepeats(whole)
	}
	if len(groups) == 0 {
		return earlier, nil
	}
	isMember := func(g group) bool { return !g.settings[0].Path[depth].IsIndex }
	if slices.ContainsFunc(groups, isMember) {
		return assignMembers(rawjson.Members(earlier), groups, depth)
	}
	return assignElements(rawjson.Parse(earlier), groups, depth)
}

// groupByKey returns the settings whose paths end at depth, and groups the others by their next
// key, in the order of first use.
func groupByKey(settings []Setting, depth int) (whole []Setting, groups []group) {
	indexOf := map[string]int{}
	for _, setting := range settings {
		if len(setting.Path) == depth {
			whole = append(whole, setting)
			continue
		}
		key := setting.Path[depth].Key
		i, found := indexOf[key]
		if !found {
			i = len(groups)
			indexOf[key] = i
			groups = append(groups, group{key: key})
		}
		groups[i].settings = append(groups[i].settings, setting)
	}
	return whole, groups
}

func assignMembers(object rawjson.Object, groups []group, depth int) (json.RawMessage, *Problem) {
	earlier := map[string]json.RawMessage{}
	for _, member := range object {
		earlier[member.Key] = member.Value
	}
	var assigned rawjson.Object
	for _, g := range groups {
		value, problem := assign(earlier[g.key], g.settings, depth+1)
		if problem != nil {
			return nil, problem
		}
		assigned = append(assigned, rawjson.Member{Key: g.key, Value: value})
	}
	return object.WithAll(assigned).JSON(), nil
}

func assignElements(earlier gjson.Result, groups []group, depth int) (json.RawMessage, *Problem) {
	var elements []json.RawMessage
	if earlier.IsArray() {
		for element := range earlier.Values() {
			elements = append(elements, rawjson.Bytes(element))
		}
	}
	indexOf := func(g group) int {
		index, _ := strconv.Atoi(g.key)
		return index
	}
	slices.SortFunc(groups, func(a, b group) int { return indexOf(a) - indexOf(b) })
	for _, g := range groups {
		index := indexOf(g)
		if index > len(elements) {
			reason := "leaves a gap: the next index is " + strconv.Itoa(len(elements))
			return nil, &Problem{Name: g.settings[0].Typed, Reason: reason}
		}
		if index == len(elements) {
			elements = append(elements, nil)
		}
		element, problem := assign(elements[index], g.settings, depth+1)
		if problem != nil {
			return nil, problem
		}
		elements[index] = element
	}
	return rawjson.Array(elements), nil
}
