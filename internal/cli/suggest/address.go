package suggest

import (
	"context"
	"errors"
	"strings"

	"mcp-cli/internal/address"
	"mcp-cli/internal/cli/cmdline"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
	"mcp-cli/internal/toolbox"
)

// Server adds a suggestion to SERVER_NOT_FOUND for the nth operand, in which name is the server's part.
func Server(ctx context.Context, cmd cmdline.Command, box *toolbox.Toolbox, nth int, name string, err error) error {
	typed := cmd.Operands[nth]
	if cmd.Verb.Kind == schema.Resources && strings.Contains(name, ":") {
		return fault.New(fault.ServerNotFound, "a resource needs its server before it").
			Suggest("%s", cmd.WithOperand(nth, "SERVER", typed))
	}
	if strings.HasPrefix(typed, "http://") || strings.HasPrefix(typed, "https://") {
		return fault.New(fault.ServerNotFound, "a URL is no server's name").Suggest("mcp-cli --url URL")
	}
	if cmd.Verb.Name == "list" && (typed == "servers" || typed == "tools") {
		return Correct(err, cmd.WithOperand(nth))
	}

	failure := fault.From(err)
	if found := toolsCalled(ctx, cmd, box, typed); len(found) > 0 {
		if len(found) > 1 {
			failure.Detail("it may be %s", text.JoinFirst(found))
		}
		return Correct(failure, cmd.WithOperand(nth, found[0]))
	}
	if meant := nearestOperand(cmd, box, typed, name); meant != "" {
		return Correct(failure, cmd.WithOperand(nth, meant))
	}
	if len(box.Names()) == 0 { // The error says how to add one.
		return failure
	}
	if isInVerbsPlace(cmd, box) {
		return failure.Suggest("mcp-cli help")
	}
	return failure.Suggest("%s", cmd.Related("grep", name))
}

// nearestOperand returns the verb, or the address with a known server, that an operand probably means, or "".
func nearestOperand(cmd cmdline.Command, box *toolbox.Toolbox, typed, name string) string {
	mayBeVerb := cmd.Verb.Name == "" && typed == name
	if verb := verbSynonym(typed); mayBeVerb && verb != "" {
		return verb
	}
	server, rest := name, strings.TrimPrefix(typed, name)
	if before, tool, isDotted := strings.Cut(name, "."); isDotted {
		if rest != "" {
			return ""
		}
		server, rest = before, "/"+tool
	}
	verb, meant := "", text.Nearest(server, box.Names())
	if mayBeVerb {
		verb = nearestVerb(typed)
	}
	if meant == "" || verb != "" && !text.IsTypo(server, meant) {
		return verb
	}
	if rest == "" && cmd.Verb.Name == "" {
		return cmdline.ServerWord(meant)
	}
	return meant + rest
}

// isInVerbsPlace reports whether the first operand is followed by a tool's address, so that it was meant as a verb.
func isInVerbsPlace(cmd cmdline.Command, box *toolbox.Toolbox) bool {
	return cmd.Verb.Name == "" && len(cmd.Operands) > 1 && box.Has(address.Parse(cmd.Operands[1], box.Has).Server)
}

// toolsCalled returns the addresses in the catalog that a word may be short for: TOOL, or SERVER__TOOL as other
// clients write it.
func toolsCalled(ctx context.Context, cmd cmdline.Command, box *toolbox.Toolbox, word string) (addresses []string) {
	if !cmd.Verb.TakesAddress {
		return nil
	}
	word = text.Squash(strings.ReplaceAll(strings.TrimPrefix(word, "mcp__"), ":", ""))
	known := box.Offline()
	for _, name := range known.Names() {
		server, err := known.Server(name)
		if err != nil {
			continue
		}
		listing, _ := server.List(ctx, cmd.Verb.Kind)
		for _, tool := range listing.Tools {
			if word == text.Squash(tool.Name) || word == text.Squash(name+tool.Name) {
				addresses = append(addresses, server.Address(tool))
			}
		}
	}
	return addresses
}

// Tool adds a suggestion to TOOL_NOT_FOUND for the address that a command's last operand ends.
// It returns other errors as they are.
func Tool(cmd cmdline.Command, at address.Address, err error) error {
	unknown, isUnknown := errors.AsType[*toolbox.UnknownTool](err)
	if !isUnknown {
		return err
	}
	last := len(cmd.Operands) - 1
	typed := cmd.Operands[last]
	if name, object := splitFunctionCall(typed); object != "" {
		return Correct(err, cmd.WithOperand(last, name, object))
	}
	if cmdline.IsArgument(at.Tool) {
		return fault.New(fault.Usage, "the arguments need a tool's name before them").
			Suggest("%s", cmd.WithOperand(last, "TOOL", typed))
	}
	if unknown.Nearest != "" {
		return Correct(err, cmd.WithOperand(last, strings.TrimSuffix(typed, at.Tool)+unknown.Nearest))
	}
	return fault.From(err).Suggest("%s", Listing(cmd, at.Server))
}

// Listing returns the command that lists what a command's verb addresses, on one server or with "" on all.
func Listing(cmd cmdline.Command, server string) string {
	var words []string
	if cmd.Verb.Kind != schema.Tools {
		words = []string{cmd.Verb.Kind.String()}
	}
	if !cmd.HasSingleServer() && server != "" {
		words = append(words, cmdline.ServerWord(server))
	}
	return cmd.Related(words...)
}
