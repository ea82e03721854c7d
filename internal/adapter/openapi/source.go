package openapi

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/pretty"

	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/store"
	"mcp-cli/internal/text"
	"mcp-cli/internal/wire"
	"mcp-cli/internal/yamljson"
)

// IsRemote reports whether a document's location is a URL.
func IsRemote(location string) bool { return strings.Contains(location, "://") }

func fileURL(path string) *url.URL {
	return &url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
}

func filePath(address *url.URL) string {
	if filepath.VolumeName(address.Path[1:]) != "" {
		return filepath.FromSlash(address.Path[1:])
	}
	return filepath.FromSlash(address.Path)
}

// withoutCredentials returns an address without the parts that may hold secrets.
func withoutCredentials(address *url.URL) *url.URL {
	return &url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path, RawPath: address.RawPath}
}

// readFile also returns the SHA-256 of the bytes that it read.
func readFile(ctx context.Context, path string) (_ []byte, digest string, _ error) {
	file, size, err := store.OpenInput(path)
	if err != nil {
		return nil, "", fault.Reason(err)
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })() // It may be a pipe.
	hash := sha256.New()
	data, err := wire.ReadAll(text.Decoded(io.TeeReader(file, hash)), size, "it")
	return data, hex.EncodeToString(hash.Sum(nil)), fault.Reason(err)
}

// download returns a document, and where it was in the end. The entry's headers
// are for the API, so they go only to a document at the origin of its baseUrl.
func download(ctx context.Context, entry *config.Server, address *url.URL) ([]byte, *url.URL, error) {
	get := newRequest(http.MethodGet, address, "application/json, application/yaml, */*", revealed)
	if base, err := url.Parse(entry.BaseURL); err == nil && wire.SameOrigin(base, address) {
		entry, err := entry.WithSecrets(ctx)
		if err != nil {
			return nil, nil, err
		}
		get.setHeaders(entry.Headers, revealed)
	}
	response, err := get.send(ctx)
	if err != nil {
		return nil, nil, fault.New(fault.ConnectionFailed, "%v", cmp.Or(context.Cause(ctx), err)).
			Suggest("check that a server is running at %s", address.Host)
	}
	defer response.Body.Close()
	failure := fault.New(fault.ConnectionFailed, "HTTP %s", response.Status)
	switch {
	case response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden:
		failure.Code = fault.AuthRequired
		return nil, nil, failure.Suggest(`headers go to the document only if "baseUrl" or --base-url has its origin; ` +
			`or else save it to a file`)
	case response.StatusCode/100 != 2:
		return nil, nil, failure.Suggest("check the document's address")
	}
	data, err := wire.ReadAll(text.Decoded(response.Body), response.ContentLength, "it")
	if err != nil && !fault.Is(err, fault.TooLarge) {
		err = fault.New(fault.ConnectionFailed, "%v", err)
	}
	return data, response.Request.URL, err
}

// toJSON returns a document, in JSON or YAML, as compact JSON.
func toJSON(data []byte) ([]byte, error) {
	if !utf8.Valid(data) {
		number := 0
		for line := range bytes.Lines(data) {
			number++
			if !utf8.Valid(line) {
				break
			}
		}
		return nil, fmt.Errorf("line %d is not UTF-8; save the file as that", number)
	}
	start := bytes.TrimSpace(data)
	switch {
	case bytes.HasPrefix(start, []byte("<")):
		return nil, errors.New("it is HTML or XML, perhaps a page about the document")
	case !bytes.HasPrefix(start, []byte("{")) && !bytes.HasPrefix(start, []byte("/")):
		return yamljson.Convert(data)
	}
	err := rawjson.Check("it", data)
	if _, isSyntax := errors.AsType[*rawjson.SyntaxError](err); isSyntax {
		uncommented := pretty.Spec(data)
		err = rawjson.Check("it", uncommented)
		firstKeyIsQuoted := bytes.HasPrefix(bytes.TrimLeft(uncommented, "{ \t\r\n"), []byte(`"`))
		if err != nil && !firstKeyIsQuoted {
			return yamljson.Convert(data) // YAML's flow style starts with a brace too.
		}
		data = uncommented
	}
	if err != nil {
		return nil, err
	}
	return pretty.UglyInPlace(data), nil
}
