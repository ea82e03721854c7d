package serverjson

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mcp-cli/internal/fault"
)

// serverPackage is an element of "packages".
type serverPackage struct {
	RegistryType, RegistryBaseURL string
	Identifier, Version           string
	FileSHA256, RuntimeHint       string
	Transport                     struct{ Type string }

	RuntimeArguments, PackageArguments, EnvironmentVariables []input
}

func (p *serverPackage) kind() string { return p.RegistryType }

func (p *serverPackage) launch(r *resolver) (launch, error) {
	run, err := p.runner()
	if err == nil {
		err = p.check(run)
	}
	if err != nil {
		return launch{}, err
	}
	if len(r.given.Headers) > 0 {
		return launch{}, fault.New(fault.Usage, "-H goes with a remote, not with a package").
			Suggest("give a setting with -e NAME=value, or choose a remote with --via remote")
	}
	before, after, err := run.around(r.arguments(run.withoutOwnFlags(p.RuntimeArguments)))
	if err != nil {
		return launch{}, err
	}
	after = append(after, r.arguments(p.PackageArguments)...)
	env := r.environment(p.EnvironmentVariables)
	launched := run.launch(before, after, env)

	hasNUL := func(v value) bool { return strings.Contains(v.written, "\x00") }
	hasNULValue := func(variable namedValue) bool { return hasNUL(variable.value) }
	if slices.ContainsFunc(launched.args, hasNUL) || slices.ContainsFunc(env, hasNULValue) {
		return launch{}, errors.New("an argument or a variable holds a NUL, which no program can be given")
	}
	return launched, nil
}

func (p *serverPackage) check(run runner) error {
	switch {
	case p.Transport.Type != "stdio" && p.Transport.Type != "":
		return fmt.Errorf("it must be started apart and reached over %s, and an entry does only one of those",
			p.Transport.Type)
	case p.FileSHA256 != "":
		return fmt.Errorf("its file must be checked against a hash, which %s cannot do", run.command)
	case p.RuntimeHint != "" && p.RuntimeHint != run.command && len(p.RuntimeArguments) > 0:
		return fmt.Errorf("it has arguments for %q, and we run such packages with %s", p.RuntimeHint, run.command)
	}
	return nil
}

// runner is how a program such as npx fetches and runs one package.
type runner struct {
	command string
	// flags are the words that we always put first. Publishers often repeat them, or their aliases.
	flags, aliases []string
	// name is the package without its version, and pinned is the word for it with its version.
	name, pinned string
}

// withoutOwnFlags drops the runtime arguments that we give anyway, and keeps a flag whose value is the next
// argument. Many publishers spell out the whole command so: run, -i, --rm, -e, TOKEN, IMAGE.
func (run runner) withoutOwnFlags(inputs []input) (kept []input) {
	isOwn := func(word string) bool { return slices.Contains(run.flags, word) || slices.Contains(run.aliases, word) }
	for i, in := range inputs {
		isNamed := in.Type == "named"
		isBare := isNamed && in.fixed() == "" && in.Default == ""
		isBeforeWord := i+1 < len(inputs) && inputs[i+1].Type == "positional"
		switch {
		case !isNamed && isOwn(in.fixed()):
		case isNamed && isOwn(in.Name):
			if !isBare && in.fixed() != "true" && in.Default != "true" { // It is -y PACKAGE.
				in.Type, in.Name = "positional", ""
				kept = append(kept, in)
			}
		case isBare && isBeforeWord && (takesPackage(in.Name) || !run.isPackage(inputs[i+1].fixed())):
			kept = append(kept, input{Value: new(scalar(in.Name))})
		default:
			kept = append(kept, in)
		}
	}
	return kept
}

func takesPackage(flag string) bool { return flag == "-p" || flag == "--package" || flag == "--from" }

// around splits the runtime's words where they name the package, or else at their end. The first part ends with
// the pinned package.
func (run runner) around(words []value) (before, after []value, err error) {
	at := slices.IndexFunc(words, func(word value) bool { return run.isPackage(word.written) })
	pinned := run.pinned
	before = words
	if at >= 0 {
		before, after = slices.Clone(words[:at]), words[at+1:]
		pinned = run.pinnedAs(words[at].written, at > 0 && words[at-1].written == "--from")
	}
	takesValue := false
	for _, word := range before {
		isFlag := strings.HasPrefix(word.written, "-")
		if !isFlag && !takesValue || word.written == "--" {
			return nil, nil, fmt.Errorf("its arguments would make %s run %q in place of the package",
				run.command, word.shown)
		}
		takesValue = isFlag && !strings.Contains(word.written, "=")
	}
	return append(before, plain(pinned)), after, nil
}

// isPackage reports whether a word names the package, in any version.
func (run runner) isPackage(word string) bool {
	rest, found := strings.CutPrefix(strings.TrimPrefix(word, dockerHub), strings.TrimPrefix(run.name, dockerHub))
	return found && (rest == "" || strings.IndexAny(rest, "@:[") == 0 || strings.HasPrefix(rest, "=="))
}

// pinnedAs returns the pinned package in place of a publisher's word for it. A Python package keeps its [extras],
// and after --from it is a requirement.
func (run runner) pinnedAs(word string, isRequirement bool) string {
	if run.command != "uvx" {
		return run.pinned
	}
	name, version, _ := strings.Cut(run.pinned, "@")
	_, rest, _ := strings.Cut(word, "[")
	if extras, _, _ := strings.Cut(rest, "]"); consistsOf(extras, ",._-") {
		name += "[" + extras + "]"
	}
	if isRequirement {
		return name + "==" + version
	}
	return name + "@" + version
}

// launch puts a command together from the runtime's words, which end with the package, and the package's own.
func (run runner) launch(before, after []value, env []namedValue) launch {
	l := launch{command: run.command, env: env}
	for _, flag := range run.flags {
		l.args = append(l.args, literal(flag))
	}
	if run.command == "docker" {
		var passing []value
		passing, l.env = intoContainer(env, before)
		l.args = append(l.args, passing...)
	}
	l.args = append(l.args, before...)
	if run.command == "dnx" && len(after) > 0 {
		l.args = append(l.args, plain("--"))
	}
	l.args = append(l.args, after...)
	return l
}

// intoContainer returns the flags that pass variables to a container, and the variables that docker needs for
// them. Values stay off the command line, which other users can read, unless docker itself would act on them.
func intoContainer(env []namedValue, runtimeWords []value) (flags []value, kept []namedValue) {
	for _, variable := range env {
		name := plain(variable.name)
		if actsOnDocker(variable.name) {
			flags = append(flags, plain("-e"), name.plus(plain("=")).plus(variable.value))
			continue
		}
		kept = append(kept, variable)
		if !slices.Contains(runtimeWords, name) {
			flags = append(flags, plain("-e"), name)
		}
	}
	return flags, kept
}

func actsOnDocker(variable string) bool {
	family, _, _ := strings.Cut(strings.ToUpper(variable), "_")
	return slices.Contains([]string{"PATH", "HOME", "DOCKER", "LD", "DYLD"}, family)
}
