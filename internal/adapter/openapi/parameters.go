package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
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
}

func (p parameter) argument() string { return cmp.Or(p.Argument, p.Name) }

// parameters returns the fields of each parameter: the path's, overridden by
// the operation's. Those in the path are exactly what its template names.
func (d *document) parameters(e endpoint, path string) (all []map[string]value, err error) {
	placeholders := map[string]bool{}
	for _, name := range templateParts(path) {
		placeholders[name] = name != ""
	}
	places := map[[2]string]int{}
	for _, declared := range slices.Concat(e.shared["parameters"].elements(), e.fields["parameters"].elements()) {
		if declared, err = d.resolve(declared); err != nil {
			return nil, err
		}
		fields := declared.fields()
		name, in := fields["name"].String(), fields["in"].Str
		if flaw := checkParameter(name, in); flaw != nil && fields["required"].Bool() {
			return nil, flaw
		} else if flaw != nil {
			d.leaveOut(fmt.Sprintf("a parameter of %s %s", e.method, e.path), flaw)
			continue
		}
		if in == "header" {
			name = strings.ToLower(name)
		}
		if i, isKnown := places[[2]string{in, name}]; isKnown {
			all[i] = fields
		} else if in != "path" || placeholders[name] {
			places[[2]string{in, name}], all = len(all), append(all, fields)
		}
	}
	for _, name := range templateParts(path) {
		if _, isKnown := places[[2]string{"path", name}]; !isKnown && name != "" {
			made := rawjson.Object{}.With("name", name).With("in", "path").With("type", "string").JSON()
			places[[2]string{"path", name}], all = len(all), append(all, value{Result: rawjson.Parse(made)}.fields())
		}
	}
	return all, nil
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
	p := parameter{Name: fields["name"].String(), In: fields["in"].Str}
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
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(fields))) {
		if !slices.Contains(strings.Fields("name in description required allowEmptyValue style explode allowReserved"), key) {
			schema = append(schema, rawjson.Member{Key: key, Value: rawjson.Bytes(fields[key].Result)})
		}
	}
	if fields["type"].Str == "file" {
		schema = schema.With("format", "binary")
	}
	if d.isSwagger {
		format := fields["collectionFormat"].Str
		p.Style = cmp.Or(map[string]string{"ssv": "spaceDelimited", "tsv": "tabDelimited", "pipes": "pipeDelimited"}[format], p.Style)
		p.Explode = format == "multi"
	}
	return p, value{rawjson.Parse(schema.JSON()), fields["in"].file}
}

func (p *parameter) setStyle(fields map[string]value) {
	usual := "form"
	if p.In == "path" || p.In == "header" {
		usual = "simple"
	}
	p.Style = cmp.Or(fields["style"].Str, usual)
	p.Explode = fields["explode"].Bool() || p.Style == "form" && fields["explode"].Type == gjson.Null
	p.AllowReserved = fields["allowReserved"].Bool() && p.In != "path" && p.In != "cookie"
}

// isSupplied reports whether a parameter is no argument: a credential, which
// then joins the plan, a header of the entry's, or one that frames the request.
func (d *document) isSupplied(p parameter, plan *operation) bool {
	isCredential := false
	for _, name := range slices.Sorted(maps.Keys(d.schemes)) {
		if s := d.schemes[name]; s.In == p.In && strings.EqualFold(s.Name, p.Name) && s.Prefix == "" {
			isCredential = true
			if d.entry.Auth[name] != "" && !slices.Contains(plan.Signers, name) {
				plan.Signers = append(plan.Signers, name)
			}
		}
	}
	reserved := strings.Fields("Accept Content-Type Authorization Proxy-Authorization Cookie Host Content-Length Transfer-Encoding Connection Upgrade")
	isNamed := func(name string) bool { return strings.EqualFold(name, p.Name) }
	return isCredential || p.In == "header" && slices.ContainsFunc(slices.AppendSeq(reserved, maps.Keys(d.entry.Headers)), isNamed)
}
