// Package openapi serves the operations of an OpenAPI document as tools.
package openapi

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"mcp-cli/internal/catalog"
	"mcp-cli/internal/config"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/wire"
)

// Service is the API that an entry's document describes. It is safe for
// concurrent use.
type Service struct {
	entry *config.Server
	file  catalog.File

	mu    sync.Mutex
	index *index
	// unlisted is a conversion whose tools have not been asked for yet.
	unlisted *conversion
}

// New returns an entry's service. It reads nothing yet.
func New(entry *config.Server) *Service { return &Service{entry: entry, file: indexFile(entry)} }

// Fingerprint changes with the document, or is "" until that has been read again.
func (s *Service) Fingerprint() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.hasIndex():
		return s.file.Key + s.index.Contents
	case IsRemote(s.entry.OpenAPI): // So that a failure to fetch it can be remembered.
		return s.file.Key
	}
	return ""
}

// hasIndex reports whether s.index is current, after loading it from the catalog if need be.
func (s *Service) hasIndex() bool {
	if !s.index.isCurrent() {
		s.index = loadIndex(s.file)
		s.unlisted = nil
		if s.index != nil && !s.index.isTrusted(s.entry) {
			s.index = nil
		}
	}
	return s.index.isCurrent()
}

// read converts the document, and saves its index.
func (s *Service) read(ctx context.Context) (err error) {
	if limit := s.entry.StartTimeout; limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("it was not read within %v", limit))
		defer cancel()
	}
	if s.unlisted, err = read(ctx, s.entry); err != nil {
		return err
	}
	s.index = s.unlisted.index
	if isStream(s.entry.OpenAPI) {
		delete(s.index.Stamps, s.entry.OpenAPI) // It cannot be read again, now or by a later command.
	} else {
		s.index.save(s.file)
	}
	return nil
}

func (s *Service) currentIndex(ctx context.Context) (_ *index, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.hasIndex() {
		err = s.read(ctx)
	}
	return s.index, err
}

// Instructions returns the document's title and description.
func (s *Service) Instructions(ctx context.Context) (string, error) {
	current, err := s.currentIndex(ctx)
	if err != nil {
		return "", err
	}
	return current.Instructions, nil
}

// Tools reads the document anew, and returns a definition for each operation.
func (s *Service) Tools(ctx context.Context) (tools []json.RawMessage, leftOut []string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.hasIndex() || s.unlisted == nil {
		if err := s.read(ctx); err != nil {
			return nil, nil, err
		}
	}
	tools, leftOut = s.unlisted.tools, s.unlisted.leftOut
	if !isStream(s.entry.OpenAPI) {
		s.unlisted = nil
	}
	return tools, leftOut, nil
}

func (s *Service) prepare(
	ctx context.Context, entry *config.Server, tool string, arguments json.RawMessage, show masker,
) (*operation, *request, error) {
	current, err := s.currentIndex(ctx)
	if err != nil {
		return nil, nil, err
	}
	op := current.operation(tool)
	if op == nil {
		return nil, nil, fault.New(fault.ToolNotFound, "%s no longer has the tool %q", s.entry.Name, tool).
			Suggest("list its tools with --refresh")
	}
	prepared, err := op.request(entry, current.Schemes, arguments, show)
	return op, prepared, err
}

// IsDestructive reports whether a tool sends DELETE, or may do so for all that is known.
func (s *Service) IsDestructive(tool schema.Tool) bool {
	if tool.IsReadOnly() {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.hasIndex() {
		return true
	}
	op := s.index.operation(tool.OwnName())
	return op == nil || strings.EqualFold(op.Method, http.MethodDelete)
}

// Hosts reads the document, and returns where its operations send their requests.
func (s *Service) Hosts(ctx context.Context) (hosts []string, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.read(ctx); err != nil {
		return nil, err
	}
	for _, stored := range s.index.operations {
		if base, err := decodeOperation(stored).base(s.entry); err == nil {
			hosts = append(hosts, base.Scheme+"://"+base.Host)
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts), nil
}

// CheckAddresses returns the fault of the first operation that has no base URL.
func (s *Service) CheckAddresses(ctx context.Context) error {
	current, err := s.currentIndex(ctx)
	if err != nil {
		return err
	}
	for _, stored := range current.operations {
		if _, err := decodeOperation(stored).base(s.entry); err != nil {
			return err
		}
	}
	return nil
}

// Preview returns the request that Call would send, with its secrets masked.
func (s *Service) Preview(
	ctx context.Context, tool string, arguments json.RawMessage,
) (string, json.RawMessage, error) {
	_, prepared, err := s.prepare(ctx, s.entry, tool, arguments, masked)
	if err != nil {
		return "", nil, err
	}
	text, value := prepared.preview(s.entry.Redact)
	return text, value, nil
}

// Call sends an operation's request, once.
func (s *Service) Call(ctx context.Context, tool string, arguments json.RawMessage) (json.RawMessage, error) {
	entry, err := s.entry.WithSecrets(ctx)
	if err != nil {
		return nil, wire.Unsent{Err: err}
	}
	op, prepared, err := s.prepare(ctx, entry, tool, arguments, revealed)
	if err != nil {
		return nil, wire.Unsent{Err: err}
	}
	response, err := prepared.send(ctx)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return op.result(prepared, response)
}
