package openapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
)

// parameter says where a value goes, and how it is spelled there.
type parameter struct {
	// Argument is the tool's name for it, if that is not Name.
	Argument string `json:"argument,omitempty"`
	Name     string `json:"name"`
	In       string `json:"in,omitempty"`
	// Style is "" for a value that is written as its MediaType.
	Style         string `json:"style,omitempty"`
	MediaType     string `json:"mediaType,omitempty"`
	Explode       bool   `json:"explode,omitempty"`
	AllowReserved bool   `json:"allowReserved,omitempty"`
	IsFile        bool   `json:"isFile,omitempty"`
	// OrText makes only a data: URL a file.
	OrText bool `json:"orText,omitempty"`
	// FileTypes are the media types that a file may have in place of MediaType.
	FileTypes []string `json:"fileTypes,omitempty"`
	// Steps is the pattern of a value in the path whose slashes are not escaped.
	Steps string `json:"steps,omitempty"`
	// Default is sent if a call leaves the parameter out.
	Default json.RawMessage `json:"default,omitempty"`
}

func (p parameter) argument() string { return cmp.Or(p.Argument, p.Name) }

// parameterID is what makes a parameter unique within an operation.
type parameterID struct{ in, name string }

// parameters returns the fields of each parameter: the path's, overridden by
// the operation's. Those in the path are exactly what its template names.
func (d *document) parameters(e endpoint, path string) ([]map[string]value, error) {
	inTemplate := map[string]bool{}
	for _, name := range templateParts(path) {
		inTemplate[name] = name != ""
	}
	var all []map[string]value
	indexOf := map[parameterID]int{}
	for _, declared := range slices.Concat(e.shared["parameters"].elements(), e.fields["parameters"].elements()) {
		resolved, err := d.resolve(declared)
		if err != nil {
			return nil, err
		}
		fields := resolved.fields()
		id := parameterID{in: fields["in"].Str, name: parameterName(fields)}
		if err := checkParameter(id.name, id.in); err != nil {
			if fields["required"].Bool() {
				return nil, err
			}
			d.leaveOut(fmt.Sprintf("a parameter of %s %s", e.method, e.path), err)
			continue
		}
		if id.in == "header" {
			id.name = strings.ToLower(id.name)
		}
		if i, isKnown := indexOf[id]; isKnown {
			all[i] = fields
		} else if id.in != "path" || inTemplate[id.name] {
			indexOf[id] = len(all)
			all = append(all, fields)
		}
	}
	// A name in the template that is not declared is a string.
	for _, name := range templateParts(path) {
		id := parameterID{in: "path", name: name}
		if _, isKnown := indexOf[id]; !isKnown && name != "" {
			implied := rawjson.Object{}.With("name", name).With("in", "path").With("type", "string").JSON()
			indexOf[id] = len(all)
			all = append(all, value{Result: rawjson.Parse(implied)}.fields())
		}
	}
	return all, nil
}

// parameterName drops the pattern that some documents repeat in the name of a path's parameter.
func parameterName(fields map[string]value) string {
	name := fields["name"].String()
	if fields["in"].Str == "path" {
		name, _ = splitVariable(name)
	}
	return name
}

// impliedValue returns the default or the only choice of a converted schema, or nil.
func impliedValue(converted json.RawMessage) json.RawMessage {
	node := schema.NewNode(rawjson.Parse(converted))
	if fallback := node.Get("default"); fallback.Type != gjson.Null {
		return rawjson.Bytes(fallback)
	}
	choices := node.Choices()
	if len(node.Variants()) == 1 && len(choices) == 1 && choices[0].Type != gjson.Null {
		return rawjson.Bytes(choices[0])
	}
	return nil
}

func checkParameter(name, in string) error {
	switch {
	case name == "" && in != "body":
		return errors.New(`a parameter has no "name"`)
	case !slices.Contains([]string{"path", "query", "header", "cookie", "body", "formData"}, in):
		return fmt.Errorf(`parameter %q has no known place in "in"`, name)
	case in == "header" && !protocol.IsToken(name):
		return fmt.Errorf("%q cannot be the name of a header", name)
	}
	return nil
}

// parameter returns how a parameter is sent, and its schema.
func (d *document) parameter(fields map[string]value) (parameter, value) {
	p := parameter{Name: parameterName(fields), In: fields["in"].Str}
	if p.In == "path" && fields["x-ms-skip-url-encoding"].Bool() {
		p.Steps = anySteps
	}
	for mediaType, media := range fields["content"].members() {
		p.MediaType = mediaType
		return p, media.get("schema")
	}
	p.setStyle(fields)
	if fields["schema"].Exists() {
		return p, fields["schema"]
	}
	// Swagger has the schema's keywords in the parameter itself.
	var schema rawjson.Object
	ownKeys := strings.Fields("name in description required allowEmptyValue style explode allowReserved")
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(fields))) {
		if !slices.Contains(ownKeys, key) {
			schema = append(schema, rawjson.Member{Key: key, Value: rawjson.Bytes(fields[key].Result)})
		}
	}
	if fields["type"].Str == "file" {
		schema = schema.With("format", "binary")
	}
	if d.isSwagger {
		format := fields["collectionFormat"].Str
		styles := map[string]string{"ssv": "spaceDelimited", "tsv": "tabDelimited", "pipes": "pipeDelimited"}
		p.Style = cmp.Or(styles[format], p.Style)
		p.Explode = format == "multi"
	}
	return p, value{rawjson.Parse(schema.JSON()), fields["in"].file}
}

func (p *parameter) setStyle(fields map[string]value) {
	defaultStyle := "form"
	if p.In == "path" || p.In == "header" {
		defaultStyle = "simple"
	}
	p.Style = cmp.Or(fields["style"].Str, defaultStyle)
	p.Explode = p.Style == "form"
	if explode := fields["explode"]; explode.Type != gjson.Null {
		p.Explode = explode.Bool()
	}
	p.AllowReserved = fields["allowReserved"].Bool() && p.In != "path" && p.In != "cookie"
}

// isSupplied reports whether a parameter's value is ours to supply, so that it is no argument. That
// is a credential, which it then adds to op, or a reserved header.
func (d *document) isSupplied(p parameter, op *operation) bool {
	isCredential := false
	for _, name := range slices.Sorted(maps.Keys(d.schemes)) {
		if s := d.schemes[name]; s.In == p.In && strings.EqualFold(s.Name, p.Name) && s.Prefix == "" {
			isCredential = true
			if d.entry.Auth[name] != "" && !slices.Contains(op.Credentials, name) {
				op.Credentials = append(op.Credentials, name)
			}
		}
	}
	return isCredential || p.In == "header" && d.isReservedHeader(p.Name)
}

// isReservedHeader reports whether the entry sets a header, or it is one that frames or
// authorizes a request.
func (d *document) isReservedHeader(name string) bool {
	reserved := strings.Fields("Accept Content-Type Authorization Proxy-Authorization Cookie " +
		"Host Content-Length Transfer-Encoding Connection Upgrade")
	reserved = slices.AppendSeq(reserved, maps.Keys(d.entry.Headers))
	return slices.ContainsFunc(reserved, func(other string) bool { return strings.EqualFold(other, name) })
}
