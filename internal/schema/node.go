package schema

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// maxParts bounds how many subschemas describe one value, which keeps cycles
// and explosive compositions finite.
const maxParts = 64

// Node is the schema of one value. It sees through $ref and allOf. The zero
// Node allows anything.
type Node struct {
	// root is the whole schema, in which references are looked up.
	root *rawjson.Document
	// parts are a subschema and all that its $ref and allOf bring in. A value must fit each.
	parts []gjson.Result
	// branchOf is the JSON of the anyOf or oneOf that lists this node, if any.
	branchOf string
}

// NewNode returns the node at the root of a schema.
func NewNode(root gjson.Result) Node { return Node{root: &rawjson.Document{Root: root}}.child(root) }

// child returns the node of a subschema in the same root.
func (n Node) child(schema gjson.Result) Node {
	parts := []gjson.Result{schema}
	for i := 0; i < len(parts) && len(parts) < maxParts; i++ {
		if target := n.resolve(parts[i].Get("$ref").Str); target.IsObject() {
			parts = append(parts, target)
		}
		parts = append(parts, parts[i].Get("allOf").Array()...)
	}
	return Node{root: n.root, parts: parts}
}

// resolve follows a JSON pointer within the schema. Other documents are never fetched.
func (n Node) resolve(ref string) gjson.Result {
	pointer, isLocal := strings.CutPrefix(ref, "#")
	pointer, err := url.PathUnescape(pointer)
	if !isLocal || err != nil {
		return gjson.Result{}
	}
	return n.root.At(pointer)
}

// JSON returns the subschema as it is written. The node must not be the zero Node.
func (n Node) JSON() json.RawMessage { return rawjson.Bytes(n.parts[0]) }

// Get returns a keyword's value from the first part that has it.
func (n Node) Get(keyword string) gjson.Result {
	for _, part := range n.parts {
		if value := part.Get(keyword); value.Exists() && part.IsObject() {
			return value
		}
	}
	return gjson.Result{}
}

// getAll returns a keyword's value from each part that has it.
func (n Node) getAll(keyword string) (values []gjson.Result) {
	for _, part := range n.parts {
		if value := part.Get(keyword); value.Exists() && part.IsObject() {
			values = append(values, value)
		}
	}
	return values
}

// only returns the node of one of n's parts, without the others.
func (n Node) only(part gjson.Result) Node { return Node{root: n.root, parts: []gjson.Result{part}} }

// branches returns the members of anyOf and oneOf. It leaves out a union that the node is itself a
// member of, which comes back through allOf where a Pet is a Cat or a Dog, and each of those is a
// Pet.
func (n Node) branches() (branches []Node) {
	for _, union := range []gjson.Result{n.Get("anyOf"), n.Get("oneOf")} {
		if union.Raw == n.branchOf {
			continue
		}
		for _, schema := range union.Array() {
			branch := n.child(schema)
			branch.branchOf = union.Raw
			branches = append(branches, branch)
		}
	}
	return branches
}

// union returns a node that allows what any of the schemas does.
func (n Node) union(schemas []string) Node {
	schemas = slices.Compact(schemas)
	if len(schemas) == 1 {
		return n.child(gjson.Parse(schemas[0]))
	}
	return n.child(gjson.Parse(`{"anyOf":[` + strings.Join(schemas, ",") + "]}"))
}

// Variants returns the forms that the value may take, with nested unions
// flattened. A node without a union is its own only variant.
func (n Node) Variants() []Node {
	var variants []Node
	queue := []Node{n}
	for visited := 0; len(queue) > 0; visited++ {
		node := queue[0]
		queue = queue[1:]
		branches := node.branches()
		// Beside properties, a union only says which of them go together.
		if len(branches) == 0 || node.Get("properties").Exists() || visited >= maxParts {
			variants = append(variants, node)
			continue
		}
		if kind := node.Get("type"); kind.Exists() { // The type beside a union holds for each branch.
			for i := range branches {
				branches[i].parts = append(branches[i].parts, gjson.Parse(`{"type":`+kind.Raw+`}`))
			}
		}
		queue = append(branches, queue...)
	}
	return variants
}

// Types returns the JSON types that a variant allows, or none if it allows any.
func (n Node) Types() []string {
	kind := n.Get("type")
	switch {
	case kind.Type == gjson.String || kind.IsArray():
		return rawjson.Strings(kind)
	case n.Get("properties").IsObject():
		return []string{"object"}
	case n.Get("items").Exists():
		return []string{"array"}
	}
	return nil
}

// Choices returns the only values that a variant allows, if it lists them.
func (n Node) Choices() []gjson.Result {
	if constant := n.Get("const"); constant.Exists() {
		return []gjson.Result{constant}
	}
	return n.Get("enum").Array()
}

func (n Node) hasDefault() bool { return n.Get("default").Type != gjson.Null }

// tuple returns the schemas of the first elements of an array, if they have their own.
func (n Node) tuple() []gjson.Result {
	if items := n.Get("items"); items.IsArray() {
		return items.Array()
	}
	return n.Get("prefixItems").Array()
}

// Item returns the schema of an array's element at index.
func (n Node) Item(index int) Node {
	if tuple := n.tuple(); index < len(tuple) {
		return n.child(tuple[index])
	}
	return n.child(n.Get("items"))
}

// variant returns the first variant that has the given type.
func (n Node) variant(kind string) (Node, bool) {
	for _, variant := range n.Variants() {
		if slices.Contains(variant.Types(), kind) {
			return variant, true
		}
	}
	return Node{}, false
}

func (n Node) allows(kind string) bool {
	_, found := n.variant(kind)
	return found
}
