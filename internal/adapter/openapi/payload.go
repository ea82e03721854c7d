package openapi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
)

// payload is an operation's request body, as the document describes it.
type payload struct {
	body
	schema      json.RawMessage
	description string
	isRequired  bool
}

// payload returns nil for an operation without a body.
func (d *document) payload(e endpoint, parameters []map[string]value, needed definitionSet) (*payload, error) {
	declared, err := d.resolve(e.fields["requestBody"])
	if err != nil {
		return nil, err
	}
	p := d.swaggerPayload(rawjson.Strings(firstSet("consumes", e.fields, d.top).Result), parameters, needed)
	if p == nil {
		if !declared.IsObject() {
			return nil, nil
		}
		p = d.requestBody(declared.fields(), needed)
	}
	if hasControl(p.MediaType) {
		return nil, fmt.Errorf("%q is no media type", p.MediaType)
	}
	if strings.Contains(p.MediaType, "*") { // A request must name one type, unless a file brings its own.
		kinds := schema.NewNode(rawjson.Parse(p.schema)).Types()
		isText := len(kinds) == 0 || kinds[0] == "string"
		switch {
		case isMultipart(p.MediaType):
			p.MediaType = multipartType
		case isJSON(p.MediaType) || !isText:
			p.MediaType = jsonType
		}
	}
	if !isJSON(p.MediaType) && !isForm(p.MediaType) {
		p.schema = fileSchema(p.schema)
		p.description = paragraphs(p.description, "Sent as it is, as "+p.MediaType+".")
	} else {
		p.FileTypes = nil
	}
	return p, nil
}

func (d *document) requestBody(fields map[string]value, needed definitionSet) *payload {
	var offered []string
	for mediaType := range fields["content"].members() {
		offered = append(offered, mediaType)
	}
	p := &payload{
		body:        body{MediaType: preferredMediaType(offered), FileTypes: offered},
		description: fields["description"].Str,
		isRequired:  fields["required"].Bool(),
	}
	media := fields["content"].fields()[p.MediaType]
	p.schema = d.convert(media.get("schema"), needed, 0)
	for name, encoding := range media.get("encoding").members() {
		rules := encoding.fields()
		field := parameter{Name: name}
		if rules["style"].Exists() || rules["explode"].Exists() || rules["allowReserved"].Exists() {
			field.setStyle(rules)
		} else {
			field.FileTypes = strings.Split(rules["contentType"].Str, ",")
			best := preferredMediaType(field.FileTypes)
			if !hasControl(best) && !strings.Contains(best, "*") {
				field.MediaType = strings.TrimSpace(best)
			}
		}
		p.Fields = append(p.Fields, field)
	}
	return p
}

// swaggerPayload gathers the parameters that are in "body" or "formData".
func (d *document) swaggerPayload(consumes []string, parameters []map[string]value, needed definitionSet) *payload {
	var form schema.Builder
	p := &payload{body: body{MediaType: formType}}
	for _, fields := range parameters {
		switch fields["in"].Str {
		case "body":
			return &payload{
				body:        body{MediaType: preferredMediaType(consumes), FileTypes: consumes},
				schema:      d.convert(fields["schema"], needed, 0),
				description: fields["description"].Str,
				isRequired:  fields["required"].Bool(),
			}
		case "formData":
			field, schema := d.parameter(fields)
			converted := withDescription(d.convert(schema, needed, 0), fields["description"].Str)
			form.Add(field.Name, converted, fields["required"].Bool())
			p.isRequired = p.isRequired || fields["required"].Bool()
			p.Fields = append(p.Fields, field)
			if fields["type"].Str == "file" || slices.ContainsFunc(consumes, isMultipart) {
				p.MediaType = multipartType
			}
		}
	}
	if p.Fields == nil {
		return nil
	}
	p.schema = form.Open().JSON()
	return p
}

// fileSchema returns the schema of a value that may be bytes, in place of another.
func fileSchema(replaced json.RawMessage) json.RawMessage {
	file := rawjson.Object{}.With("type", "string").With("format", schema.DataURL)
	if description := rawjson.Get(replaced, "description").Str; description != "" {
		file = file.With("description", description)
	}
	return file.JSON()
}

// markFiles notes which parts of a multipart body are files, and returns the
// tool's input schema with those marked.
func (b *body) markFiles(input rawjson.Object) rawjson.Object {
	if !isMultipart(b.MediaType) {
		return input
	}
	arguments := rawjson.Members(input.Get("properties"))
	whole := rawjson.Members(arguments.Get("body"))
	parts := rawjson.Members(whole.Get("properties"))
	all := schema.NewNode(rawjson.Parse(input.JSON())).Properties()
	for _, part := range all[len(all)-1].Properties() { // The body is the last argument.
		types := describePart(part.Node)
		if types.files == nil {
			continue
		}
		field := b.field(part.Name)
		field.IsFile = true
		field.OrText = types.hasText
		field.Style = ""
		field.MediaType = cmp.Or(field.MediaType, types.mediaType())
		b.Fields = append(slices.DeleteFunc(b.Fields, func(p parameter) bool { return p.Name == part.Name }), field)
		parts = parts.With(part.Name, types.schema(part.Node))
		whole = whole.With("properties", parts.JSON())
	}
	return input.With("properties", arguments.With("body", whole.JSON()).JSON())
}
