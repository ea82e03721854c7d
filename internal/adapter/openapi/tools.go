package openapi

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
)

// operation is what it takes to turn a tool's arguments into a request.
type operation struct {
	Method     string      `json:"method"`
	Server     string      `json:"server,omitempty"`
	Path       string      `json:"path"`
	Accept     string      `json:"accept"`
	Parameters []parameter `json:"parameters,omitempty"`
	Body       *body       `json:"body,omitempty"`
	// Credentials names the security schemes to use. MissingCredentials names those that the
	// operation asks for and the entry has no value for.
	Credentials        []string `json:"signers,omitempty"`
	MissingCredentials []string `json:"lacking,omitempty"`
}

// tool returns how to call an endpoint, and its definition as a tool.
func (d *document) tool(e endpoint, defsBudget int) (*operation, json.RawMessage, error) {
	path, _, _ := strings.Cut(e.path, "#") // Some documents tell operations apart by it.
	path, patterns := cutPatterns(path)
	op := &operation{
		Method: e.method,
		Server: d.server(e),
		Path:   "/" + strings.TrimPrefix(path, "/"),
		Accept: d.accept(e),
	}
	op.Credentials, op.MissingCredentials = d.security(firstSet("security", e.fields, d.top))
	declared, err := d.parameters(e, op.Path)
	if err != nil {
		return nil, nil, err
	}
	var arguments schema.Builder
	needed := definitionSet{}
	taken := nameSet{}
	payload, err := d.payload(e, declared, needed)
	if err != nil {
		return nil, nil, err
	}
	if payload != nil {
		taken.unique("body")
	}
	for _, fields := range declared {
		p, schema := d.parameter(fields)
		if p.In == "body" || p.In == "formData" || d.isSupplied(p, op) {
			continue
		}
		if taken[p.Name] > 0 {
			p.Argument = taken.unique(p.Name + "_" + p.In)
		} else {
			taken.unique(p.Name)
		}
		converted := withDescription(d.convert(schema, needed, 0), fields["description"].Str)
		isRequired := p.In == "path" || fields["required"].Bool()
		if p.In == "path" {
			p.Steps = cmp.Or(patterns[p.Name], p.Steps)
		} else if isRequired {
			p.Default = impliedValue(converted)
		}
		op.Parameters = append(op.Parameters, p)
		arguments.Add(p.argument(), converted, isRequired && p.Default == nil)
	}
	if payload != nil {
		op.Body = &payload.body
		arguments.Add("body", withDescription(payload.schema, payload.description), payload.isRequired)
	}
	input := arguments.Closed()
	if len(needed) > 0 {
		input = input.With("$defs", d.defs(needed, defsBudget).JSON())
	}
	if op.Body != nil {
		input = op.Body.markFiles(input)
	}
	isReadOnly := e.method == http.MethodGet || e.method == http.MethodHead
	return op, schema.Define(e.name, e.description(), input, isReadOnly), nil
}

func (e endpoint) description() string {
	route := e.method + " " + e.path
	if e.fields["deprecated"].Bool() {
		route += " (deprecated)"
	}
	own := paragraphs(e.fields["summary"].Str, e.fields["description"].Str)
	return paragraphs(cmp.Or(own, paragraphs(e.shared["summary"].Str, e.shared["description"].Str)), route)
}

// accept returns the Accept header, which asks for JSON if a successful response may be that.
func (d *document) accept(e endpoint) string {
	offered := rawjson.Strings(firstSet("produces", e.fields, d.top).Result)
	for status, response := range e.fields["responses"].members() {
		if strings.HasPrefix(status, "2") {
			response, _ = d.resolve(response)
			for mediaType := range response.get("content").members() {
				offered = append(offered, mediaType)
			}
		}
	}
	offered = slices.DeleteFunc(offered, hasControl)
	if slices.Contains(offered, jsonType) {
		return jsonType
	}
	if i := slices.IndexFunc(offered, isJSON); i >= 0 {
		return offered[i]
	}
	return "*/*"
}
