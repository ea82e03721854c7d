package config

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/text"
)

// Client is a named caller of a gateway.
type Client struct {
	Name string
	// TokenSHA256 is in lower-case hex. It is empty for a client that has no token yet.
	TokenSHA256 string
	// AllowedTools and DisabledTools are globs of SERVER/TOOL, or of TOOL on any server.
	AllowedTools, DisabledTools []string
	ReadOnly                    bool
}

// TokenDigest returns what "tokenSha256" holds for a token.
func TokenDigest(token string) string {
	digest := sha256.Sum256([]byte(token))
	return hex.EncodeToString(digest[:])
}

// Clients returns those at the top of the config, and of the configs that it is laid over. An import's do not
// count. Any mistake among them is an error, since it might let someone in.
func (c *Config) Clients() (clients []*Client, _ error) {
	for _, l := range c.layers {
		found, err := c.clientsIn(l.root)
		if err != nil {
			return nil, err
		}
		for _, client := range found {
			if !slices.ContainsFunc(clients, func(other *Client) bool { return other.Name == client.Name }) {
				clients = append(clients, client)
			}
		}
	}
	return clients, checkTokensDiffer(clients)
}

func (c *Config) clientsIn(root *source) (clients []*Client, _ error) {
	for key := range root.keys {
		if key != "clients" && text.IsTypo(key, "clients") {
			return nil, fault.New(fault.ConfigInvalid, "the key %q is unknown, so no token would be needed", key).
				Suggest(`change it to "clients" in %s`, root.Path)
		}
	}
	section := root.keys["clients"]
	if section.Type != gjson.Null && !section.IsObject() {
		return nil, fault.New(fault.ConfigInvalid, `"clients" in %s must be an object`, root.Path).
			Suggest("remove it, and run: mcp-cli auth token NAME")
	}
	if !section.IsObject() {
		return nil, nil
	}
	for name, object := range section.All() {
		r := &entryReader{
			server: &Server{Variables: map[string]string{}}, entry: entry{source: root},
			subject: fmt.Sprintf("client %q", name.Str), keys: object.Map(), dir: root.Dir,
		}
		if slices.ContainsFunc(clients, func(other *Client) bool { return other.Name == name.Str }) {
			r.fail("is listed twice")
		}
		client := r.readClient(name.Str, object)
		for _, glob := range slices.Concat(client.AllowedTools, client.DisabledTools) {
			if c.Has(glob) {
				const format = "%q is a server; write %q for its tools, or %q for tools of that name"
				r.fail(format, glob, glob+"/*", "*/"+glob)
			}
		}
		if r.err != nil {
			return nil, r.err
		}
		clients = append(clients, client)
	}
	return clients, nil
}

func (r *entryReader) readClient(name string, object gjson.Result) *Client {
	if name == "" || !object.IsObject() {
		r.fail("must have a name, and be an object")
	}
	client := &Client{
		Name:          name,
		TokenSHA256:   strings.ToLower(strings.TrimSpace(r.text("tokenSha256"))),
		AllowedTools:  r.addressGlobs("allowedTools"),
		DisabledTools: r.addressGlobs("disabledTools"),
	}
	r.boolean("readOnly", &client.ReadOnly)
	digest, err := hex.DecodeString(client.TokenSHA256)
	if client.TokenSHA256 != "" && (err != nil || len(digest) != sha256.Size) {
		r.fail(`"tokenSha256" must be the 64 hex digits of a token's SHA-256, and not the token`)
	}
	for _, unknown := range unknownKeys(object, "", r.knownKeys) {
		if unknown.Nearest != "" {
			r.fail("the key %q is unknown; did you mean %q?", unknown.Key, unknown.Nearest)
		}
		r.fail("the key %q is unknown; a client has %s", unknown.Key, strings.Join(r.knownKeys, ", "))
	}
	return client
}

// addressGlobs returns globs that splitGlob can take apart.
func (r *entryReader) addressGlobs(key string) []string {
	globs := r.globs(key)
	for _, glob := range globs {
		if server, _ := splitGlob(glob); strings.Count(server, "{") != strings.Count(server, "}") {
			r.fail("%q has %q, with a slash between braces; write one glob for each", key, glob)
		}
	}
	return globs
}

func checkTokensDiffer(clients []*Client) error {
	owners := map[string]string{}
	for _, client := range clients {
		if other, isTaken := owners[client.TokenSHA256]; isTaken && client.TokenSHA256 != "" {
			return fault.New(fault.ConfigInvalid, "the clients %q and %q have the same token", other, client.Name).
				Suggest("%s", text.Command("mcp-cli", "auth", "token", client.Name))
		}
		owners[client.TokenSHA256] = client.Name
	}
	return nil
}

// splitGlob returns the globs for the server and for the tool.
func splitGlob(glob string) (server, tool string) {
	if server, tool, hasServer := strings.Cut(glob, "/"); hasServer {
		return server, tool
	}
	return "*", glob
}

// globsFor returns the tools' part of those globs that are about a server.
func globsFor(server string, globs []string) (tools []string) {
	for _, glob := range globs {
		if servers, tool := splitGlob(glob); servers == "*" || matchesAny([]string{servers}, server) {
			tools = append(tools, tool)
		}
	}
	return tools
}

// Sees reports whether the client may use anything of a server.
func (c *Client) Sees(server string) bool {
	if slices.Contains(globsFor(server, c.DisabledTools), "*") {
		return false
	}
	return c.AllowedTools == nil || globsFor(server, c.AllowedTools) != nil
}

// Allows reports whether the client may use a tool or a prompt. Case is ignored, and DisabledTools wins.
func (c *Client) Allows(server, name string) bool {
	if matchesAny(globsFor(server, c.DisabledTools), name) {
		return false
	}
	return c.AllowedTools == nil || matchesAny(globsFor(server, c.AllowedTools), name)
}

// AllowsResource needs the whole server to be allowed. A glob cannot hold a client to some of its resources,
// since a URI such as file:///public/../private may lead to any.
func (c *Client) AllowsResource(server, uri string) bool {
	allowsAll := c.AllowedTools == nil || slices.Contains(globsFor(server, c.AllowedTools), "*")
	return allowsAll && c.Allows(server, uri)
}
