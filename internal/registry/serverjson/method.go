package serverjson

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// Method is one way to use a server: a package or a remote.
type Method struct {
	// Kind is a package's registry, such as "npm", or for a remote "http" or "sse".
	Kind string
	// Refusal says why no entry can be made of it, or is "".
	Refusal string

	serverName string
	source     source
}

// source is a package or a remote.
type source interface {
	kind() string
	// launch returns what to run or contact, or the reason why that cannot be told.
	launch(*resolver) (launch, error)
}

// Methods returns the server's packages in their publisher's order, and then its remotes, those over SSE last.
// Packages come first because only they can be pinned.
func (s Server) Methods() []Method {
	const maxSize = 256 << 10
	if len(s.JSON) > maxSize {
		return []Method{{Kind: "unknown", Refusal: "its description is over " + text.Size(maxSize)}}
	}
	var packages, remotes []Method
	for _, element := range rawjson.Parse(s.JSON).Get("server.packages").Array() {
		packages = append(packages, s.method(new(serverPackage), element.Raw))
	}
	for _, element := range rawjson.Parse(s.JSON).Get("server.remotes").Array() {
		remotes = append(remotes, s.method(new(remote), element.Raw))
	}
	slices.SortStableFunc(remotes, func(a, b Method) int { return cmp.Compare(a.Kind, b.Kind) })
	return append(packages, remotes...)
}

func (s Server) method(from source, data string) Method {
	err := json.Unmarshal([]byte(data), from)
	m := Method{Kind: from.kind(), serverName: s.Name, source: from}
	if !consistsOf(m.Kind, "-") || len(m.Kind) > 20 {
		m.Kind = "unknown"
	}
	if wrongType, found := errors.AsType[*json.UnmarshalTypeError](err); found {
		err = fmt.Errorf("its %s is a JSON %s, against the schema", cmp.Or(wrongType.Field, "whole"), wrongType.Value)
	}
	if err == nil {
		_, err = m.Plan(Values{})
	}
	if err != nil {
		m.Refusal = err.Error()
	}
	return m
}

// IsRemote reports whether the method contacts an address, and runs nothing.
func (m Method) IsRemote() bool {
	_, isRemote := m.source.(*remote)
	return isRemote
}

// Values are what the user gives. Unlike a registry's text, they may hold our ${…}.
type Values struct {
	// Settings are names with their values. For a package, a name that is no setting is one more variable.
	Settings [][2]string
	// Headers replace a remote's own, or add to them.
	Headers [][2]string
}

// Plan is what a method makes of the user's values.
type Plan struct {
	// Entry is for the config. It is of use only if no setting is missing.
	Entry rawjson.Object
	// Shown is the entry with the secrets that the user wrote out masked, and <NAME> for each missing setting.
	Shown    rawjson.Object
	Settings []Setting
}

// Plan makes an entry. A method without a refusal fails only for a value that does not fit.
func (m Method) Plan(given Values) (Plan, error) {
	r := &resolver{serverName: m.serverName, given: given, used: map[string]bool{}}
	launched, err := m.source.launch(r)
	if err = cmp.Or(err, r.err); err != nil {
		return Plan{}, err
	}
	return Plan{
		Entry:    launched.entry(func(v value) string { return v.written }),
		Shown:    launched.entry(func(v value) string { return v.shown }),
		Settings: r.settings,
	}, nil
}

// Missing returns the settings that the user has yet to give.
func (p Plan) Missing() []Setting {
	return slices.DeleteFunc(slices.Clone(p.Settings), func(s Setting) bool { return !s.isMissing })
}

// launch is a command with its variables, or an address with its headers.
type launch struct {
	command string
	args    []value
	env     []namedValue

	transport string
	url       value
	headers   []namedValue
}

type namedValue struct {
	name  string
	value value
}

func (l launch) entry(spell func(value) string) rawjson.Object {
	entry := rawjson.Object{}
	addTable := func(key string, pairs []namedValue) {
		table := rawjson.Object{}
		for _, pair := range pairs {
			table = table.With(pair.name, spell(pair.value))
		}
		if len(table) > 0 {
			entry = entry.With(key, table.JSON())
		}
	}
	if l.command == "" {
		entry = entry.With("type", l.transport).With("url", spell(l.url))
		addTable("headers", l.headers)
		return entry
	}
	args := make([]string, len(l.args))
	for i, arg := range l.args {
		args[i] = spell(arg)
	}
	entry = entry.With("command", l.command).With("args", args)
	addTable("env", l.env)
	return entry
}

// Choose returns the first method that gives an entry. Unless via is empty, it must be of that kind, or for
// "remote" any remote.
func (s Server) Choose(via string) (Method, error) {
	var reasons, others []string
	for _, method := range s.Methods() {
		isWanted := via == "" || via == method.Kind || via == "remote" && method.IsRemote()
		switch {
		case isWanted && method.Refusal == "":
			return method, nil
		case isWanted:
			reasons = append(reasons, method.Kind+": "+method.Refusal)
		case method.Refusal == "":
			others = append(others, method.Kind)
		}
	}
	reason := strings.Join(slices.Compact(reasons), "; ")
	if via != "" {
		reason = cmp.Or(reason, fmt.Sprintf("it is not offered via %q", via))
	}
	reason = cmp.Or(reason, "it names no package and no remote")
	failure := fault.New(fault.Usage, "%s cannot be added: %s", s.Name, Printable(reason))
	if others != nil {
		return Method{}, failure.Suggest("use --via %s", strings.Join(slices.Compact(others), " or --via "))
	}
	if page := cmp.Or(s.Website, s.Source); page != "" {
		failure.Detail("its publisher's page: %s", Printable(page))
	}
	return Method{}, failure.Suggest("add it by hand: mcp-cli add NAME -- COMMAND…, or mcp-cli add NAME URL")
}

// Printable returns a registry's text as one line of bounded length, of which a terminal obeys nothing.
func Printable(untrusted string) string {
	const maxLength = 400
	return text.Inert(text.Clip(text.OneLine(untrusted), maxLength))
}
