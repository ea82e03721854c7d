//go:build unix

package acceptance

import (
	"fmt"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	testmodel "mcp-cli/internal/testing/model"
)

// withModel points a script at an endpoint of its own, so that none can reach the default.
func withModel(env *testscript.Env) {
	endpoint := new(testmodel.Endpoint)
	server := httptest.NewServer(endpoint)
	env.Defer(server.Close)
	env.Values["model"] = endpoint
	env.Setenv("LLM_BASE_URL", server.URL+"/v1")
	env.Setenv("OLLAMA_HOST", server.URL)
}

// model REPLY… scripts the endpoint. Each REPLY is a file, or its steps with
// " | " between them.
func cmdModel(ts *testscript.TestScript, replies []string) {
	for i, reply := range replies {
		replies[i] = strings.ReplaceAll(reply, " | ", "\n")
		if file, err := os.ReadFile(ts.MkAbs(reply)); err == nil {
			replies[i] = string(file)
		}
	}
	ts.Value("model").(*testmodel.Endpoint).Script(replies...)
}

// asked COUNT checks how many requests came since model, and prints the last.
func cmdAsked(ts *testscript.TestScript, args []string) {
	requests := ts.Value("model").(*testmodel.Endpoint).Requests()
	if len(requests) != number(ts, args[0]) {
		ts.Fatalf("the model got %d requests:\n%s", len(requests), strings.Join(requests, "\n"))
	}
	if len(requests) > 0 {
		fmt.Fprintln(ts.Stdout(), requests[len(requests)-1])
	}
}
