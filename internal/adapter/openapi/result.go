package openapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/wire"
)

func isText(data []byte) bool { return utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 }

// asData returns a text as JSON if it claims to be that and is valid, or else as a string.
func asData(text []byte, mediaType string) json.RawMessage {
	trimmed := bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF")))
	claimsJSON := isJSON(mediaType) || bytes.IndexAny(trimmed, "{[") == 0
	if claimsJSON && rawjson.Check("", trimmed) == nil {
		return trimmed
	}
	return rawjson.Marshal(rawjson.Text(text))
}

// result turns a response into the result of a call.
func (o *operation) result(sent *request, response *http.Response) (json.RawMessage, error) {
	size := response.ContentLength
	if o.Method == http.MethodHead {
		size = 0
	}
	body, err := wire.ReadAll(response.Body, size, "the response")
	if err != nil {
		return nil, err
	}
	isOK := response.StatusCode < 300 || response.StatusCode == http.StatusNotModified
	mediaType := response.Header.Get("Content-Type")
	data := json.RawMessage("null")
	shown := ""
	if len(body) > 0 && isText(body) {
		data = asData(body, mediaType)
		shown = rawjson.Text(body)
	}
	if !isOK {
		shown = strings.TrimSuffix(o.failure(response)+": "+shown, ": ")
	}
	var content []json.RawMessage
	isEmptyDownload := len(body) == 0 && o.Method == http.MethodGet && response.StatusCode < 300
	if shown != "" || isEmptyDownload {
		content = append(content, protocol.TextBlock(shown))
	}
	if !isText(body) {
		content = append(content, binaryBlock(body, cmp.Or(baseMediaType(mediaType), bytesType)))
	}
	structured := rawjson.Object{}.With("ok", isOK).With("status", response.StatusCode).With("data", data)
	if headers := o.headers(sent, response); headers != nil {
		structured = structured.With("headers", headers)
	}
	result := rawjson.Object{}.With("content", rawjson.Array(content)).With("structuredContent", structured.JSON())
	if !isOK {
		result = result.With("isError", true)
	}
	return result.JSON(), nil
}

// failure returns the status of a failed response, with its likely cause if we know one.
func (o *operation) failure(response *http.Response) string {
	status := "HTTP " + strings.TrimSpace(response.Status)
	if target, err := response.Location(); err == nil && response.StatusCode/100 == 3 {
		return fmt.Sprintf("%s (to %s, which was not followed, so that nothing is sent twice)",
			status, withoutCredentials(target))
	}
	if response.StatusCode == http.StatusUnauthorized && o.MissingCredentials != nil {
		return fmt.Sprintf(`%s ("auth" in the config has no %s)`, status, strings.Join(o.MissingCredentials, " and "))
	}
	return status
}

// headers returns the headers of a response that a result shows, with our secrets masked, or nil.
func (o *operation) headers(sent *request, response *http.Response) (shown map[string]string) {
	for name, values := range response.Header {
		if !o.showsHeader(name) {
			continue
		}
		if shown == nil {
			shown = map[string]string{}
		}
		joined := strings.Join(values, ", ")
		for _, pair := range sent.secretQuery { // Links to other pages repeat the query.
			if key, _, found := strings.Cut(pair, "="); found {
				joined = strings.ReplaceAll(joined, pair, key+"="+masked(""))
			}
		}
		shown[strings.ToLower(name)] = joined
	}
	return shown
}

// showsHeader is true of the headers that a next request may need. Where the headers are the
// whole answer, it is true of all but cookies.
func (o *operation) showsHeader(name string) bool {
	if o.Method == http.MethodHead || o.Method == http.MethodOptions {
		return name != "Set-Cookie"
	}
	return name == "Link" || name == "Location" || name == "Retry-After" || name == "Etag"
}

func binaryBlock(data []byte, mediaType string) json.RawMessage {
	if kind, _, _ := strings.Cut(mediaType, "/"); kind == "image" || kind == "audio" {
		return rawjson.Object{}.With("type", kind).With("data", data).With("mimeType", mediaType).JSON()
	}
	return protocol.BlobBlock("openapi:response", mediaType, data)
}
