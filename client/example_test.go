package client_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/client"
	"mcp-cli/config"
	"mcp-cli/internal/demo"
	"mcp-cli/output"
)

func ExampleConnect() {
	documents := demo.NewServer()
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return documents }, nil))
	defer web.Close()

	entry := fmt.Appendf(nil, `{"url": %q, "disabledTools": ["edit_*"]}`, web.URL)
	server, err := config.Parse("docs", entry) // or from config.Load
	if err != nil {
		panic(err)
	}
	ctx := context.Background()
	session, err := client.Connect(ctx, server)
	if err != nil {
		panic(err)
	}
	defer session.Close()

	tools, _ := session.Tools(ctx)
	fmt.Println(len(tools), "tools, such as", tools[0].Name)

	result, _ := session.Call(ctx, "search_documents", []byte(`{"query": "thursday"}`))
	_ = output.Write(os.Stdout, result, output.Options{})

	_, err = session.Call(ctx, "edit_document", nil)
	if failure, ok := errors.AsType[*client.Error](err); ok {
		fmt.Println(failure.Code)
	}
	// Output:
	// 3 tools, such as list_documents
	// release-plan.md:5: 3. Ship on Thursday, unless the error budget is spent.
	// TOOL_DISABLED
}
