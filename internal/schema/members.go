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

// propertiesFor leaves out the branches that an object rules out.
func (n Node) propertiesFor(object gjson.Result) []Property {
	required := n.required()
	var properties []Property
	declarer, forms := map[string]int{}, map[string][]string{}
	for i, node := range append([]Node{n}, n.branches()...) {
		if i > 0 && node.rulesOut(object) {
			continue
		}
		for _, part := range node.parts {
			for _, member := range rawjson.Members(rawjson.Bytes(part.Get("properties"))) {
				last, seen := declarer[member.Key]
				if !seen {
					properties = append(properties, Property{n.child(rawjson.Parse(member.Value)), member.Key, required[member.Key]})
					declarer[member.Key] = i
				}
				if i > 0 && (!seen || last > 0 && last < i) {
					declarer[member.Key], forms[member.Key] = i, append(forms[member.Key], string(member.Value))
				}
			}
		}
	}
	for i, property := range properties {
		if len(forms[property.Name]) > 1 {
			properties[i].Node = n.union(forms[property.Name])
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

// rulesOut reports whether a member of an object lacks the one value that a
// branch allows it. Such a constant is how unions tell their branches apart.
func (n Node) rulesOut(object gjson.Result) bool {
	if !object.IsObject() {
		return false
	}
	for _, part := range n.parts {
		for key, property := range part.Get("properties").All() {
			if choices := n.child(property).Choices(); len(choices) == 1 {
				if given := object.Get(gjson.Escape(key.Str)); given.Exists() && !equal(choices[0], given) {
					return true
				}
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

// members are the properties of every variant. One that several declare is
// the union of those.
func (n Node) members() []Property { return n.membersFor(gjson.Result{}) }

// membersFor leaves out the variants that an object rules out.
func (n Node) membersFor(object gjson.Result) []Property {
	variants := n.Variants()
	if len(variants) == 1 && len(variants[0].branches()) == 0 {
		return variants[0].Properties()
	}
	var members []Property
	forms, seen := map[string][]string{}, map[string]bool{}
	for _, variant := range variants {
		for _, node := range append([]Node{variant}, variant.branches()...) {
			if seen[node.parts[0].Raw] || node.rulesOut(object) { // Unions may lead to one schema in many ways.
				continue
			}
			seen[node.parts[0].Raw] = true
			for _, property := range node.propertiesFor(object) {
				if forms[property.Name] == nil {
					members = append(members, property)
				}
				forms[property.Name] = append(forms[property.Name], property.parts[0].Raw)
			}
		}
	}
	for i, member := range members {
		members[i].Node = n.union(forms[member.Name])
	}
	return members
}

// isOpen reports whether a name that is not among members may be set.
func (n Node) isOpen(members []Property) bool {
	return slices.ContainsFunc(n.Variants(), func(variant Node) bool {
		extra, types := variant.Get("additionalProperties"), variant.Types()
		isObject := len(types) == 0 || slices.Contains(types, "object")
		return isObject && (len(members) == 0 || extra.IsObject() || extra.Bool() || variant.Get("patternProperties").Exists())
	})
}

// extra returns the schema of the members that are not declared.
func (n Node) extra() Node {
	object, _ := n.variant("object")
	return n.child(object.Get("additionalProperties"))
}
