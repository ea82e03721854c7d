package clitool

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// tools returns a node's tool, then those below it. A program with
// subcommands is no tool itself.
func (n *node) tools(program string) []Tool {
	if n.isMissing {
		return nil
	}
	var tools []Tool
	if n.parent != nil || len(n.children) == 0 {
		tools = append(tools, n.tool(program))
	}
	for _, child := range slices.Concat(n.children, n.forms()) {
		tools = append(tools, child.tools(program)...)
	}
	return tools
}

// forms returns the subcommands that only the node's usage names. They are not asked for help, since nothing
// says that they would answer.
func (n *node) forms() (forms []*node) {
	if len(n.page.commands) > 0 {
		return nil
	}
	for _, p := range n.page.formPages() {
		forms = append(forms, &node{parent: n, path: append(slices.Clip(n.path), p.name), page: p})
	}
	return forms
}

// withUniqueNames numbers a name that is taken, as by both "run all" and "run.all".
func withUniqueNames(tools []Tool) []Tool {
	taken := map[string]bool{}
	for i, tool := range tools {
		for count := 2; taken[tools[i].Name]; count++ {
			tools[i].Name = tool.Name + "-" + strconv.Itoa(count)
		}
		taken[tools[i].Name] = true
	}
	return tools
}

func (n *node) tool(program string) Tool {
	tool := Tool{
		Name:        cmp.Or(strings.Join(n.path, "."), program),
		Description: cmp.Or(n.listed.description, n.page.description),
		Subcommand:  append([]string{}, n.path...),
	}
	hasRest := false
	if n.page.takesOperands() {
		tool.EndOfOptions = n.page.endsOptions() && !n.page.hasOperandsFirst()
		tool.Args = []Arg{n.page.operandsArg()}
		hasRest = !tool.EndOfOptions && n.page.showsSeparator()
	}
	taken := map[string]bool{}
	for from := n; from != nil; from = from.parent {
		isInherited := from != n
		if isInherited && from.page.style.listsInherited() {
			continue
		}
		for _, arg := range from.page.args(isInherited) {
			if isInherited {
				arg.Level = new(len(from.path))
			}
			if hasRest && arg.Name == restName {
				arg.Name += "-option"
			}
			if !taken[arg.Name] {
				taken[arg.Name] = true
				tool.Args = append(tool.Args, arg)
			}
		}
	}
	if hasRest {
		tool.Args = append(tool.Args, restArg())
	}
	stdin := Arg{Name: stdinName, Type: "string", Stdin: true, Description: "Text for the standard input"}
	tool.Args = append(tool.Args, stdin)
	return tool
}

// takesOperands is false where there are subcommands, since an operand would choose one.
func (p page) takesOperands() bool {
	return !slices.ContainsFunc(p.commands, func(command subcommand) bool { return command.name != "help" })
}

// args returns a page's options, or those that are of use before a subcommand.
func (p page) args(inherited bool) []Arg {
	var args []Arg
	dashed := p.dashed()
	hasOperandsFirst := !inherited && p.takesOperands() && p.hasOperandsFirst()
	leading := p.leadingOptions()
	for _, o := range p.options {
		if inherited && (o.usageOnly || o.has("--version")) {
			continue
		}
		for _, arg := range o.args(p.style) {
			if arg.Name == operandsName || arg.Name == stdinName {
				arg.Name += "-option"
			}
			if arg.Type != "boolean" {
				arg.Dashed = cmp.Or(arg.Dashed, dashed)
			}
			arg.AfterOperands = hasOperandsFirst && !slices.ContainsFunc(o.spellings, leading)
			// An option without a fixed count of values would take the subcommand for one.
			if inherited {
				arg.OptionalValue, arg.Greedy = false, false
			}
			if !inherited || !strings.HasSuffix(arg.Flag, allValues) {
				args = append(args, arg)
			}
		}
	}
	return args
}
