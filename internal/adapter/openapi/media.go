package openapi

import (
	"slices"
	"strings"
)

const (
	jsonType      = "application/json"
	formType      = "application/x-www-form-urlencoded"
	multipartType = "multipart/form-data"
	bytesType     = "application/octet-stream"
)

// baseMediaType returns a media type without its parameters.
func baseMediaType(mediaType string) string {
	name, _, _ := strings.Cut(mediaType, ";")
	return strings.ToLower(strings.TrimSpace(name))
}

func isJSON(mediaType string) bool {
	return strings.HasSuffix(baseMediaType(mediaType), "/json") || strings.HasSuffix(baseMediaType(mediaType), "+json")
}

func isMultipart(mediaType string) bool {
	return strings.HasPrefix(baseMediaType(mediaType), "multipart/")
}

// isForm reports whether a body is made of named fields.
func isForm(mediaType string) bool {
	return baseMediaType(mediaType) == formType || isMultipart(mediaType)
}

// preferredMediaType picks the media type that suits JSON arguments best.
func preferredMediaType(offered []string) string {
	isPlainJSON := func(mediaType string) bool { return baseMediaType(mediaType) == jsonType }
	for _, suits := range []func(string) bool{isPlainJSON, isJSON, isMultipart, isForm} {
		if i := slices.IndexFunc(offered, suits); i >= 0 {
			return offered[i]
		}
	}
	if len(offered) == 0 {
		return jsonType
	}
	return offered[0]
}

// offeredType returns the label for a file whose own media type is among those offered, or else "".
func offeredType(offered []string, own string) string {
	base := baseMediaType(own)
	kind, _, _ := strings.Cut(base, "/")
	if i := slices.IndexFunc(offered, func(other string) bool { return baseMediaType(other) == base }); i >= 0 {
		return strings.TrimSpace(offered[i])
	}
	if slices.ContainsFunc(offered, func(other string) bool { return baseMediaType(other) == kind+"/*" }) {
		return own
	}
	return ""
}
