package openapi

import (
	"fmt"
	"strings"
	"testing"

	"mcp-cli/internal/config"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
)

const requestsDocument = `
openapi: 3.2.0
paths:
  /versioned:
    get:
      operationId: versioned
      parameters:
        - {name: X-Version, in: header, required: true, schema: {allOf: [$ref: '#/Two']}}
        - {name: v, in: query, required: true, type: string, enum: [3]}
        - {name: c, in: query, required: true, schema: {const: false}}
        - {name: limit, in: query, schema: {default: 5}}
        - {name: page, in: query, schema: {type: object}}
  /choice:
    get:
      operationId: choice
      parameters:
        - {name: v, in: query, required: true, schema: {enum: [a, b]}}
        - {name: w, in: query, required: true, schema: {anyOf: [{const: a}, {type: integer}]}}
  /compare/{range}:
    get: {operationId: compare}
    additionalOperations: {COPY: {}, Purge: {operationId: purge}, 'A B': {}}
  /{scope}/tags/{tag}:
    get: {operationId: tags, parameters: [{name: scope, in: path, x-ms-skip-url-encoding: true}]}
  /v1/{name=racks/*/slots/*}:move:
    get: {operationId: move, parameters: [{name: name, in: path}]}
  /v1/{id=*}/{rest=files/**}/{+more}:
    get: {operationId: files}
  /photo:
    put: {operationId: raw, requestBody: {content: {image/png: {}, image/jpeg: {}}}}
    post:
      operationId: photo
      requestBody:
        content:
          multipart/form-data:
            schema: {properties: {photo: {type: string, format: binary}}}
            encoding: {photo: {contentType: 'image/png, image/jpeg, text/*'}}
  /digest:
    get: {operationId: digest, security: [digest: []]}
    put: {operationId: either, security: [digest: [], key: []]}
  /items:
    post:
      operationId: wrapped
      parameters: [{in: body, schema: {required: [id, name], properties: {id: {allOf: [$ref: '#/Id']}, name: {}}}}]
    put: {operationId: sibling, parameters: [{in: body, schema: {allOf: [$ref: '#/Item', required: [id, name]]}}]}
    patch: {operationId: outer, parameters: [{in: body, schema: {allOf: [$ref: '#/Item'], required: [id, name]}}]}
    delete: {operationId: large, parameters: [{in: body, schema: {allOf: [$ref: '#/Item', $ref: '#/Large']}}]}
    query: {operationId: plain, parameters: [{in: body, schema: {allOf: [$ref: '#/Large']}}]}
security: []
Two: {default: '2'}
Id: {readOnly: true}
Item: {properties: {id: {$ref: '#/Id'}, name: {}}}
components: {securitySchemes: {digest: {type: http, scheme: digest}, key: {type: apiKey, in: header, name: X-Key}}}
Large: {required: [id, name], properties: {id: {}, name: {}}, description: `

func readRequestsDocument(t *testing.T) (*config.Server, *conversion) {
	t.Helper()
	entry := &config.Server{BaseURL: "http://127.0.0.1:1", Auth: map[string]string{"digest": "me:secret", "key": "k"}}
	result, err := readText(t, requestsDocument+strings.Repeat("x", maxInlinedSize)+"}", entry)
	if err != nil {
		t.Fatal(err)
	}
	if len(result.leftOut) != 1 || !strings.Contains(result.leftOut[0], `"A B" cannot be a method`) {
		t.Errorf("left out: %q", result.leftOut)
	}
	return entry, result
}

func TestRequests(t *testing.T) {
	entry, result := readRequestsDocument(t)
	for _, test := range []struct{ tool, arguments, want string }{
		{"versioned", `{}`, "GET /versioned?v=3&c=false\n"},
		{"versioned", `{}`, "X-Version: 2"},
		{"versioned", `{"X-Version":"1"}`, "X-Version: 1"},
		{"versioned", `{"page":{"size":2,"sort":["name","a b"]}}`, "&size=2&sort=name&sort=a%20b\n"},

		{"compare", `{"range":"main...a/b"}`, "GET /compare/main...a%2Fb\n"},
		{"compare", `{"range":"..a.."}`, "GET /compare/..a..\n"},
		{"compare", `{"range":"../a"}`, `range goes in the path, so it cannot hold the step ".."`},
		{"copyCompareRange", `{"range":"a"}`, "COPY /compare/a\n"},
		{"purge", `{"range":"a"}`, "Purge /compare/a\n"},

		{"tags", `{"scope":"subscriptions/a b","tag":"c/d"}`, "GET /subscriptions/a%20b/tags/c%2Fd\n"},
		{"tags", `{"scope":"/subscriptions/1","tag":"c"}`, "GET /subscriptions/1/tags/c\n"},
		{"tags", `{"scope":"a/../b","tag":"c"}`, `cannot hold the step ".."`},
		{"tags", `{"scope":"a/./b","tag":"c"}`, "leads elsewhere"},
		{"tags", `{"scope":"//a","tag":"c"}`, "leads elsewhere"},
		{"tags", `{"scope":"a?b","tag":"c"}`, `cannot hold "?"`},
		{"move", `{"name":"racks/7/slots/a:b"}`, "GET /v1/racks/7/slots/a%3Ab:move\n"},
		{"move", `{"name":"racks/../slots/1"}`, `cannot hold the step ".."`},
		{"move", `{"name":"users/7/slots/1"}`, "must have the form racks/*/slots/*"},
		{"move", `{"name":"racks/7/slots/1/keys"}`, "must have the form"},
		{"files", `{"id":"a/b","rest":"files/c/d","more":"e/f"}`, "GET /v1/a%2Fb/files/c/d/e/f\n"},

		{"photo", `{"body":{"photo":"data:image/jpeg;base64,YQ"}}`, "Content-Type: image/jpeg\r"},
		{"photo", `{"body":{"photo":"data:text/csv;base64,YQ"}}`, "Content-Type: text/csv\r"},
		{"photo", `{"body":{"photo":"a"}}`, "Content-Type: image/png\r"},
		{"raw", `{"body":"data:image/jpeg;base64,YQ"}`, "Content-Type: image/jpeg\n"},
		{"raw", `{"body":"a"}`, "Content-Type: image/png\n"},

		{"digest", `{}`, "is Digest, which is not supported"},
		{"either", `{}`, "X-Key: k"},
	} {
		r, err := result.operation(test.tool).request(entry, result.Schemes, []byte(test.arguments), revealed)
		got := fmt.Sprint(err)
		if err == nil {
			got, _ = r.preview(func(string) string { return "" })
		}
		if !strings.Contains(got, test.want) || strings.Contains(got, "secret") {
			t.Errorf("%s %s gives %q, want %q", test.tool, test.arguments, got, test.want)
		}
	}
}

func TestRequiredArguments(t *testing.T) {
	_, result := readRequestsDocument(t)
	want := map[string]string{
		"versioned": "", "choice": "v w", "move": "name",
		"wrapped": "name", "sibling": "name", "outer": "name", "large": "name", "plain": "id name",
	}
	for _, definition := range result.tools {
		tool := schema.NewTool(definition)
		if _, isTested := want[tool.Name]; !isTested {
			continue
		}
		properties := tool.Parameters().Properties()
		if rawjson.Get(definition, "inputSchema.properties.body").Exists() {
			properties = properties[0].Properties()
		}
		var required []string
		for _, property := range properties {
			if property.Required {
				required = append(required, property.Name)
			}
		}
		if got := strings.Join(required, " "); got != want[tool.Name] {
			t.Errorf("%s requires %q, want %q", tool.Name, got, want[tool.Name])
		}
		delete(want, tool.Name)
	}
	if len(want) > 0 {
		t.Errorf("no tools for %v", want)
	}
}
