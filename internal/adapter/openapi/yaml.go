package openapi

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

// mostAliased bounds what aliases add to a document, in bytes and values.
const mostAliased = 16 << 20

// yamlToJSON keeps the order of keys and every digit.
func yamlToJSON(data []byte) ([]byte, error) {
	var root yaml.Node
	if err := yaml.Unmarshal(data, &root); err != nil {
		return nil, errors.New("it is not valid YAML: " + strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if len(root.Content) == 0 {
		return []byte("null"), nil
	}
	w := &yamlWriter{limit: mostAliased + 4*len(data)}
	w.write(root.Content[0], 0)
	if w.isOver {
		return nil, fault.New(fault.TooLarge, "its YAML is over the limit of 10,000 levels, or of %d MiB for what aliases repeat", mostAliased>>20)
	}
	return w.out, nil
}

type yamlWriter struct {
	out           []byte
	merged, limit int
	isOver        bool
}

func (w *yamlWriter) mayGoOn(depth int) bool {
	w.isOver = w.isOver || depth > rawjson.MaxDepth || len(w.out)+w.merged > w.limit
	return !w.isOver
}

func (w *yamlWriter) write(node *yaml.Node, depth int) {
	if !w.mayGoOn(depth) {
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
		switch key, value := unaliased(pair[0]), unaliased(pair[1]); {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			sources = append(sources, value.Content...)
		case key.Tag == "!!merge":
			sources = append(sources, value)
		case !written[key.Value] && w.mayGoOn(depth):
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
		if source.Kind == yaml.MappingNode && w.mayGoOn(depth) {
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

// scalarToJSON leaves as text what only YAML 1.1 takes for more: dates, 007, 1_000.
func scalarToJSON(node *yaml.Node) []byte {
	switch value := node.Value; node.Tag {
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
