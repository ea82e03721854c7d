// Package demo is the MCP server behind --demo: a few documents in memory.
package demo

import (
	"context"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/build"
)

const scheme = "docs://"

// NewServer returns a server with its own copy of the documents.
func NewServer() *mcp.Server {
	docs := loadDocuments()
	server := mcp.NewServer(&mcp.Implementation{Name: "demo", Version: build.Version}, &mcp.ServerOptions{
		Instructions: "A few documents to list, read, search and edit. Edits stay in memory.",
		CompletionHandler: func(_ context.Context, request *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
			names := docs.namesStartingWith(request.Params.Argument.Value) // Every argument is a document's name.
			return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: names}}, nil
		},
	})
	addTools(server, docs)
	addResources(server, docs)
	addPrompts(server, docs)
	return server
}

type readInput struct {
	Name string `json:"name" jsonschema:"the document's name, such as welcome.md"`
}

type searchInput struct {
	Query string `json:"query" jsonschema:"the text to find, in any case"`
}

type editInput struct {
	readInput
	Old string `json:"old" jsonschema:"the text to replace, which must occur exactly once"`
	New string `json:"new" jsonschema:"the text to put in its place"`
}

func addTools(server *mcp.Server, docs *documents) {
	readOnly := &mcp.ToolAnnotations{ReadOnlyHint: true}
	addTool(server, &mcp.Tool{
		Name:        "list_documents",
		Description: "List the names of the documents.",
		Annotations: readOnly,
	}, func(struct{}) (string, error) { return strings.Join(docs.names, "\n"), nil })
	addTool(server, &mcp.Tool{
		Name:        "read_document",
		Description: "Read the text of one document.",
		Annotations: readOnly,
	}, func(in readInput) (string, error) { return docs.read(in.Name) })
	addTool(server, &mcp.Tool{
		Name:        "search_documents",
		Description: "Find the lines that hold a text, in all documents.",
		Annotations: readOnly,
	}, func(in searchInput) (string, error) { return docs.search(in.Query), nil })
	addTool(server, &mcp.Tool{
		Name:        "edit_document",
		Description: "Replace a text in a document. Returns the whole new document.",
	}, func(in editInput) (string, error) { return docs.edit(in.Name, in.Old, in.New) })
}

func addTool[In any](server *mcp.Server, tool *mcp.Tool, run func(In) (string, error)) {
	mcp.AddTool(server, tool, func(_ context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
		answer, err := run(in)
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: answer}}}, nil, err
	})
}

func addResources(server *mcp.Server, docs *documents) {
	const markdown = "text/markdown"
	read := func(_ context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		uri := request.Params.URI
		body, err := docs.read(strings.TrimPrefix(uri, scheme))
		if err != nil {
			return nil, mcp.ResourceNotFoundError(uri)
		}
		contents := &mcp.ResourceContents{URI: uri, MIMEType: markdown, Text: body}
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{contents}}, nil
	}
	for _, name := range docs.names {
		server.AddResource(&mcp.Resource{URI: scheme + name, Name: name, MIMEType: markdown}, read)
	}
	server.AddResourceTemplate(&mcp.ResourceTemplate{
		URITemplate: scheme + "{name}",
		Name:        "document",
		Description: "Any document, by its name.",
		MIMEType:    markdown,
	}, read)
}

func addPrompts(server *mcp.Server, docs *documents) {
	add := func(name, description, task string) {
		arguments := []*mcp.PromptArgument{{Name: "name", Description: "the document's name", Required: true}}
		server.AddPrompt(&mcp.Prompt{Name: name, Description: description, Arguments: arguments},
			func(_ context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
				document := request.Params.Arguments["name"]
				body, err := docs.read(document)
				content := &mcp.TextContent{Text: strings.ReplaceAll(task, "{name}", document) + "\n\n" + body}
				message := &mcp.PromptMessage{Role: "user", Content: content}
				return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{message}}, err
			})
	}
	add("summarize", "Ask for a summary of a document.", "Summarize this document in one sentence.")
	add("proofread", "Ask for the mistakes in a document.",
		"List the mistakes of spelling and grammar in this document.")
	add("format", "Have a document rewritten in Markdown, and saved.",
		"Rewrite the document {name} in well-formed Markdown, with headings, lists and emphasis where they help. "+
			"Keep its meaning. Save it with the tool edit_document: name is {name}, old is the whole text below, "+
			"and new is your version. Then say in one sentence what you changed.")
}
