// Package yamljson reads YAML as JSON text.
package yamljson

import (
	"errors"
	"math/big"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
)

// maxAliasExpansion bounds what aliases add to a document, in bytes and values.
const maxAliasExpansion = 16 << 20

// Convert returns the first document as JSON. It keeps the order of keys and every digit.
func Convert(data []byte) ([]byte, error) {
	var root yaml.Node
	if err := yaml.Unmarshal(data, &root); err != nil {
		return nil, errors.New("it is not valid YAML: " + strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if len(root.Content) == 0 {
		return []byte("null"), nil
	}
	w := &yamlWriter{limit: maxAliasExpansion + 4*len(data)}
	w.write(root.Content[0], 0)
	if w.isOverLimit {
		return nil, fault.New(fault.TooLarge,
			"its YAML is over the limit of 10,000 levels, or of %d MiB for what aliases repeat", maxAliasExpansion>>20)
	}
	return w.out, nil
}

type yamlWriter struct {
	out []byte
	// merged counts the nodes that << has brought in. With the bytes of out, it must stay within limit.
	merged, limit int
	isOverLimit   bool
}

func (w *yamlWriter) withinLimits(depth int) bool {
	w.isOverLimit = w.isOverLimit || depth > rawjson.MaxDepth || len(w.out)+w.merged > w.limit
	return !w.isOverLimit
}

func (w *yamlWriter) write(node *yaml.Node, depth int) {
	if !w.withinLimits(depth) {
		return
	}
	switch node.Kind {
	case yaml.AliasNode:
		w.write(node.Alias, depth)
	case yaml.SequenceNode:
		w.out = append(w.out, '[')
		for i, element := range node.Content {
			if i > 0 {
				w.out = append(w.out, ',')
			}
			w.write(element, depth+1)
		}
		w.out = append(w.out, ']')
	case yaml.MappingNode:
		w.out = append(w.out, '{')
		w.writeMembers(node, map[string]bool{}, depth+1)
		w.out = append(w.out, '}')
	default:
		w.out = append(w.out, scalarToJSON(node)...)
	}
}

// writeMembers writes a mapping's own keys, and then those that << merges in.
func (w *yamlWriter) writeMembers(mapping *yaml.Node, written map[string]bool, depth int) {
	var sources []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := unaliased(pair[0]), unaliased(pair[1])
		switch {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			sources = append(sources, value.Content...)
		case key.Tag == "!!merge":
			sources = append(sources, value)
		case !written[key.Value] && w.withinLimits(depth):
			if len(written) > 0 {
				w.out = append(w.out, ',')
			}
			written[key.Value] = true
			w.out = append(append(w.out, rawjson.Marshal(key.Value)...), ':')
			w.write(value, depth)
		}
	}
	for _, source := range sources {
		source = unaliased(source)
		w.merged += 1 + len(source.Content)
		if source.Kind == yaml.MappingNode && w.withinLimits(depth) {
			w.writeMembers(source, written, depth+1)
		}
	}
}

func unaliased(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// scalarToJSON keeps as a string what only YAML 1.1 gives another type, such as dates, 007 and 1_000.
func scalarToJSON(node *yaml.Node) []byte {
	value := node.Value
	switch node.Tag {
	case "!!null":
		return []byte("null")
	case "!!bool":
		return rawjson.Marshal(strings.EqualFold(value, "true"))
	case "!!int", "!!float":
		if whole, ok := new(big.Int).SetString(value, 0); ok && strings.ContainsAny(value, "xo") {
			return []byte(whole.String())
		}
		value = strings.TrimSuffix(strings.TrimPrefix(value, "+"), ".")
		if strings.HasPrefix(strings.TrimPrefix(value, "-"), ".") {
			value = strings.Replace(value, ".", "0.", 1)
		}
		if gjson.Valid(value) {
			return []byte(value)
		}
	}
	return rawjson.Marshal(node.Value)
}
