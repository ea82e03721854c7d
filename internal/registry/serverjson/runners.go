package serverjson

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"mcp-cli/internal/protocol"
)

// These match a package's name, and an exact version. Nothing else may pass, since npx and uvx also take a flag, a
// path, a URL, a range or a moving tag in those places.
const (
	npmName       = `(@\w[\w.-]*/)?\w[\w.-]*`
	npmVersion    = `v?\d+\.\d+\.\d+([-+][\w.+-]+)?`
	plainName     = `\w[\w.-]*`
	pythonVersion = `v?(\d+!)?\d+(\.\d+)*([._-]?[a-wA-W][a-zA-Z]*[._-]?\d*|-\d+)*(\+[\w.]+)?`
	nugetVersion  = `\d+(\.\d+){1,3}([-+][\w.+-]+)?`
	imageName     = `\w[\w.-]*(:\d+)?(/\w[\w.-]*)*`
	imageVersion  = `(:\w[\w.-]*)?(@sha256:[0-9a-f]{64})?`
)

// dockerHub starts the name of an image that docker also finds without it.
const dockerHub = "docker.io/"

func matches(pattern, s string) bool { return regexp.MustCompile(`^(` + pattern + `)$`).MatchString(s) }

// runner returns how the package is run. A publisher's runtimeHint never chooses the program.
func (p *serverPackage) runner() (runner, error) {
	base := strings.TrimSuffix(p.RegistryBaseURL, "/")
	if base != "" && protocol.CheckEndpoint(base, nil) != nil {
		return runner{}, errors.New("its registryBaseUrl is no web address")
	}
	run := runner{name: p.Identifier, pinned: p.Identifier + "@" + p.Version}
	// Without its own registry, a package of the same name would be fetched from the public one.
	fetchFrom := func(flag string, public ...string) {
		if base != "" && !slices.Contains(public, base) {
			run.flags = append(run.flags, flag)
		}
	}
	switch p.RegistryType {
	case "npm":
		run.command, run.flags, run.aliases = "npx", []string{"-y"}, []string{"--yes"}
		fetchFrom("--registry="+base, "https://registry.npmjs.org")
		return run, p.checkPin(npmName, npmVersion)
	case "pypi":
		run.command = "uvx"
		fetchFrom("--index="+strings.TrimSuffix(base, "/simple")+"/simple", "https://pypi.org")
		return run, p.checkPin(plainName, pythonVersion)
	case "nuget":
		run.command, run.flags, run.aliases = "dnx", []string{"--yes"}, []string{"-y"}
		fetchFrom("--source="+base, "https://api.nuget.org", "https://api.nuget.org/v3/index.json")
		return run, p.checkPin(plainName, nugetVersion)
	case "oci":
		return p.imageRunner(base)
	case "mcpb":
		return runner{}, errors.New("it is a bundle, which a desktop app must download and unpack")
	}
	return runner{}, fmt.Errorf("we run packages of npm, pypi, oci and nuget, but not of %q", p.RegistryType)
}

func (p *serverPackage) checkPin(name, version string) error {
	if !matches(name, p.Identifier) {
		return fmt.Errorf("%q is not the name of a package", p.Identifier)
	}
	if !matches(version, p.Version) {
		return fmt.Errorf("its version %q is not an exact one, so it cannot be pinned", p.Version)
	}
	return nil
}

// imageRunner also reads the older form of the schema, which has an image's host and tag in fields of their own.
func (p *serverPackage) imageRunner(base string) (runner, error) {
	name, _, _ := strings.Cut(p.Identifier, "@")
	if colon := strings.LastIndex(name, ":"); colon > strings.LastIndex(name, "/") {
		name = name[:colon]
	}
	version := p.Identifier[len(name):]
	if version == "" && p.Version != "" {
		version = ":" + p.Version
	}
	first, _, hasPath := strings.Cut(name, "/")
	hasHost := hasPath && strings.ContainsAny(first, ".:")
	if address, err := url.Parse(base); err == nil && base != "" && !hasHost {
		name = address.Host + "/" + name
	}
	switch {
	case !matches(imageName, name) || !matches(imageVersion, version):
		return runner{}, fmt.Errorf("%q is not the name of an image", name+version)
	case version == "" || version == ":latest":
		return runner{}, fmt.Errorf("its image %s names no version, so it cannot be pinned", name+version)
	case name != strings.ToLower(name):
		return runner{}, fmt.Errorf("its image %s has capitals in its name, which docker refuses", name)
	}
	return runner{
		command: "docker", flags: []string{"run", "-i", "--rm"}, aliases: []string{"--interactive", "-it", "-t"},
		name: name, pinned: name + version,
	}, nil
}
