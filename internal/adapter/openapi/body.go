package openapi

import (
	"bytes"
	"cmp"
	"iter"
	"mime/multipart"
	"net/textproto"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/store"
)

// body says how the argument "body" is sent.
type body struct {
	MediaType string `json:"mediaType"`
	// FileTypes are the media types that a body which is a file may have in place of MediaType.
	FileTypes []string `json:"fileTypes,omitempty"`
	// Fields are those of a form that are not sent in the default way.
	Fields []parameter `json:"fields,omitempty"`
}

// field returns how one field of a form is sent.
func (b *body) field(name string) parameter {
	if i := slices.IndexFunc(b.Fields, func(p parameter) bool { return p.Name == name }); i >= 0 {
		return b.Fields[i]
	}
	return parameter{Name: name}
}

// encode returns the bytes of a body, and its Content-Type.
func (b *body) encode(v gjson.Result) (data []byte, mediaType string, err error) {
	switch {
	case isJSON(b.MediaType):
		return pretty.Ugly(rawjson.Bytes(v)), b.MediaType, nil
	case !isForm(b.MediaType):
		file := schema.ReadFile(valueText(v))
		if own := offeredType(b.FileTypes, file.MediaType); own != "" {
			return file.Data, own, nil
		}
		if strings.Contains(b.MediaType, "*") {
			return file.Data, cmp.Or(file.MediaType, bytesType), nil
		}
		return file.Data, b.MediaType, nil
	case !v.IsObject():
		return nil, "", invalidArgument("body", "must be an object, since it is sent as "+baseMediaType(b.MediaType))
	case isMultipart(b.MediaType):
		return b.multipart(v)
	}
	var pieces []string
	for field, v := range b.values(v) {
		if piece := field.serialize(v); piece != "" {
			pieces = append(pieces, piece)
		}
	}
	return []byte(strings.Join(pieces, "&")), b.MediaType, nil
}

// values yields what a form holds. Without a style, each element of an array
// stands alone, and an object is JSON.
func (b *body) values(form gjson.Result) iter.Seq2[parameter, gjson.Result] {
	return func(yield func(parameter, gjson.Result) bool) {
		for name, member := range form.All() {
			field := b.field(name.Str)
			each := []gjson.Result{member}
			isOneValue := isJSON(field.MediaType) && !field.IsFile
			if field.Style == "" && member.IsArray() && !isOneValue {
				each = member.Array()
			}
			for _, v := range each {
				if v.Type != gjson.Null && !yield(field, v) {
					return
				}
			}
		}
	}
}

func (b *body) multipart(form gjson.Result) ([]byte, string, error) {
	var out bytes.Buffer
	writer := multipart.NewWriter(&out)
	// No content can hold its own digest. Unlike a random boundary, it is the same in a preview and a call.
	_ = writer.SetBoundary(store.Digest(form.Raw))
	for field, v := range b.values(form) {
		for _, pair := range field.pairs(v, verbatim) {
			file := schema.File{MediaType: field.MediaType, Data: []byte(pair.text)}
			disposition := "form-data; name=" + quote(pair.name)
			if field.sendsAsFile(v) {
				file = schema.ReadFile(v.Str)
				own := offeredType(field.FileTypes, file.MediaType)
				file.MediaType = cmp.Or(own, field.MediaType, file.MediaType, bytesType)
				disposition += "; filename=" + quote(cmp.Or(file.Name, pair.name))
			} else if field.Style == "" && v.Type == gjson.JSON {
				file.MediaType = cmp.Or(field.MediaType, jsonType)
			}
			if hasControl(disposition + file.MediaType) {
				return nil, "", invalidArgument("body", "has a control character in the name of a part or a file")
			}
			header := textproto.MIMEHeader{"Content-Disposition": {disposition}}
			if file.MediaType != "" {
				header.Set("Content-Type", file.MediaType)
			}
			part, _ := writer.CreatePart(header) // A buffer does not fail.
			_, _ = part.Write(file.Data)
		}
	}
	err := writer.Close()
	return out.Bytes(), b.MediaType + "; boundary=" + writer.Boundary(), err
}

// sendsAsFile reports whether a part's value is a file. Where it may also be text, only a data: URL is.
func (p parameter) sendsAsFile(v gjson.Result) bool {
	if !p.IsFile || v.Type != gjson.String {
		return false
	}
	return !p.OrText || string(schema.ReadFile(v.Str).Data) != v.Str
}

func quote(s string) string { return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(s) + `"` }
