package openapi

import (
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
)

// readText reads a document as if it had been fetched, with no neighbours in reach.
func readText(t *testing.T, text string, entry *config.Server) (*conversion, error) {
	t.Helper()
	data, err := toJSON([]byte(text))
	address := &url.URL{Scheme: "http", Host: "127.0.0.1:1", Path: "/api"}
	root := &file{address: address, Document: rawjson.Document{Root: rawjson.Parse(data)}, err: err}
	files := &loader{ctx: t.Context(), entry: entry, size: rawjson.MaxMessage + 1, files: map[string]*file{}}
	return files.convertDocument(root)
}

func TestSchemasStaySmall(t *testing.T) {
	const count = 1000
	for shape, next := range map[string]func(int) (int, int){
		"doubling": func(i int) (int, int) { return i + 1, i + 1 },
		"circular": func(i int) (int, int) { return (i + 1) % count, i / 2 },
	} {
		var schemas strings.Builder
		for i := range count {
			a, b := next(i)
			fmt.Fprintf(&schemas, `"s%d":{"properties":{"a":{"$ref":"#/s%d"},"b":{"$ref":"#/s%d"}}},`, i, a, b)
		}
		const paths = `{"/a":{"put":{"parameters":[{"in":"body","schema":{"$ref":"#/s0"}}]}}}`
		text := fmt.Sprintf(`{%s"s%d":{},"paths":%s}`, &schemas, count, paths)
		result, err := readText(t, text, config.NewServer("api"))
		if err != nil || len(result.tools) != 1 || result.leftOut != nil {
			t.Fatalf("%s: %v, %v", shape, result, err)
		}
		if size := len(result.tools[0]); size > 2*maxDefsPerTool {
			t.Errorf("%s: a document of %d bytes gives a tool of %d", shape, len(text), size)
		}
		checkRefs(t, result.tools[0])
	}
}

func checkRefs(t *testing.T, tool json.RawMessage) {
	t.Helper()
	defs := rawjson.Get(tool, "inputSchema.$defs").Map()
	for _, match := range regexp.MustCompile(`[{,]"\$ref":"#/\$defs/([^"]*)"`).FindAllSubmatch(tool, -1) {
		if !defs[string(match[1])].Exists() {
			t.Errorf("%s points to nothing", match[0])
		}
	}
}

func TestAliasesAreBounded(t *testing.T) {
	for _, line := range []string{"a%d: &a%[1]d [*a%d, *a%[2]d]\n", "a%d: &a%[1]d {<<: [*a%d, *a%[2]d]}\n"} {
		text := "a0: &a0 {}\n"
		for i := range 64 {
			text += fmt.Sprintf(line, i+1, i)
		}
		if _, err := toJSON([]byte(text)); !fault.Is(err, fault.TooLarge) {
			t.Errorf("%q: %v", line, err)
		}
	}
}

func TestYAMLScalars(t *testing.T) {
	got, err := toJSON([]byte(`[1, -0.50, +1, .5, 1., 1e3, 0x1F, 0o17, 007, 1_000, .inf, ` +
		`123456789012345678901234567890, "1", !!str 2, True, no, ~, 2024-01-01, {200: a}]`))
	const want = `[1,-0.50,1,0.5,1,1e3,31,15,"007","1_000",".inf",` +
		`123456789012345678901234567890,"1","2",true,"no",null,"2024-01-01",{"200":"a"}]`
	if string(got) != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}

func TestServers(t *testing.T) {
	for keys, want := range map[string]string{
		`openapi: 3`: "http://127.0.0.1:1/",
		`servers: [{url: "https://{a}.test:{p}/v1", variables: {a: {default: x}, ` +
			`p: {default: 8}}}, url: other]`: "https://x.test:8/v1",
		`servers: [url: "https://{a}.test"]`:                   "",
		`servers: [url: "file:///etc"]`:                        "",
		`swagger: "2.0", host: a.test, basePath: /v2`:          "http://a.test/v2",
		`swagger: "2.0", host: a.test, schemes: [http, https]`: "https://a.test/",
	} {
		result, err := readText(t, "{"+keys+", paths: {/a: {get: {}}}}", config.NewServer("api"))
		if err != nil {
			t.Fatal(err)
		}
		if got := result.operation("getA").Server; got != want {
			t.Errorf("%s gives %q, want %q", keys, got, want)
		}
	}
}

// FuzzDocument holds that any document gives valid JSON, and requests that stay at the base URL.
func FuzzDocument(f *testing.F) {
	f.Add(`{"swagger":"2.0","securityDefinitions":{"k":{"type":"apiKey","in":"query","name":"k"}},"paths":{"/a/{b}?c={b}":{"post":{"parameters":[{"in":"formData","name":"f","type":"file"},{"in":"query","name":"q","type":"array","collectionFormat":"ssv"}]}}}}`,
		`{"b":1,"q":[1,2],"body":{"f":"data:;name=a;base64,AA"}}`)
	f.Add("x: &x {properties: {n: {$ref: '#/x', nullable: true}}, required: [n], minimum: 1, exclusiveMinimum: true}\npaths:\n  '@a.test':\n    put:\n      requestBody: {content: {multipart/*: {schema: {<<: *x}, encoding: {n: {style: deepObject}}}}}\n",
		`{"body":{"n":{"a":[1]}}}`)
	f.Add(`{"paths":{"/a":{"$ref":"#/paths/~1a"},"/{b}":{"servers":[{"url":"//x"}],"get":{"parameters":[{"in":"path","name":"b","style":"matrix","schema":true}],"responses":{"200":{"$ref":"b.json"}}}}}}`,
		`{"b":{"c":"d"}}`)
	f.Fuzz(func(t *testing.T, text, arguments string) {
		entry := &config.Server{BaseURL: "http://127.0.0.1:1/base"}
		result, err := readText(t, text, entry)
		if err != nil || !json.Valid([]byte(arguments)) {
			return
		}
		for i, tool := range result.tools {
			if !json.Valid(tool) {
				t.Fatalf("not JSON: %s", tool)
			}
			op := decodeOperation(result.operations[i])
			if r, err := op.request(entry, result.Schemes, []byte(arguments), revealed); err == nil {
				checkRequest(t, r)
			}
		}
	})
}

func checkRequest(t *testing.T, r *request) *url.URL {
	t.Helper()
	address, err := url.Parse(r.base + r.target())
	if err != nil {
		t.Fatal(err)
	}
	if address.Host != "127.0.0.1:1" || address.Fragment != "" || address.EscapedPath() != "/base"+r.path {
		t.Fatalf("the address is %q", r.base+r.target())
	}
	for name := range r.header {
		if hasControl(name + r.header.Get(name)) {
			t.Fatalf("the header %q is %q", name, r.header[name])
		}
	}
	if _, shown := r.preview(verbatim); !json.Valid(shown) {
		t.Fatalf("not JSON: %s", shown)
	}
	return address
}

// FuzzValue holds that a value is refused, or arrives as itself and in its own place.
func FuzzValue(f *testing.F) {
	for _, seed := range []string{"a", "a/b c", "..", "a...b", "a/..", `..\a`, "é&x=1;+", "%2F", "a\r\nb: c"} {
		f.Add(seed)
	}
	op := operation{Path: "/a/{p}/b", Parameters: []parameter{
		{Name: "p", In: "path", Style: "simple"},
		{Name: "q", In: "query", Style: "form"},
		{Name: "h", In: "header", Style: "simple"},
	}}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		arguments := rawjson.Object{}.With("p", text).With("q", text).With("h", text).JSON()
		r, err := op.request(&config.Server{BaseURL: "http://127.0.0.1:1/base"}, nil, arguments, revealed)
		goesUp := regexp.MustCompile(`(^|[/\\])\.\.($|[/\\])`).MatchString(text)
		leavesSegment := strings.ContainsAny(text, "?#%") || goesUp || strings.Trim(text, ".") == ""
		isRefused := leavesSegment || hasControl(text)
		if isRefused != fault.Is(err, fault.InvalidArguments) {
			t.Fatalf("%q: %v", text, err)
		}
		if isRefused {
			return
		}
		address := checkRequest(t, r)
		isInPath := address.Path == "/base/a/"+text+"/b" && strings.Count(r.path, "/") == 3
		isInQuery := len(address.Query()) == 1 && address.Query().Get("q") == text
		if !isInPath || !isInQuery {
			t.Fatalf("%q gives %s", text, address)
		}
	})
}
