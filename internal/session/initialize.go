package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/wire"
)

// offer is what an initialize proposes.
type offer struct {
	revision     string
	capabilities rawjson.Object
}

// initialize makes the legacy handshake. If the server refuses, it offers less for as long as that may help.
func (s *Session) initialize(ctx context.Context, conn *connection) error {
	pinned := s.server.ProtocolVersion
	offered := &offer{cmp.Or(pinned, protocol.Legacy), rawjson.Members(s.capabilities(protocol.Legacy))}
	result, err := conn.sendOffer(ctx, offered)
	for isRefusal(err) {
		if supported := supportedRevisions(err); len(supported) > 0 && !slices.Contains(supported, offered.revision) {
			if pinned != "" || !offered.lowerRevision(supported) {
				return fmt.Errorf("%w: it offers [%s]", errRevision, strings.Join(supported, ", "))
			}
		} else if !offered.lowerElicitation(err) {
			return err
		}
		s.debugf("initialize: %v; offering less", err)
		result, err = conn.sendOffer(ctx, offered)
	}
	if err != nil {
		return err
	}

	revision := rawjson.Get(result, "protocolVersion").String()
	breaksPin := pinned != "" && revision != pinned
	if breaksPin || !slices.Contains(protocol.Revisions, revision) {
		return fmt.Errorf("%w: it offers %q", errRevision, revision)
	}
	conn.Handshake = protocol.Handshake{Revision: revision, Result: result}
	if conn.isStreamable() {
		conn.SessionID = conn.endpoint.SessionID()
		conn.endpoint.Resume(revision, conn.SessionID)
	}
	return conn.send(ctx, &jsonrpc.Request{Method: "notifications/initialized"})
}

func (c *connection) sendOffer(ctx context.Context, offered *offer) (json.RawMessage, error) {
	if c.isStreamable() { // A server may have named a session in its refusal.
		c.endpoint.Resume("", "")
	}
	params := rawjson.Object{}.With("protocolVersion", offered.revision).
		With("capabilities", offered.capabilities.JSON()).With("clientInfo", protocol.Implementation())
	return c.ask(ctx, "initialize", params.JSON())
}

// lowerRevision moves to the newest older revision that both sides speak, and reports whether there is one.
func (o *offer) lowerRevision(supported []string) bool {
	for _, revision := range protocol.Revisions {
		if revision < o.revision && slices.Contains(supported, revision) {
			o.revision = revision
			return true
		}
	}
	return false
}

// lowerElicitation drops the modes of elicitation, or else all of it, if a refusal may be that of a server which
// allows no field that it does not know. It reports whether the offer has changed.
func (o *offer) lowerElicitation(refusal error) bool {
	const key, withoutModes = "elicitation", "{}"
	switch string(o.capabilities.Get(key)) {
	case "":
		return false
	case withoutModes:
		if !mentions(serverWords(refusal), key) {
			return false
		}
		o.capabilities = slices.DeleteFunc(o.capabilities, func(member rawjson.Member) bool { return member.Key == key })
	default:
		if !mayBeAboutParams(refusal) {
			return false
		}
		o.capabilities = o.capabilities.With(key, json.RawMessage(withoutModes))
	}
	return true
}

// mayBeAboutParams reports whether a refusal names a field, or else gives no other reason by its status or code.
func mayBeAboutParams(refusal error) bool {
	if mentions(serverWords(refusal), "elicitation", "capabilit", "field", `"form`, "'form'") {
		return true
	}
	if wire.HasCode(refusal, jsonrpc.CodeMethodNotFound, mcp.CodeUnsupportedProtocolVersion) {
		return false
	}
	if statusOf(refusal) == 0 {
		return true
	}
	return wire.HasStatus(refusal,
		http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusInternalServerError)
}

// supportedRevisions returns the revisions that an error lists. Its body need not be whole JSON-RPC.
func supportedRevisions(err error) []string {
	var data json.RawMessage
	if status, ok := errors.AsType[*wire.StatusError](err); ok && rawjson.Check("", status.Body) == nil {
		data = rawjson.Bytes(rawjson.Get(status.Body, "error.data"))
	} else if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok {
		data = refusal.Data
	}
	return append(
		rawjson.Strings(rawjson.Get(data, "supported")), rawjson.Strings(rawjson.Get(data, "supportedVersions"))...)
}

// serverWords returns what the server itself said in a failure: a body, or a JSON-RPC error's message and data.
func serverWords(err error) string {
	if status, ok := errors.AsType[*wire.StatusError](err); ok {
		return string(status.Body)
	}
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return refusal.Message + " " + string(refusal.Data)
	}
	return ""
}
