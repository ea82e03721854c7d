package ask

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

var errSamplingRejected error = &jsonrpc.Error{Code: -1, Message: "the user rejected the sampling request"}

// sample answers a sampling request with a given text, a typed one, or a model's.
// A model is used only with consent.
func (a *Asker) sample(ctx context.Context, params gjson.Result) (json.RawMessage, error) {
	if params.Get("tools").IsArray() || params.Get("toolChoice").IsObject() {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "sampling with tools is not offered"}
	}
	if a.declines(func(name string) bool { return name == textName }) {
		return nil, errSamplingRejected
	}
	if reply, found := a.takeNamed(textName); found {
		return samplingResult("user", reply, "endTurn"), nil
	}
	model, err := a.Model()
	if err != nil {
		return nil, err
	}
	if model == nil {
		return a.sampleFromPerson(ctx, params)
	}
	if !a.Consent {
		if err := a.showSamplingRequest(params, "--yes"); err != nil {
			return nil, err
		}
		if !a.Terminal.Confirm(ctx, "Let "+model.String()+" answer?") {
			return nil, cmp.Or(context.Cause(ctx), errSamplingRejected)
		}
	}
	reply, stopReason, err := model.Sample(ctx, params)
	if err != nil {
		return nil, err
	}
	return samplingResult(model.String(), reply, stopReason), nil
}

func (a *Asker) sampleFromPerson(ctx context.Context, params gjson.Result) (json.RawMessage, error) {
	if err := a.showSamplingRequest(params, textName+"=REPLY"); err != nil {
		return nil, err
	}
	if reply, _ := a.Terminal.Read(ctx, "Your reply, or none to refuse: "); reply != "" {
		return samplingResult("user", reply, "endTurn"), nil
	}
	return nil, cmp.Or(context.Cause(ctx), errSamplingRejected)
}

// showSamplingRequest prints a request at the terminal. Without a terminal it
// returns INPUT_REQUIRED, which suggests the missing answer.
func (a *Asker) showSamplingRequest(params gjson.Result, missing string) error {
	if a.Terminal == nil {
		return a.inputRequired("asks for a model's reply", text.Clip(conversation(params), 2000), missing)
	}
	a.Terminal.Say(a.Server + " asks for a model's reply to:\n" + conversation(params))
	return nil
}

// samplingResult is the result of a sampling request.
func samplingResult(model, reply, stopReason string) json.RawMessage {
	return rawjson.Object{}.With("role", "assistant").
		With("content", protocol.TextBlock(reply)).
		With("model", model).
		With("stopReason", stopReason).JSON()
}

// conversation returns a sampling request as a person reads it.
func conversation(params gjson.Result) string {
	var lines []string
	if system := params.Get("systemPrompt").Str; system != "" {
		lines = append(lines, "system: "+system)
	}
	for message := range params.Get("messages").Values() {
		for _, block := range message.Get("content").Array() {
			content := cmp.Or(block.Get("text").Str, "("+block.Get("type").Str+")")
			lines = append(lines, message.Get("role").Str+": "+content)
		}
	}
	return strings.Join(lines, "\n")
}
