package schema

import (
	"slices"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// Property is a declared member of an object.
type Property struct {
	Node
	Name     string
	Required bool
}

// Properties returns an object's members in the schema's order. Those that
// only branches of a union declare come last, and are optional.
func (n Node) Properties() []Property { return n.propertiesFor(gjson.Result{}) }

// propertiesFor is Properties without the branches that an object rules out.
func (n Node) propertiesFor(object gjson.Result) []Property {
	const itself = 0 // the index of n among the nodes
	required := n.required()
	var properties []Property
	declaredBy := map[string]int{}         // the latest node that gave each name a schema
	branchSchemas := map[string][]string{} // one from each branch, for the names that n itself lacks
	for i, node := range append([]Node{n}, n.branches()...) {
		if i != itself && node.rulesOut(object) {
			continue
		}
		for _, part := range node.parts {
			for _, member := range rawjson.Members(rawjson.Bytes(part.Get("properties"))) {
				name := member.Key
				earlier, isDeclared := declaredBy[name]
				if !isDeclared {
					child := n.child(rawjson.Parse(member.Value))
					properties = append(properties, Property{Node: child, Name: name, Required: required[name]})
				} else if earlier == itself || earlier == i {
					continue
				}
				declaredBy[name] = i
				if i != itself {
					branchSchemas[name] = append(branchSchemas[name], string(member.Value))
				}
			}
		}
	}
	for i, property := range properties {
		if schemas := branchSchemas[property.Name]; len(schemas) > 1 {
			properties[i].Node = n.union(schemas)
		}
	}
	return properties
}

// required returns the set of names that the node's parts require.
func (n Node) required() map[string]bool {
	required := map[string]bool{}
	for _, part := range n.parts {
		for _, name := range part.Get("required").Array() {
			required[name.Str] = true
		}
	}
	return required
}

// rulesOut reports whether an object cannot be meant for this branch, because a member differs from
// the one value that the branch allows it. Such a constant is how unions tell their branches apart.
func (n Node) rulesOut(object gjson.Result) bool {
	if !object.IsObject() {
		return false
	}
	for _, part := range n.parts {
		for key, property := range part.Get("properties").All() {
			choices := n.child(property).Choices()
			if len(choices) != 1 {
				continue
			}
			given := object.Get(gjson.Escape(key.Str))
			if given.Exists() && !equal(choices[0], given) {
				return true
			}
		}
	}
	return false
}

func propertyNames(properties []Property) []string {
	names := make([]string, len(properties))
	for i, property := range properties {
		names[i] = property.Name
	}
	return names
}

// members returns the properties of every variant. One that several declare allows what any of them
// does.
func (n Node) members() []Property { return n.membersFor(gjson.Result{}) }

// membersFor is members without the variants that an object rules out.
func (n Node) membersFor(object gjson.Result) []Property {
	variants := n.Variants()
	if len(variants) == 1 && len(variants[0].branches()) == 0 {
		return variants[0].Properties()
	}
	var members []Property
	schemas := map[string][]string{}
	seen := map[string]bool{} // Unions may lead to one schema in many ways.
	for _, variant := range variants {
		for _, node := range append([]Node{variant}, variant.branches()...) {
			if seen[node.parts[0].Raw] || node.rulesOut(object) {
				continue
			}
			seen[node.parts[0].Raw] = true
			for _, property := range node.propertiesFor(object) {
				if schemas[property.Name] == nil {
					members = append(members, property)
				}
				schemas[property.Name] = append(schemas[property.Name], property.parts[0].Raw)
			}
		}
	}
	for i, member := range members {
		members[i].Node = n.union(schemas[member.Name])
	}
	return members
}

// isOpen reports whether a name that is not among members may be set.
func (n Node) isOpen(members []Property) bool {
	for _, variant := range n.Variants() {
		if types := variant.Types(); len(types) > 0 && !slices.Contains(types, "object") {
			continue
		}
		extra := variant.Get("additionalProperties")
		allowsMore := extra.IsObject() || extra.Bool() || variant.Get("patternProperties").Exists()
		if allowsMore || len(members) == 0 {
			return true
		}
	}
	return false
}

// extra returns the schema of the members that are not declared.
func (n Node) extra() Node {
	object, _ := n.variant("object")
	return n.child(object.Get("additionalProperties"))
}
