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

// essence returns a media type without its parameters.
func essence(mediaType string) string {
	name, _, _ := strings.Cut(mediaType, ";")
	return strings.ToLower(strings.TrimSpace(name))
}

func isJSON(mediaType string) bool {
	return strings.HasSuffix(essence(mediaType), "/json") || strings.HasSuffix(essence(mediaType), "+json")
}

func isMultipart(mediaType string) bool { return strings.HasPrefix(essence(mediaType), "multipart/") }

func isFields(mediaType string) bool { return essence(mediaType) == formType || isMultipart(mediaType) }

// preferred picks the media type that suits JSON arguments best.
func preferred(offered []string) string {
	for _, suits := range []func(string) bool{func(t string) bool { return essence(t) == jsonType }, isJSON, isMultipart, isFields} {
		if i := slices.IndexFunc(offered, suits); i >= 0 {
			return offered[i]
		}
	}
	if len(offered) == 0 {
		return jsonType
	}
	return offered[0]
}
