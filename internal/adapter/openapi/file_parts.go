package openapi

import (
	"encoding/json"
	"slices"
	"strings"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
)

// partTypes says what a part of a multipart body may be, through any anyOf or oneOf.
type partTypes struct {
	// types are the JSON types of the whole.
	types []string
	// files are the schemas, of the whole or of its elements, that mean bytes.
	files []schema.Node
	// hasText is set if a string may also be no file.
	hasText bool
}

func describePart(part schema.Node) (f partTypes) {
	for _, variant := range alternatives(part) {
		types := variant.Types()
		if slices.Contains(types, "array") {
			for _, item := range alternatives(variant.Item(0)) {
				f.add(item, len(variant.Item(0).Variants()) == 1)
			}
		} else {
			isFile := f.add(variant, len(part.Variants()) == 1)
			if isFile && len(types) == 0 {
				types = []string{"string"}
			}
		}
		if part.Get("nullable").Bool() || variant.Get("nullable").Bool() {
			types = append(types, "null")
		}
		for _, kind := range types {
			if !slices.Contains(f.types, kind) {
				f.types = append(f.types, kind)
			}
		}
	}
	return f
}

// alternatives returns a node's variants, or the node itself if it says for them all that they are bytes.
func alternatives(node schema.Node) []schema.Node {
	isArray := func(n schema.Node) bool { return slices.Contains(n.Types(), "array") }
	if isBytes(node, false) && !slices.ContainsFunc(node.Variants(), isArray) {
		return []schema.Node{node}
	}
	return node.Variants()
}

// add records a variant, and reports whether it is a file. isOnly says that it has no siblings.
func (f *partTypes) add(variant schema.Node, isOnly bool) bool {
	if isBytes(variant, isOnly) {
		f.files = append(f.files, variant)
		return true
	}
	f.hasText = f.hasText || slices.Contains(variant.Types(), "string")
	return false
}

// isBytes reports whether a schema means raw bytes. Before OpenAPI 3.1 a format says so. Since
// then it is a media type without an encoding or a schema, or no type in the only variant.
func isBytes(node schema.Node, isOnly bool) bool {
	if node.Get("format").Str == "binary" {
		return true
	}
	if node.Get("contentEncoding").Exists() || node.Get("contentSchema").Exists() {
		return false
	}
	hasNoType := isOnly && len(node.Types()) == 0 && len(node.Choices()) == 0
	return hasNoType || node.Get("contentMediaType").Exists()
}

// mediaType returns the one that all files have, or "" to go by each file's name.
func (f partTypes) mediaType() string {
	first := f.files[0].Get("contentMediaType").Str
	differs := func(n schema.Node) bool { return n.Get("contentMediaType").Str != first }
	if first == bytesType || strings.Contains(first, "*") || slices.ContainsFunc(f.files, differs) {
		return ""
	}
	return first
}

// schema returns the part's schema without unions, and with its files marked.
func (f partTypes) schema(part schema.Node) json.RawMessage {
	marked := rawjson.Object{}.With("type", f.types)
	if len(f.types) == 1 {
		marked = marked.With("type", f.types[0])
	}
	if slices.Contains(f.types, "string") {
		marked = marked.With("format", schema.DataURL)
	}
	if slices.Contains(f.types, "array") {
		marked = marked.With("items", fileSchema(nil))
	}
	for _, node := range append(part.Variants(), part) {
		for _, keyword := range []string{"description", "minItems", "maxItems"} {
			if value := node.Get(keyword); value.Exists() {
				marked = marked.With(keyword, json.RawMessage(value.Raw))
			}
		}
	}
	return marked.JSON()
}
