package client_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/client"
	"mcp-cli/config"
)

func TestAFailureHasItsSecretsMasked(t *testing.T) {
	vault := mcp.NewServer(&mcp.Implementation{Name: "vault"}, nil)
	mcp.AddTool(vault, &mcp.Tool{Name: "open"},
		func(_ context.Context, request *mcp.CallToolRequest, _ any) (*mcp.CallToolResult, any, error) {
			return nil, nil, fmt.Errorf("refused for %s", request.Extra.Header.Get("X-Key"))
		})
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return vault }, nil))
	defer web.Close()

	entry, err := config.Parse("vault", fmt.Appendf(nil, `{"url": %q, "headers": {"X-Key": "s3cret-key"}}`, web.URL))
	if err != nil {
		t.Fatal(err)
	}
	session, err := client.Connect(t.Context(), entry)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	if result, err := session.Call(t.Context(), "open", nil); !strings.Contains(string(result), "refused for ***") {
		t.Errorf("got %s, %v", result, err)
	}
}
