//go:build unix

package acceptance

import (
	"encoding/json"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	testregistry "mcp-cli/internal/testing/registry"
)

// TestRegistry runs the scripts that TestRealRegistry also runs on the reference registry.
func TestRegistry(t *testing.T) { runInMode(t, "testdata/script/registry", modes["direct"]) }

// scriptRegistry is the registry at a script's MCP_REGISTRY_URL.
type scriptRegistry interface {
	publish(server json.RawMessage) error
	setStatus(name, version, status, message string) error
	stop()
}

type smallRegistry struct {
	*testregistry.Registry
	server *httptest.Server
}

func (r smallRegistry) publish(server json.RawMessage) error {
	r.Publish(server, time.Now())
	return nil
}

func (r smallRegistry) setStatus(name, version, status, message string) error {
	r.SetStatus(name, version, status, message)
	return nil
}

func (r smallRegistry) stop() { r.server.Close() }

// withRegistry points a script at an empty registry of its own, so that none can reach the public one.
func withRegistry(env *testscript.Env) {
	handler := new(testregistry.Registry)
	server := httptest.NewServer(handler)
	useRegistry(env, smallRegistry{handler, server}, server.URL)
}

func useRegistry(env *testscript.Env, registry scriptRegistry, address string) {
	env.Defer(registry.stop)
	env.Values["registry"] = registry
	env.Setenv("MCP_REGISTRY_URL", address)
}

// registry publish FILE publishes each server.json in a file's array.
// registry active|deprecated|deleted NAME VERSION [MESSAGE] sets a version's status.
// registry stop takes the registry off the network.
func cmdRegistry(ts *testscript.TestScript, args []string) {
	registry := ts.Value("registry").(scriptRegistry)
	switch args = append(args, ""); args[0] {
	case "publish":
		var servers []json.RawMessage
		ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[1])), &servers))
		for _, server := range servers {
			ts.Check(registry.publish(server))
		}
	case "stop":
		registry.stop()
	default:
		ts.Check(registry.setStatus(args[1], args[2], args[0], args[3]))
	}
}
