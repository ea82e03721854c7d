package openapi

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"runtime/debug"
	"strings"
	"unicode/utf8"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/wire"
)

func isText(data []byte) bool { return utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 }

// asData returns a text as JSON if it claims to be that and is valid, or else as a string.
func asData(text []byte, mediaType string) json.RawMessage {
	if value := asJSON(text, mediaType); value != nil {
		return value
	}
	return rawjson.Marshal(rawjson.Text(text))
}

// asJSON returns a text that claims to be JSON and is valid, or else nil.
func asJSON(text []byte, mediaType string) json.RawMessage {
	trimmed := bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF")))
	claimsJSON := isJSON(mediaType) || bytes.IndexAny(trimmed, "{[") == 0
	if claimsJSON && rawjson.Check("", trimmed) == nil {
		return trimmed
	}
	return nil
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
	isBinary := !isText(body)
	data := json.RawMessage("null")
	var shown json.RawMessage // a string
	if len(body) > 0 && !isBinary {
		shown = rawjson.Marshal(rawjson.Text(body))
		if data = asJSON(body, mediaType); data == nil {
			data = shown
		}
	}
	isEmptyDownload := len(body) == 0 && o.Method == http.MethodGet && response.StatusCode < 300
	switch {
	case !isOK && shown != nil:
		shown = rawjson.Marshal(strings.TrimSuffix(o.failure(response)+": "+rawjson.Text(body), ": "))
	case !isOK:
		shown = rawjson.Marshal(o.failure(response))
	case isEmptyDownload:
		shown = rawjson.Marshal("")
	}

	// The body may be hundreds of MiB, and each nested rawjson.Object would copy it.
	var out pieces
	out.add(`{"content":[`)
	if shown != nil {
		out.add(`{"type":"text","text":`, rawjson.Text(shown), `}`)
	}
	if shown != nil && isBinary {
		out.add(`,`)
	}
	if isBinary {
		out.add(binaryBlock(body, cmp.Or(baseMediaType(mediaType), bytesType))...)
	}
	out.add(fmt.Sprintf(`],"structuredContent":{"ok":%t,"status":%d,"data":`, isOK, response.StatusCode))
	out.add(rawjson.Text(data))
	if headers := o.headers(sent, response); headers != nil {
		out.add(`,"headers":`, rawjson.Text(rawjson.Marshal(headers)))
	}
	out.add(`}`)
	if !isOK {
		out.add(`,"isError":true`)
	}
	out.add(`}`)
	return out.join(), nil
}

// pieces are JSON text that is copied only once, when it is joined.
type pieces []string

func (p *pieces) add(more ...string) { *p = append(*p, more...) }

func (p *pieces) join() json.RawMessage {
	size := 0
	for _, piece := range *p {
		size += len(piece)
	}
	const largeResult = 64 << 20
	if size > largeResult { // Reading and quoting have left garbage of about this size.
		debug.FreeOSMemory()
	}
	joined := make([]byte, 0, size)
	for _, piece := range *p {
		joined = append(joined, piece...)
	}
	return joined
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

func binaryBlock(data []byte, mediaType string) pieces {
	encoded := rawjson.Text(base64.StdEncoding.AppendEncode(nil, data))
	quotedType := rawjson.Text(rawjson.Marshal(mediaType))
	if kind, _, _ := strings.Cut(mediaType, "/"); kind == "image" || kind == "audio" {
		return pieces{`{"type":"`, kind, `","data":"`, encoded, `","mimeType":`, quotedType, `}`}
	}
	const start = `{"type":"resource","resource":{"uri":"openapi:response","mimeType":`
	return pieces{start, quotedType, `,"blob":"`, encoded, `"}}`}
}
