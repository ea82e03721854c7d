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
	// Signers are the security schemes to use. Lacking are those that the
	// operation asks for and the entry has no value for.
	Signers []string `json:"signers,omitempty"`
	Lacking []string `json:"lacking,omitempty"`
}

// tool returns an endpoint's plan and its definition as a tool.
func (d *document) tool(e endpoint, defsBudget int) (*operation, json.RawMessage, error) {
	path, _, _ := strings.Cut(e.path, "#") // Some documents tell operations apart by it.
	plan := &operation{Method: e.method, Server: d.server(e), Path: "/" + strings.TrimPrefix(path, "/"), Accept: d.accept(e)}
	plan.Signers, plan.Lacking = d.security(inherited("security", e.fields, d.top))
	declared, err := d.parameters(e, plan.Path)
	if err != nil {
		return nil, nil, err
	}
	var arguments schema.Builder
	needed, taken := needs{}, names{}
	payload, err := d.payload(e, declared, needed)
	if err != nil {
		return nil, nil, err
	} else if payload != nil {
		taken.unique("body")
	}
	for _, fields := range declared {
		p, schema := d.parameter(fields)
		if p.In == "body" || p.In == "formData" || d.isSupplied(p, plan) {
			continue
		}
		if taken[p.Name] > 0 {
			p.Argument = taken.unique(p.Name + "_" + p.In)
		} else {
			taken.unique(p.Name)
		}
		plan.Parameters = append(plan.Parameters, p)
		arguments.Add(p.argument(), described(d.convert(schema, needed, 0), fields["description"].Str), p.In == "path" || fields["required"].Bool())
	}
	if payload != nil {
		plan.Body = &payload.body
		arguments.Add("body", described(payload.schema, payload.description), payload.isRequired)
	}
	input := arguments.Closed()
	if len(needed) > 0 {
		input = input.With("$defs", d.defs(needed, defsBudget).JSON())
	}
	if plan.Body != nil {
		input = plan.Body.markFiles(input)
	}
	isReadOnly := e.method == http.MethodGet || e.method == http.MethodHead
	return plan, schema.Define(e.name, e.description(), input, isReadOnly), nil
}

func (e endpoint) description() string {
	route := e.method + " " + e.path
	if e.fields["deprecated"].Bool() {
		route += " (deprecated)"
	}
	own := paragraphs(e.fields["summary"].Str, e.fields["description"].Str)
	return paragraphs(cmp.Or(own, paragraphs(e.shared["summary"].Str, e.shared["description"].Str)), route)
}

// accept asks for JSON where success may come as that.
func (d *document) accept(e endpoint) string {
	offered := rawjson.Strings(inherited("produces", e.fields, d.top).Result)
	for status, response := range e.fields["responses"].members() {
		if strings.HasPrefix(status, "2") {
			response, _ = d.resolve(response)
			for mediaType := range response.get("content").members() {
				offered = append(offered, mediaType)
			}
		}
	}
	if offered = slices.DeleteFunc(offered, hasControl); slices.Contains(offered, jsonType) {
		return jsonType
	} else if i := slices.IndexFunc(offered, isJSON); i >= 0 {
		return offered[i]
	}
	return "*/*"
}
