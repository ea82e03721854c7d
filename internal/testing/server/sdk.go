package server

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/rawjson"
)

// serveSDK serves with go-sdk, so that tests also meet another reading of the specification.
func (s *server) serveSDK() {
	server := mcp.NewServer(&mcp.Implementation{Name: s.name, Version: "1.0.0"}, &mcp.ServerOptions{
		SubscribeHandler:   func(context.Context, *mcp.SubscribeRequest) error { return nil },
		UnsubscribeHandler: func(context.Context, *mcp.UnsubscribeRequest) error { return nil },
		CompletionHandler: func(_ context.Context, r *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
			values := []string{r.Params.Argument.Value + "is"}
			return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: values}}, nil
		},
	})
	s.addSDKLists(server)
	addSDKTools(server)
	go watch(context.Background(), watchedText(), func() {
		_ = server.ResourceUpdated(context.Background(), &mcp.ResourceUpdatedNotificationParams{URI: watchedURI})
	})
	if s.transport == "stdio" {
		s.journal.markRunning()
		_ = server.Run(context.Background(), &mcp.StdioTransport{})
		return
	}
	httpOptions := &mcp.StreamableHTTPOptions{Stateless: s.speaksModern()}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, httpOptions)
	fmt.Println(httptest.NewServer(handler).URL + "/mcp")
	must(io.Copy(io.Discard, os.Stdin))
}

func (s *server) addSDKLists(server *mcp.Server) {
	read := func(_ context.Context, r *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		content := "read " + r.Params.URI
		if r.Params.URI == watchedURI {
			content = watchedText()
		}
		s.record("resources/read %s", r.Params.URI)
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: r.Params.URI, Text: content}}}, nil
	}
	server.AddResource(&mcp.Resource{Name: "watched", URI: watchedURI}, read)
	server.AddResourceTemplate(&mcp.ResourceTemplate{Name: "city", URITemplate: "test://cities/{city}"}, read)
	server.AddPrompt(&mcp.Prompt{Name: "plan_trip", Arguments: []*mcp.PromptArgument{{Name: "city", Required: true}}},
		func(_ context.Context, r *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			content := &mcp.TextContent{Text: "Plan " + r.Params.Arguments["city"]}
			return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: content}}}, nil
		})
}

func addSDKTools(server *mcp.Server) {
	add := func(name string, handler mcp.ToolHandler) {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: object{"type": "object"}}, handler)
	}
	withText := func(text string) *mcp.CallToolResult {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
	}
	add("work", func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if token := r.Params.GetProgressToken(); token != nil {
			half := &mcp.ProgressNotificationParams{ProgressToken: token, Progress: 1, Total: 2, Message: "half"}
			check(r.Session.NotifyProgress(ctx, half))
		}
		//nolint:staticcheck // Servers still log.
		return withText("done"), r.Session.Log(ctx, &mcp.LoggingMessageParams{Level: "warning", Data: "careful"})
	})
	for name, questions := range map[string]map[string]question{
		"who":   {"a": nameForm},
		"visit": {"a": urlElicitation},
		"roots": {"a": rootsList},
		"both":  {"a": nameForm, "b": sampling},
	} {
		add(name, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			if len(r.Params.InputResponses) > 0 {
				return withText(string(rawjson.Marshal(r.Params.InputResponses))), nil
			}
			result := new(mcp.CallToolResult)
			return result, json.Unmarshal(rawjson.Marshal(questions), &result.InputRequests)
		})
	}
}
