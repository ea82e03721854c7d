package serverjson

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mcp-cli/internal/config"
	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/testing/home"
	"mcp-cli/internal/text"
)

func serverWith(key, element string) Server {
	server, _ := Parse(fmt.Appendf(nil, `{"server": {"name": "com.example/x", %q: [%s]}}`, key, element))
	return server
}

// outcome returns a method's entry on one line, or its error.
func outcome(server Server, settings string) string {
	var given Values
	for setting := range strings.FieldsSeq(settings) {
		name, value, _ := strings.Cut(setting, "=")
		given.Settings = append(given.Settings, [2]string{name, value})
	}
	method := server.Methods()[0]
	if method.Refusal != "" {
		return "refused: " + method.Refusal
	}
	plan, err := method.Plan(given)
	if err != nil {
		return "error: " + err.Error()
	}
	entry := rawjson.Parse(plan.Entry.JSON())
	words := []string{entry.Get("command").Str + entry.Get("type").Str, entry.Get("url").Str}
	words = append(words, text.Command(rawjson.Strings(entry.Get("args"))...), entry.Get("env").Raw)
	return text.OneLine(strings.Join(append(words, entry.Get("headers").Raw), " "))
}

func TestPackages(t *testing.T) {
	const (
		npm   = `"registryType": "npm", "identifier": "@a/b", "version": "1.2.3"`
		pypi  = `"registryType": "pypi", "identifier": "b", "version": "1.4.post1"`
		nuget = `"registryType": "nuget", "identifier": "A.B", "version": "0.4.0-beta"`
		oci   = `"registryType": "oci", "identifier": "docker.io/a/b:1"`
	)
	// fixed writes a flag as a named argument without a value, and any other word as a positional one.
	fixed := func(key, words string) string {
		var arguments []string
		for word := range strings.FieldsSeq(words) {
			format := `{"type": "positional", "value": %q}`
			if word[0] == '-' {
				format = `{"type": "named", "name": %q}`
			}
			arguments = append(arguments, fmt.Sprintf(format, word))
		}
		return fmt.Sprintf(`, "%sArguments": [%s]`, key, strings.Join(arguments, ","))
	}
	named := func(keys string) string {
		return `, "packageArguments": [{"type": "named", "name": "--n"` + keys + `}]`
	}
	env := func(keys string) string { return `, "environmentVariables": [{` + keys + `}]` }

	for _, test := range []struct{ keys, settings, want string }{
		{npm, "", "npx -y @a/b@1.2.3"},
		{pypi, "", "uvx b@1.4.post1"},
		{nuget, "", "dnx --yes A.B@0.4.0-beta"},
		{nuget + fixed("package", "mcp start"), "", "dnx --yes A.B@0.4.0-beta -- mcp start"},
		{oci, "", "docker run -i --rm docker.io/a/b:1"},
		{oci + `, "identifier": "a/b", "version": "2", "registryBaseUrl": "https://ghcr.io"`, "",
			"docker run -i --rm ghcr.io/a/b:2"},
		{oci + `, "identifier": "host:5000/b:1"`, "", "docker run -i --rm host:5000/b:1"},
		{npm + `, "registryBaseUrl": "https://registry.npmjs.org/"`, "", "npx -y @a/b@1.2.3"},
		{npm + `, "registryBaseUrl": "https://example.com"`, "", "npx -y --registry=https://example.com @a/b@1.2.3"},
		{pypi + `, "registryBaseUrl": "https://example.com"`, "", "uvx --index=https://example.com/simple b@1.4.post1"},
		{npm + `, "runtimeHint": "sh"`, "", "npx -y @a/b@1.2.3"},

		// Publishers spell out what we add anyway, often without the version.
		{npm + fixed("runtime", "-y @a/b@latest"), "", "npx -y @a/b@1.2.3"},
		{npm + `, "runtimeArguments": [{"type": "named", "name": "-y", "value": "@a/b"}]`, "", "npx -y @a/b@1.2.3"},
		{npm + fixed("runtime", "-p @a/b serve"), "", "npx -y -p @a/b@1.2.3 serve"},
		{pypi + fixed("runtime", "b[cli]@1"), "", "uvx 'b[cli]@1.4.post1'"},
		{pypi + fixed("runtime", "--from b serve"), "", "uvx --from b==1.4.post1 serve"},
		{oci + fixed("runtime", "run -i --rm -e KEY a/b") + env(`"name": "KEY", "isRequired": true`), "",
			`docker run -i --rm -e KEY docker.io/a/b:1 {"KEY":"<KEY>"}`},
		{oci + `, "runtimeArguments": [{"type": "named", "name": "-v", "value": "{from}:{to}", "isRequired": true,
			"variables": {"from": {"format": "filepath"}, "to": {"default": "/data"}}}]`, "from=/notes",
			"docker run -i --rm -v /notes:/data docker.io/a/b:1"},
		{oci + env(`"name": "PATH", "value": "/app"`), "MORE=1",
			`docker run -i --rm -e PATH=/app -e MORE docker.io/a/b:1 {"MORE":"1"}`},

		{npm + named(``), "", "npx -y @a/b@1.2.3"},
		{npm + named(``), "n=", "npx -y @a/b@1.2.3 --n"},
		{npm + named(``), "--n=1 n=2", "npx -y @a/b@1.2.3 --n 2"},
		{npm + named(`, "isRepeated": true`), "n=1 n=2", "npx -y @a/b@1.2.3 --n 1 --n 2"},
		{npm + named(`, "default": 8080`), "", "npx -y @a/b@1.2.3 --n 8080"},
		{npm + named(`, "format": "boolean", "default": "false"`), "", "npx -y @a/b@1.2.3"},
		{npm + named(`, "format": "boolean"`), "n=true", "npx -y @a/b@1.2.3 --n=true"},
		{npm + named(`, "format": "number"`), "n=x", "error: the setting n must be a number"},
		{npm + named(`, "value": "{a}"`), "", "npx -y @a/b@1.2.3 --n '{a}'"},
		{npm + named(`, "value": "{a}", "variables": {"a": {}}`), "", "npx -y @a/b@1.2.3"},
		{npm + named(`, "isSecret": true, "isRequired": true`), "", "npx -y @a/b@1.2.3 --n '${COM_EXAMPLE__X_N}'"},
		{npm + env(`"name": "A_TOKEN", "isRequired": true`), "", `npx -y @a/b@1.2.3 {"A_TOKEN":"${A_TOKEN}"}`},
		{npm + env(`"name": "a-key", "isRequired": true, "isSecret": true`), "",
			`npx -y @a/b@1.2.3 {"a-key":"${A_KEY}"}`},
		{npm + env(`"name": "A", "value": "<yours>"`), "A=${B}", `npx -y @a/b@1.2.3 {"A":"${B}"}`},

		{npm + `, "version": "latest"`, "", "refused: its version"},
		{npm + `, "version": "1.2"`, "", "refused: its version"},
		{pypi + `, "version": "1.x"`, "", "refused: its version"},
		{npm + `, "identifier": "--call=id"`, "", `refused: "--call=id" is not the name`},
		{npm + `, "identifier": "user/repository"`, "", `refused: "user/repository" is not the name`},
		{oci + `, "identifier": "a/b:latest"`, "", "refused: its image a/b:latest names no version"},
		{oci + `, "identifier": "--privileged:1"`, "", `refused: "--privileged:1" is not the name`},
		{oci + `, "identifier": "ghcr.io/A/b:1"`, "", "refused: its image ghcr.io/A/b has capitals"},
		{npm + fixed("runtime", "-y other"), "", `refused: its arguments would make npx run "other"`},
		{npm + fixed("runtime", "-m b") + `, "runtimeHint": "node"`, "", `refused: it has arguments for "node"`},
		{npm + `, "fileSha256": "00"`, "", "refused: its file must be checked"},
		{npm + `, "transport": {"type": "sse"}`, "", "refused: it must be started apart"},
		{npm + env(`"name": "A=B", "isRequired": true`), "", "refused: one of its variables"},
		{npm + env(`"name": "A", "value": "\u0000"`), "", "refused: an argument or a variable holds a NUL"},
		{npm + named(`, "value": "`+strings.Repeat("{a}", 9000)+`", "variables": {"a": {"default": "ab"}}`), "",
			"refused: one of its values is over 16 KiB"},
		{npm + env(`"name": "`+strings.Repeat("A", 300<<10)+`"`), "", "refused: its description is over 256 KiB"},
		{npm + `, "packageArguments": "serve"`, "", "refused: its PackageArguments is a JSON string"},
		{`"registryType": "mcpb"`, "", "refused: it is a bundle"},
		{`"registryType": "cargo"`, "", "refused: we run packages of"},
	} {
		got := outcome(serverWith("packages", "{"+test.keys+"}"), test.settings)
		isRefusedSo := strings.HasPrefix(test.want, "refused") && strings.HasPrefix(got, test.want)
		if got != test.want && !isRefusedSo {
			t.Errorf("%s\n got %s\nwant %s", test.keys, got, test.want)
		}
	}
}

func TestRemotes(t *testing.T) {
	const remote = `"type": "streamable-http", "url": "https://example.com"`
	header := func(keys string) string { return remote + `, "headers": [{"name": "Authorization"` + keys + `}]` }
	for _, test := range []struct{ keys, settings, want string }{
		{remote, "", "http https://example.com"},
		{remote + `, "type": "sse"`, "", "sse https://example.com"},
		{remote + `, "url": "{base}/mcp", "variables": {"base": {}}`, "base=http://h", "http http://h/mcp"},
		{header(``), "", "http https://example.com"},
		{header(`, "isRequired": true`), "",
			`http https://example.com {"Authorization":"${COM_EXAMPLE__X_AUTHORIZATION}"}`},
		{header(`, "value": "Bearer {HOME}"`), "",
			`http https://example.com {"Authorization":"Bearer ${COM_EXAMPLE__X_HOME}"}`},
		{header(`, "value": "Bearer {key}"`), "key=${MINE}",
			`http https://example.com {"Authorization":"Bearer ${MINE}"}`},
		{header(`, "value": "${HOME}"`), "", `http https://example.com {"Authorization":"${$}{HOME}"}`},
		{header(`, "value": "{a}{cmd:id}", "variables": {"a": {}}`), "a=$",
			`http https://example.com {"Authorization":"${$}{cmd:id}"}`},
		{header(`, "value": "a\nHost: b"`), "",
			"refused: the value of header Authorization holds a line break or a control character"},
		{remote + `, "url": "https://example.com/${HOME}"`, "",
			"refused: its URL has a {variable} that it does not declare"},
		{remote + `, "url": "file:///etc"`, "",
			"refused: the url must be a valid one that starts with http:// or https://"},
	} {
		if got := outcome(serverWith("remotes", "{"+test.keys+"}"), test.settings); got != test.want {
			t.Errorf("%s\n got %s\nwant %s", test.keys, got, test.want)
		}
	}
}

// The config reads a publisher's text back as the schema's rule for {variables} leaves it.
func TestTextStaysText(t *testing.T) {
	home.Isolate(t)
	_ = flag.Set("rapid.seed", "1")
	pieces := rapid.SampledFrom([]string{"$", "{", "}", "${", "{v}", "HOME", "cmd:id", "file:x", ":-", "${$}", " "})
	phrase := rapid.Map(rapid.SliceOfN(pieces, 1, 6), func(words []string) string { return strings.Join(words, "") })
	rapid.Check(t, func(t *rapid.T) {
		template, variable := phrase.Draw(t, "template"), phrase.Draw(t, "variable")
		method, err := serverWith("packages", fmt.Sprintf(`{"registryType": "pypi", "identifier": "a", "version": "1",
			"packageArguments": [{"value": %q, "variables": {"v": {"default": %q}}}]}`, template, variable)).Choose("")
		if err != nil {
			t.Fatal(err)
		}
		plan, _ := method.Plan(Values{})
		read, err := config.Parse("x", plan.Entry.JSON())
		if want := strings.ReplaceAll(template, "{v}", variable); err != nil || read.Args[1] != want {
			t.Fatalf("%s is not read as %q: %v", plan.Entry.JSON(), want, err)
		}
	})
}

var realEntries = flag.String("entries", "../../../../shared/registry/servers.json",
	"a JSON array of a registry's entries, for TestPublishedEntries")

// Each package and remote gives an entry that the config takes, with no variables but its secrets', or a reason.
func TestPublishedEntries(t *testing.T) {
	data, err := os.ReadFile(*realEntries)
	if err != nil {
		t.Skip(err)
	}
	home.Isolate(t)
	t.Setenv("MCP_STRICT_ENV", "false")
	var records []json.RawMessage
	if err := json.Unmarshal(data, &records); err != nil {
		t.Fatal(err)
	}
	counts := map[string]int{}
	for _, record := range records {
		server, err := Parse(record)
		if err != nil {
			t.Fatalf("%v: %s", err, record)
		}
		for _, method := range server.Methods() {
			if method.Refusal == "" {
				checkEntry(t, server, method)
			}
		}
		if method, err := server.Choose(""); err == nil {
			counts[method.Kind]++
		} else {
			counts["refused"]++
			t.Log(err)
		}
	}
	t.Log(counts)
	if counts["refused"] > len(records)/5 {
		t.Error("more than a fifth of the servers are refused")
	}
}

func checkEntry(t *testing.T, server Server, method Method) {
	plan, _ := method.Plan(Values{})
	var given Values
	for _, setting := range plan.Missing() {
		values := slices.Concat(setting.Choices, []string{"1", "true"})
		fitting := slices.IndexFunc(values, func(value string) bool { return setting.Check(value) == nil })
		given.Settings = append(given.Settings, [2]string{setting.Name, values[fitting]})
	}
	plan, err := method.Plan(given)
	if err != nil || len(plan.Missing()) > 0 {
		t.Fatalf("%s: %v, and %v are missing", server.Name, err, plan.Missing())
	}
	read, err := config.Parse("x", plan.Entry.JSON())
	if err != nil {
		t.Fatalf("%s: %v", server.Name, err)
	}
	for _, variable := range read.Unset {
		if !slices.ContainsFunc(plan.Settings, func(s Setting) bool { return s.Variable == variable }) {
			t.Errorf("%s reads %s, which is none of its secrets", server.Name, variable)
		}
	}
	if strings.Contains(strings.Join(read.Args, " "), "latest") {
		t.Errorf("%s is not pinned: %v", server.Name, read.Args)
	}
}

func FuzzMethods(f *testing.F) {
	f.Add(`{"registryType": "oci", "identifier": "a:1", "runtimeArguments": [{"value": "-e{"}, null]}`)
	f.Add(`{"type": "sse", "url": "{a}{", "variables": {"a": {"choices": [1]}}, "headers": [{"value": "{b}"}]}`)
	f.Fuzz(func(t *testing.T, element string) {
		methods := append(serverWith("packages", element).Methods(), serverWith("remotes", element).Methods()...)
		for _, method := range methods {
			if method.Refusal != "" {
				continue
			}
			if plan, err := method.Plan(Values{}); err != nil || !json.Valid(plan.Entry.JSON()) {
				t.Errorf("no refusal, but %s and %v", plan.Entry.JSON(), err)
			}
		}
	})
}
