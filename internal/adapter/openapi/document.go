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
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/store"
	"mcp-cli/internal/text"
)

const (
	maxOperations = 100_000
	maxWarnings   = 50
	// These bound the bytes of $defs.
	maxDefsPerTool = 1 << 20
	maxDefsInAll   = 64 << 20
)

// document is an OpenAPI document while it is turned into tools.
type document struct {
	converter
	top       map[string]value
	isSwagger bool
	schemes   map[string]scheme
	// leftOut holds the first few warnings, and warned is the set of them all.
	leftOut []string
	warned  map[string]bool
}

// endpoint is one operation in a document, with the path item that holds it.
type endpoint struct {
	name, method, path string
	// fields are the operation's own, and shared are those of its path item.
	fields, shared map[string]value
}

// conversion is a document as tools, with the index for calling them.
type conversion struct {
	*index
	tools   []json.RawMessage
	leftOut []string
}

// read reads an entry's document and the files that it refers to.
func read(ctx context.Context, entry *config.Server) (*conversion, error) {
	address := fileURL(entry.OpenAPI)
	shown := entry.OpenAPI
	if IsRemote(entry.OpenAPI) {
		var err error
		if address, err = url.Parse(entry.OpenAPI); err != nil {
			return nil, fault.New(fault.ConfigInvalid,
				"the address of the OpenAPI document of %s is not valid", entry.Name)
		}
		shown = withoutCredentials(address).String()
	}
	files := &loader{
		ctx: ctx, entry: entry, files: map[string]*file{}, stamps: map[string]string{}, digests: map[string]string{},
	}
	result, err := files.convertDocument(files.open(address))
	if files.untrusted != nil {
		return nil, files.untrusted
	}
	if err == nil || errors.Is(ctx.Err(), context.Canceled) {
		return result, ctx.Err()
	}
	failure := fault.From(err)
	if failure.Code == fault.Usage { // An error without a code of its own gets this one.
		failure.Code = fault.ConfigInvalid
		failure.Suggest("give a Swagger 2.0 or OpenAPI 3 document, in JSON or YAML")
	}
	failure.Message = entry.Redact(fmt.Sprintf("cannot use the OpenAPI document %s: %s", shown, failure.Message))
	return nil, failure
}

// convertDocument turns each operation of the root file into a tool.
func (l *loader) convertDocument(root *file) (*conversion, error) {
	if root.err != nil {
		return nil, root.err
	}
	d := &document{top: value{root.Root, root}.fields(), warned: map[string]bool{}}
	d.converter = converter{loader: l, warn: d.leaveOut, definitions: map[string]*definition{}, names: nameSet{}}
	if !d.top["openapi"].Exists() && !d.top["swagger"].Exists() && !d.top["paths"].IsObject() {
		return nil, errors.New(`it has none of "openapi", "swagger" and "paths"`)
	}
	d.isSwagger = d.top["swagger"].Exists()
	if err := d.readSchemes(); err != nil {
		return nil, err
	}
	endpoints := d.endpoints()
	if len(endpoints) > maxOperations {
		return nil, fault.New(fault.TooLarge, "it has more than the limit of 100,000 operations")
	}
	result := &conversion{index: &index{Stamps: l.stamps, Schemes: d.schemes, Instructions: d.instructions()}}
	size := 0
	for _, e := range endpoints {
		op, tool, err := d.tool(e, min(maxDefsPerTool, maxDefsInAll/len(endpoints)))
		if err != nil {
			d.leaveOut(fmt.Sprintf("operation %q (%s %s)", e.name, e.method, e.path), err)
			continue
		}
		encoded := rawjson.Marshal(op)
		size += len(tool) + len(encoded)
		if size > rawjson.MaxMessage {
			return nil, rawjson.TooLarge("its list of tools")
		}
		if l.ctx.Err() != nil {
			return nil, fault.New(fault.Timeout, "%v", context.Cause(l.ctx)).
				Suggest(`raise "startTimeout" in its entry`)
		}
		result.tools = append(result.tools, tool)
		result.operations = append(result.operations, schema.Tool{Name: e.name, JSON: encoded})
	}
	result.leftOut = d.leftOut
	if len(d.warned) > maxWarnings {
		more := fmt.Sprintf("%d more parts of the document", len(d.warned)-maxWarnings)
		result.leftOut = append(result.leftOut, more)
	}
	result.Contents, result.Digests = l.digest(), l.digests
	return result, nil
}

// digest covers the content of every file that was read.
func (l *loader) digest() string {
	var contents []string
	for _, address := range slices.Sorted(maps.Keys(l.files)) {
		contents = append(contents, l.files[address].Root.Raw)
	}
	return store.Digest(contents...)
}

// leaveOut records, once, that a part of the document cannot be used.
func (d *document) leaveOut(what string, reason error) {
	warning := d.entry.Redact(what + ": " + reason.Error())
	if !d.warned[warning] && len(d.warned) < maxWarnings {
		d.leftOut = append(d.leftOut, warning)
	}
	d.warned[warning] = true
}

func (d *document) instructions() string {
	const maxLength = 1000
	info := d.top["info"].fields()
	return text.Clip(paragraphs(info["title"].String(), info["description"].Str), maxLength)
}

// paragraphs joins the texts that are not empty, and drops one that repeats the one before.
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
	taken := nameSet{}
	paths, err := d.resolve(d.top["paths"])
	if err == nil && paths.Exists() && !paths.IsObject() {
		err = errors.New("they are not an object")
	}
	if err != nil {
		d.leaveOut("all paths", err)
	}
	for path, item := range paths.members() {
		if strings.HasPrefix(path, "x-") || len(all) > maxOperations {
			continue
		}
		keys, shared := d.pathItem(path, item)
		for _, key := range keys {
			if method := strings.ToUpper(key); slices.Contains(methods, method) {
				all = d.appendEndpoint(all, endpoint{method: method, path: path, shared: shared}, shared[key])
			}
		}
		for method, operation := range shared["additionalOperations"].members() { // OpenAPI 3.2
			all = d.appendEndpoint(all, endpoint{method: method, path: path, shared: shared}, operation)
		}
	}
	for i, e := range all {
		if id := strings.TrimSpace(e.fields["operationId"].String()); id != "" && taken[id] == 0 {
			all[i].name = taken.unique(id)
		}
	}
	for i, e := range all {
		if e.name == "" {
			all[i].name = taken.unique(camelCase(strings.ToLower(e.method)+" "+e.path, ""))
		}
	}
	return all
}

// appendEndpoint adds an endpoint with an operation's fields, or leaves it out with a warning.
func (d *document) appendEndpoint(all []endpoint, e endpoint, operation value) []endpoint {
	operation, err := d.resolve(operation)
	switch {
	case !protocol.IsToken(e.method):
		d.leaveOut("an operation of "+e.path, fmt.Errorf("%q cannot be a method", e.method))
	case !operation.IsObject():
		d.leaveOut("operation "+e.method+" "+e.path, cmp.Or(err, errors.New("it is not an object")))
	default:
		e.fields = operation.fields()
		return append(all, e)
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
				keys = append(keys, key)
				fields[key] = member
			}
		}
	}
	return keys, fields
}

// server returns the address that an operation's path is added to, or "" if
// the document does not tell.
func (d *document) server(e endpoint) string {
	// The address may be relative to the document's own.
	origin := withoutCredentials(d.top["paths"].file.address)
	var address string
	if d.isSwagger {
		origin.Scheme = d.swaggerScheme(e, origin.Scheme)
		address = d.swaggerAddress()
	} else {
		address = d.firstServer(e)
	}
	if origin.Scheme == "file" && strings.HasPrefix(address, "//") {
		origin.Scheme = "https"
	}
	hasUnsetVariable := strings.Contains(address, "{")
	resolved, err := origin.Parse(address)
	if err != nil || hasUnsetVariable || resolved.Host == "" || !isHTTP(resolved) {
		return ""
	}
	return resolved.String()
}

func isHTTP(address *url.URL) bool { return address.Scheme == "http" || address.Scheme == "https" }

// swaggerScheme prefers https. If the document names neither, it is the document's own scheme.
func (d *document) swaggerScheme(e endpoint, own string) string {
	schemes := rawjson.Strings(firstSet("schemes", e.fields, d.top).Result)
	switch {
	case slices.Contains(schemes, "https"):
		return "https"
	case slices.Contains(schemes, "http"):
		return "http"
	case own == "file":
		return "https"
	}
	return own
}

// swaggerAddress returns the host, if there is one, and the base path.
func (d *document) swaggerAddress() string {
	path := "/" + strings.TrimLeft(d.top["basePath"].Str, "/")
	if host := d.top["host"].Str; host != "" {
		return "//" + host + path
	}
	return path
}

// firstServer returns the URL of the first server that applies, with its variables' defaults.
func (d *document) firstServer(e endpoint) string {
	servers := slices.Concat(
		e.fields["servers"].elements(), e.shared["servers"].elements(), d.top["servers"].elements())
	if len(servers) == 0 {
		return "/"
	}
	address := strings.TrimSpace(servers[0].Get("url").Str)
	for name, variable := range servers[0].get("variables").members() {
		if fallback := variable.Get("default"); fallback.Exists() {
			address = strings.ReplaceAll(address, "{"+name+"}", fallback.String())
		}
	}
	return address
}

// firstSet returns a key's value from the first level that has it.
func firstSet(key string, levels ...map[string]value) value {
	for _, level := range levels {
		if level[key].Exists() {
			return level[key]
		}
	}
	return value{}
}
