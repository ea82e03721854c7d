//go:build unix && realservers

package acceptance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
)

// TestRealDocuments calls every operation of public OpenAPI documents, with all
// its arguments, on a loopback server. It needs: npm install --prefix acceptance/testdata/npm
func TestRealDocuments(t *testing.T) {
	const modules = "testdata/npm/node_modules/"
	var paths []string
	for _, pattern := range []string{"[23].?/*/*.json", "[23].?/*/*.yaml", "[23].?/*/*/*.json", "[23].?/*/*/*.yaml"} {
		found, _ := filepath.Glob(modules + "@readme/oas-examples/" + pattern)
		paths = append(paths, found...)
	}
	if len(paths) == 0 {
		t.Fatal("run: npm install --prefix acceptance/testdata/npm")
	}
	for _, path := range append(paths, modules+"@octokit/openapi/generated/api.github.com.json") {
		t.Run(strings.TrimPrefix(path, modules), func(t *testing.T) {
			t.Parallel()
			checkDocument(t, path)
		})
	}
}

// receivedRequest is what the loopback server answers with.
type receivedRequest struct {
	Method, URI string
	Header      http.Header
	Body        []byte
}

// echoRequest answers with the request as JSON, and with the start of that in a header, since HEAD has no body.
func echoRequest(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	received := rawjson.Marshal(receivedRequest{r.Method, r.RequestURI, r.Header, body})
	w.Header().Set("Link", string(received[:min(len(received), 200)]))
	_, _ = w.Write(received)
}

// checkDocument checks that each operation is one tool, whose call makes the right request.
func checkDocument(t *testing.T, path string) {
	server := httptest.NewServer(http.HandlerFunc(echoRequest))
	defer server.Close()
	home := t.TempDir()
	run := func(args ...string) []byte {
		var stderr bytes.Buffer
		flags := []string{"--openapi", path, "--base-url", server.URL, "--json"}
		cmd := exec.Command("mcp-cli", append(flags, args...)...)
		cmd.Env = []string{"HOME=" + home}
		cmd.Stderr = &stderr
		out, err := cmd.Output()
		if err != nil || stderr.Len() > 0 {
			t.Errorf("%.300q: %v\n%s", args, err, &stderr)
		}
		return out
	}
	routes := routesOf(t, path)
	t.Logf("%d operations", len(routes))
	for _, definition := range rawjson.Get(run(), "tools").Array() {
		tool := schema.NewTool(rawjson.Bytes(definition))
		var input jsonschema.Schema
		if err := json.Unmarshal(rawjson.Bytes(tool.Input()), &input); err != nil {
			t.Errorf("%s has no JSON Schema: %v", tool.Name, err)
		}
		route := routeOf(tool)
		if !routes[route] {
			t.Errorf("%s is %q, which the document does not have, or only once", tool.Name, route)
		}
		delete(routes, route)
		arguments := sample(tool.Parameters(), 0)
		// The samples follow no pattern and no bound.
		result := run("--no-validate", "call", tool.Name, string(arguments))
		if err := checkEchoedRequest(result, route, arguments); err != nil {
			t.Errorf("%s %.500s: %v", tool.Name, arguments, err)
		}
	}
	if len(routes) > 0 {
		t.Errorf("no tools for %v", routes)
	}
}

// routeOf returns a tool's method and path, which are the last line of its description.
func routeOf(tool schema.Tool) string {
	description := tool.Description()
	lastLine := description[strings.LastIndexByte(description, '\n')+1:]
	return strings.TrimSuffix(lastLine, " (deprecated)")
}

// checkEchoedRequest checks the request that echoRequest put in a call's result.
func checkEchoedRequest(result []byte, route string, arguments []byte) error {
	response := rawjson.Get(result, "structuredContent")
	if strings.HasPrefix(route, "HEAD ") && strings.Contains(response.Get("headers.link").Str, `"HEAD"`) {
		return nil
	}
	var r receivedRequest
	if err := json.Unmarshal(rawjson.Bytes(response.Get("data")), &r); err != nil {
		return err
	}
	if mismatch := r.mismatch(route, arguments); mismatch != "" {
		return fmt.Errorf("%s, in %s %s %v %.500s", mismatch, r.Method, r.URI, r.Header, r.Body)
	}
	return nil
}

// routesOf finds the operations without the product's reader.
func routesOf(t *testing.T, path string) map[string]bool {
	var document struct{ Paths map[string]map[string]any }
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	unmarshal := yaml.Unmarshal
	if strings.HasSuffix(path, ".json") {
		unmarshal = json.Unmarshal
	}
	if err := unmarshal(data, &document); err != nil {
		t.Fatal(err)
	}
	routes := map[string]bool{}
	for path, item := range document.Paths {
		if ref, isRef := item["$ref"].(string); isRef {
			item = document.Paths[strings.ReplaceAll(strings.TrimPrefix(ref, "#/paths/"), "~1", "/")]
		}
		for method := range item {
			if slices.Contains(strings.Fields("get put post delete options head patch trace"), method) {
				routes[strings.ToUpper(method)+" "+path] = true
			}
		}
	}
	return routes
}

const sampleText = "a b&é"

// sample returns a value of a schema's type, with every member filled in.
func sample(node schema.Node, depth int) json.RawMessage {
	node = node.Variants()[0]
	kind := append(node.Types(), "string")[0]
	isTooDeep := depth >= 3
	fillsMembers := depth == 0 || !isTooDeep && len(node.Properties()) > 0
	switch {
	case kind == "object" && fillsMembers:
		var object rawjson.Object
		for _, property := range node.Properties() {
			object = object.With(property.Name, sample(property.Node, depth+1))
		}
		return object.JSON()
	case kind == "object", kind == "array" && isTooDeep:
		return rawjson.Object{}.With("key", sampleText).JSON()
	case kind == "array":
		return rawjson.Array([]json.RawMessage{sample(node.Item(0), depth+1)})
	case kind == "integer", kind == "number":
		return json.RawMessage("12345678901234567890")
	case kind == "boolean":
		return json.RawMessage("true")
	}
	return rawjson.Marshal(sampleText)
}

// mismatch says how a request differs from its route, or that it lost a value.
func (r receivedRequest) mismatch(route string, arguments []byte) string {
	route, _, _ = strings.Cut(route, "#")
	pattern := regexp.MustCompile(`\\\{.*?\\\}`).ReplaceAllString(regexp.QuoteMeta(route), "[^/?]+")
	if !regexp.MustCompile("^" + pattern + `($|\?)`).MatchString(r.Method + " " + r.URI) {
		return "another route"
	}
	unescaped := func(s string) string {
		s, _ = url.PathUnescape(s)
		return s
	}
	all := unescaped(r.URI)
	for _, values := range r.Header {
		all += unescaped(values[0])
	}
	mediaType, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	switch {
	case strings.HasPrefix(mediaType, "multipart/"):
		parts := multipart.NewReader(bytes.NewReader(r.Body), parameters["boundary"])
		for part, err := parts.NextPart(); err == nil; part, err = parts.NextPart() {
			content, _ := io.ReadAll(part)
			all += string(content)
		}
	case strings.Contains(mediaType, "json") && !bytes.Equal(r.Body, rawjson.Bytes(rawjson.Get(arguments, "body"))):
		return "another body"
	default:
		all += unescaped(string(r.Body))
	}
	for _, text := range []string{sampleText, "12345678901234567890", "true"} {
		if strings.Count(all, text) < bytes.Count(arguments, []byte(text)) {
			return "not every " + text
		}
	}
	return ""
}
