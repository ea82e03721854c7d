package toolbox

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-cli/internal/audit"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/jobs"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/wire"
)

// Arguments are what a caller gave a tool.
type Arguments struct {
	// JSON is an object, over which Settings are written.
	JSON     json.RawMessage
	Settings []schema.Setting
	// SkipValidation sends arguments that the schema rules out.
	SkipValidation bool
}

// InvalidArguments is the cause of INVALID_ARGUMENTS.
type InvalidArguments struct {
	Problem *schema.Problem
	// Assembled is the object that has the problem, or nil if the settings do not make one.
	Assembled json.RawMessage
}

func (*InvalidArguments) Error() string { return "invalid arguments" }

// Call is a call that has passed the policy and validation. Only Prepare makes one.
type Call struct {
	server    *Server
	tool      schema.Tool
	arguments json.RawMessage
}

// Prepare checks a call of a tool that Resolve found. It sends nothing.
func (s *Server) Prepare(tool schema.Tool, given Arguments) (*Call, error) {
	if err := s.Check(tool); err != nil {
		return nil, err
	}
	arguments, err := Assemble(tool, given)
	if err != nil {
		return nil, err
	}
	if err := s.permit(tool, arguments); err != nil {
		return nil, err
	}
	return &Call{server: s, tool: tool, arguments: arguments}, nil
}

// Assemble returns the object that a tool is called with, or why its schema rules that out.
func Assemble(tool schema.Tool, given Arguments) (json.RawMessage, error) {
	if !rawjson.Parse(given.JSON).IsObject() {
		return nil, fault.New(fault.InvalidJSONArguments, "the arguments must be a JSON object").
			Detail("%s", tool.Signature())
	}
	object := tool.ResolveFlags(given.JSON)
	arguments, problem := tool.Parameters().Assemble(object, given.Settings, !given.SkipValidation)
	if problem != nil {
		return nil, problem.Fault(tool, given.Settings).Because(&InvalidArguments{problem, arguments})
	}
	return arguments, nil
}

// Server returns the server that gets the call.
func (c *Call) Server() *Server { return c.server }

// Tool returns the definition that the call was checked against.
func (c *Call) Tool() schema.Tool { return c.tool }

// Arguments returns the object that is sent.
func (c *Call) Arguments() json.RawMessage { return c.arguments }

// Address returns the tool's full address.
func (c *Call) Address() string { return c.server.Address(c.tool) }

// Send runs the tool once, gets the prompt or reads the resource. A result with isError is no error.
func (c *Call) Send(ctx context.Context) (Result, error) {
	ctx, done, err := c.begin(ctx)
	if err != nil {
		return Result{}, err
	}
	defer done()
	finish := c.server.audit.Start(c.forAudit())
	answer, err := c.server.hub.Invoke(ctx, c.tool, c.arguments)
	if err != nil {
		answer, err = c.explainRefusal(ctx, err)
	}
	err = finish(answer, err)
	c.warnOfWithheld(answer, err)
	outcome := NewResult(answer, c.server.options)
	if err != nil {
		return outcome, outcome.limit.CutError(err)
	}
	c.server.recordReturns(c.tool, outcome)
	return outcome, nil
}

// Start runs the tool as a job, and does not wait for it.
func (c *Call) Start(ctx context.Context) (*jobs.Job, error) {
	ctx, done, err := c.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	finish := c.server.audit.Start(c.forAudit())
	job, err := c.server.hub.StartJob(ctx, c.tool, c.arguments)
	return job, finish(nil, err)
}

func (c *Call) forAudit() audit.Call {
	server := c.server
	return audit.Call{
		Server: server.Entry.Name, Tool: c.Address(), Arguments: c.arguments, Redact: server.Redact,
		IsApproved: server.options.Approved && (server.options.Approve == nil || c.needsApproval()),
	}
}

// warnOfWithheld says so if a failure names a variable that an agent's server did not get.
func (c *Call) warnOfWithheld(answer json.RawMessage, err error) {
	var words string
	switch {
	case !c.server.options.Agent:
	case err != nil:
		words = err.Error() + "\n" + fault.From(err).Details
	case protocol.IsError(answer):
		words = rawjson.Get(answer, "content.0.text").Str
	}
	if advice := c.server.hub.WithheldAdvice(words); advice != "" {
		c.server.warn(advice)
	}
}

// needsApproval reports whether Options.Approve is asked about the call.
func (c *Call) needsApproval() bool {
	if c.server.options.Agent {
		return needsApproval(c.server.hub, c.tool)
	}
	return c.tool.Kind == schema.Tools && !isReadOnly(c.server.Entry, c.tool)
}

// Preview returns what Send would send, as JSON and in the form that is best for a reader.
func (c *Call) Preview(ctx context.Context) (asJSON, forReader Result, _ error) {
	shown, value, err := c.server.hub.Preview(ctx, c.tool, c.arguments)
	asJSON = NewResult(value, c.server.options)
	forReader = asJSON
	if shown != "" {
		forReader = NewResult(protocol.TextResult(shown).JSON(), c.server.options)
	}
	return asJSON, forReader, err
}

// begin is the last step before anything is sent: it gets approval, and sets up whoever listens.
func (c *Call) begin(ctx context.Context) (_ context.Context, done func(), _ error) {
	options := c.server.options
	if options.Approve != nil && c.needsApproval() {
		if err := options.Approve(ctx, c); err != nil {
			refused := c.forAudit()
			refused.IsApproved = false
			c.server.audit.Refuse(refused, err)
			return nil, nil, err
		}
	}
	if options.Listen == nil {
		return ctx, func() {}, nil
	}
	return options.Listen(ctx, c)
}

// explainRefusal handles a server's word that it did not run a call, which may mean that our definition was out
// of date. A tool that has gone is TOOL_NOT_FOUND. If the HTTP headers that mirror the arguments were refused and
// the definition has changed, the call is sent with the new one. Any other error is returned as it is.
func (c *Call) explainRefusal(ctx context.Context, err error) (json.RawMessage, error) {
	server, kind := c.server, c.tool.Kind
	hasWrongHeaders := wire.HasCode(err, mcp.CodeHeaderMismatch) && server.Entry.URL != ""
	mayBeGone := wire.HasCode(err, jsonrpc.CodeInvalidParams, jsonrpc.CodeMethodNotFound) &&
		!server.hub.Lists.IsCurrent(kind)
	if kind == schema.Resources || !hasWrongHeaders && !mayBeGone {
		return nil, err
	}
	if _, listErr := server.hub.Lists.Fetch(ctx, kind); listErr != nil {
		return nil, err
	}
	current, findErr := server.Find(ctx, Named(kind, c.tool.Name))
	if findErr != nil {
		return nil, findErr
	}
	hasChanged := current.Tool.Name == c.tool.Name && !slices.Equal(current.Tool.JSON, c.tool.JSON)
	if hasWrongHeaders && hasChanged {
		if needsApproval(server.hub, current.Tool) && !needsApproval(server.hub, c.tool) && server.options.Agent {
			return nil, err
		}
		return server.hub.Invoke(ctx, current.Tool, c.arguments)
	}
	return nil, err
}
