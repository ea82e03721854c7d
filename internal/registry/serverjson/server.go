// Package serverjson reads a registry's description of a server, and turns it into an entry of our config.
// It follows the server.json schema of 2025-12-11.
package serverjson

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"mcp-cli/internal/rawjson"
)

// Server is one version of a server, as a registry's API returns it. Only its name is checked: all other text is
// a stranger's.
type Server struct {
	Name, Version, Title, Description string
	// Source is the address of its repository, and Folder its place in that.
	Source, Folder, Website string

	// Status is "active", "deprecated" or "deleted". StatusMessage may give the reason.
	Status, StatusMessage string
	// IsSuperseded is set if another version is the latest.
	IsSuperseded bool
	Updated      time.Time

	// JSON is the text that the rest was read from.
	JSON json.RawMessage
}

// Parse reads an element of a registry's list: {"server": …, "_meta": …}.
func Parse(data json.RawMessage) (Server, error) {
	record := rawjson.Parse(data)
	described := record.Get("server")
	official := record.Get(`_meta.io\.modelcontextprotocol\.registry/official`)
	server := Server{
		Name:          described.Get("name").Str,
		Version:       described.Get("version").String(),
		Title:         described.Get("title").Str,
		Description:   described.Get("description").Str,
		Source:        described.Get("repository.url").Str,
		Folder:        described.Get("repository.subfolder").Str,
		Website:       described.Get("websiteUrl").Str,
		Status:        cmp.Or(official.Get("status").Str, "active"),
		StatusMessage: official.Get("statusMessage").Str,
		IsSuperseded:  official.Get("isLatest").Raw == "false",
		Updated:       official.Get("updatedAt").Time(),
		JSON:          data,
	}
	if !IsName(server.Name) {
		return Server{}, errors.New("it has no name of the form NAMESPACE/NAME")
	}
	return server, nil
}

const alphanumerics = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

// consistsOf reports whether s is not empty, and has only ASCII letters, digits and the other characters.
func consistsOf(s, others string) bool { return s != "" && strings.Trim(s, alphanumerics+others) == "" }

// IsName reports whether a name has the form NAMESPACE/NAME, in the ASCII characters that the schema allows.
func IsName(name string) bool {
	const maxLength = 200
	namespace, short, _ := strings.Cut(name, "/")
	if len(name) > maxLength || strings.HasPrefix(name, "-") {
		return false
	}
	return consistsOf(namespace, ".-") && consistsOf(short, "._-")
}

// Namespace returns the part of the name that says who published the server.
func (s Server) Namespace() string {
	namespace, _, _ := strings.Cut(s.Name, "/")
	return namespace
}

// ShortName returns the part of the name that the publisher chose freely.
func (s Server) ShortName() string {
	_, short, _ := strings.Cut(s.Name, "/")
	return short
}

// Publisher says in words whom the namespace stands for.
func (s Server) Publisher() string {
	if account, isGitHub := strings.CutPrefix(s.Namespace(), "io.github."); isGitHub {
		return "the GitHub account " + account
	}
	labels := strings.Split(s.Namespace(), ".")
	slices.Reverse(labels)
	return "the domain " + strings.Join(labels, ".")
}

// IsDeleted reports whether the version was withdrawn, often for being spam or malware.
func (s Server) IsDeleted() bool { return s.Status == "deleted" }

// IsDeprecated reports whether its publisher advises against the version.
func (s Server) IsDeprecated() bool { return s.Status == "deprecated" }
