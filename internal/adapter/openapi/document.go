package openapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/store"
	"mcp-cli/internal/text"
)

const (
	mostOperations = 100_000
	mostWarnings   = 50
	// The bytes of $defs that one tool may have, and all of them together.
	mostDefs, mostDefsInAll = 1 << 20, 64 << 20
)

// document is an OpenAPI document while it is turned into tools.
type document struct {
	converter
	top       map[string]value
	isSwagger bool
	schemes   map[string]scheme
	leftOut   []string
	warned    map[string]bool
}

// endpoint is one operation in a document, with the path item that holds it.
type endpoint struct {
	name, method, path string
	fields, shared     map[string]value
}

// reading is all that a document gives.
type reading struct {
	*index
	tools   []json.RawMessage
	leftOut []string
}

// read reads an entry's document and the files that it refers to.
func read(ctx context.Context, entry *config.Server) (*reading, error) {
	address, shown := fileURL(entry.OpenAPI), entry.OpenAPI
	if IsRemote(entry.OpenAPI) {
		var err error
		if address, err = url.Parse(entry.OpenAPI); err != nil {
			return nil, fault.New(fault.ConfigInvalid, "the address of the OpenAPI document of %s is not valid", entry.Name)
		}
		shown = public(address).String()
	}
	files := &library{ctx: ctx, entry: entry, files: map[string]*file{}, stamps: map[string]string{}}
	result, err := files.read(files.open(address))
	if err == nil || errors.Is(ctx.Err(), context.Canceled) {
		return result, ctx.Err()
	}
	failure := fault.From(err)
	if failure.Code == fault.Usage {
		failure.Code = fault.ConfigInvalid
		failure.Suggest("give a Swagger 2.0 or OpenAPI 3 document, in JSON or YAML")
	}
	failure.Message = entry.Redact(fmt.Sprintf("cannot use the OpenAPI document %s: %s", shown, failure.Message))
	return nil, failure
}

func (l *library) read(root *file) (*reading, error) {
	if root.err != nil {
		return nil, root.err
	}
	d := &document{top: value{root.Root, root}.fields(), warned: map[string]bool{}}
	d.converter = converter{library: l, warn: d.leaveOut, definitions: map[string]*definition{}, names: names{}}
	if !d.top["openapi"].Exists() && !d.top["swagger"].Exists() && !d.top["paths"].IsObject() {
		return nil, errors.New(`it has none of "openapi", "swagger" and "paths"`)
	}
	d.isSwagger = d.top["swagger"].Exists()
	if err := d.readSchemes(); err != nil {
		return nil, err
	}
	endpoints := d.endpoints()
	if len(endpoints) > mostOperations {
		return nil, fault.New(fault.TooLarge, "it has more than the limit of 100,000 operations")
	}
	result := &reading{index: &index{Stamps: l.stamps, Schemes: d.schemes, Instructions: d.instructions()}}
	size := 0
	for _, e := range endpoints {
		plan, tool, err := d.tool(e, min(mostDefs, mostDefsInAll/len(endpoints)))
		if err != nil {
			d.leaveOut(fmt.Sprintf("operation %q (%s %s)", e.name, e.method, e.path), err)
			continue
		}
		planned := rawjson.Marshal(plan)
		if size += len(tool) + len(planned); size > rawjson.MaxMessage {
			return nil, rawjson.TooLarge("its list of tools")
		} else if l.ctx.Err() != nil {
			return nil, fault.New(fault.Timeout, "%v", context.Cause(l.ctx)).Suggest(`raise "startTimeout" in its entry`)
		}
		result.tools = append(result.tools, tool)
		result.operations = append(result.operations, schema.Tool{Name: e.name, JSON: planned})
	}
	result.leftOut = d.leftOut
	if len(d.warned) > mostWarnings {
		result.leftOut = append(result.leftOut, fmt.Sprintf("%d more parts of the document", len(d.warned)-mostWarnings))
	}
	var contents []string
	for _, address := range slices.Sorted(maps.Keys(l.files)) {
		contents = append(contents, l.files[address].Root.Raw)
	}
	result.Contents = store.Digest(contents...)
	return result, nil
}

func (d *document) leaveOut(what string, reason error) {
	warning := d.entry.Redact(what + ": " + reason.Error())
	if !d.warned[warning] && len(d.warned) < mostWarnings {
		d.leftOut = append(d.leftOut, warning)
	}
	d.warned[warning] = true
}

func (d *document) instructions() string {
	const longest = 1000
	info := d.top["info"].fields()
	return text.Clip(paragraphs(info["title"].String(), info["description"].Str), longest)
}

func paragraphs(texts ...string) string {
	for i := range texts {
		texts[i] = strings.TrimSpace(texts[i])
	}
	return strings.Join(slices.Compact(slices.DeleteFunc(texts, func(s string) bool { return s == "" })), "\n\n")
}

// endpoints returns the operations in the document's order. One that has an id
// keeps it, whatever names are made up for the others.
func (d *document) endpoints() (all []endpoint) {
	methods := strings.Fields("GET PUT POST DELETE OPTIONS HEAD PATCH TRACE QUERY")
	taken := names{}
	paths, err := d.resolve(d.top["paths"])
	if err == nil && paths.Exists() && !paths.IsObject() {
		err = errors.New("they are not an object")
	}
	if err != nil {
		d.leaveOut("all paths", err)
	}
	for path, item := range paths.members() {
		if strings.HasPrefix(path, "x-") || len(all) > mostOperations {
			continue
		}
		keys, shared := d.pathItem(path, item)
		for _, key := range keys {
			e := endpoint{method: strings.ToUpper(key), path: path, shared: shared}
			if !slices.Contains(methods, e.method) {
				continue
			}
			operation, err := d.resolve(shared[key])
			if !operation.IsObject() {
				d.leaveOut("operation "+e.method+" "+path, cmp.Or(err, errors.New("it is not an object")))
				continue
			}
			e.fields = operation.fields()
			if id := strings.TrimSpace(e.fields["operationId"].String()); id != "" && taken[id] == 0 {
				e.name = taken.unique(id)
			}
			all = append(all, e)
		}
	}
	for i, e := range all {
		if e.name == "" {
			all[i].name = taken.unique(camelCase(strings.ToLower(e.method)+" "+e.path, ""))
		}
	}
	return all
}

// pathItem returns the fields of a path, its own before those of its $ref.
func (d *document) pathItem(path string, item value) (keys []string, fields map[string]value) {
	target, err := d.resolve(item)
	if !target.IsObject() {
		d.leaveOut("path "+path, cmp.Or(err, errors.New("it is not an object")))
	}
	fields = map[string]value{}
	for _, source := range []value{item, target} {
		for key, member := range source.members() {
			if !fields[key].Exists() {
				keys, fields[key] = append(keys, key), member
			}
		}
	}
	return keys, fields
}

// server returns the address that an operation's path is added to, or "" if
// the document does not tell.
func (d *document) server(e endpoint) string {
	origin := public(d.top["paths"].file.address)
	address := "/"
	if d.isSwagger {
		schemes := rawjson.Strings(inherited("schemes", e.fields, d.top).Result)
		switch {
		case slices.Contains(schemes, "https"), origin.Scheme == "file" && !slices.Contains(schemes, "http"):
			origin.Scheme = "https"
		case slices.Contains(schemes, "http"):
			origin.Scheme = "http"
		}
		address += strings.TrimLeft(d.top["basePath"].Str, "/")
		if d.top["host"].Str != "" {
			address = "//" + d.top["host"].Str + address
		}
	} else if servers := slices.Concat(e.fields["servers"].elements(), e.shared["servers"].elements(), d.top["servers"].elements()); len(servers) > 0 {
		address = strings.TrimSpace(servers[0].Get("url").Str)
		for name, variable := range servers[0].get("variables").members() {
			if fallback := variable.Get("default"); fallback.Exists() {
				address = strings.ReplaceAll(address, "{"+name+"}", fallback.String())
			}
		}
	}
	if origin.Scheme == "file" && strings.HasPrefix(address, "//") {
		origin.Scheme = "https"
	}
	resolved, err := origin.Parse(address)
	if err != nil || strings.Contains(address, "{") || resolved.Host == "" || resolved.Scheme != "http" && resolved.Scheme != "https" {
		return ""
	}
	return resolved.String()
}

// inherited returns a key's value from the first level that has it.
func inherited(key string, levels ...map[string]value) value {
	for _, level := range levels {
		if level[key].Exists() {
			return level[key]
		}
	}
	return value{}
}
