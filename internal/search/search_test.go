package search

import (
	"slices"
	"strings"
	"testing"

	"mcp-cli/internal/schema"
)

func server(name string, definitions ...string) Server {
	s := Server{Name: name}
	for _, definition := range definitions {
		s.Tools = append(s.Tools, schema.NewTool([]byte(definition)))
	}
	return s
}

// rank returns the addresses of the best tools.
func rank(task string, limit int, servers ...Server) (found []string) {
	var addresses []string
	for _, s := range servers {
		for _, tool := range s.Tools {
			addresses = append(addresses, s.Name+"/"+tool.Name)
		}
	}
	for _, position := range Decode(IndexTools(servers).Encode()).Rank(task, limit).Positions {
		found = append(found, addresses[position])
	}
	return found
}

// TestBestHit tries both orders, so that no task passes by a tie.
func TestBestHit(t *testing.T) {
	tools := server("kit",
		`{"name": "get_api_key"}`, `{"name": "list_api_keys"}`,
		`{"name": "delete_api_key"}`, `{"name": "update_api_key"}`,
		`{"name": "html_to_markdown"}`, `{"name": "markdown_to_html"}`,
		`{"name": "pin_message"}`, `{"name": "unpin_message"}`,
		`{"name": "wikipedia"}`, `{"name": "webpage"}`, `{"name": "read_file"}`, `{"name": "read_url"}`,
		`{"name": "shot", "inputSchema": {"properties": {"format": {"enum": ["avif"]}}}}`,
		`{"name": "tianqi", "description": "查询城市的天气"}`,
		`{"name": "huangli", "description": "查询黄历"}`,
		`{"name": "yoyaku", "description": "ホテルを予約します"}`,
		`{"name": "broken", "description": 7, "inputSchema": [null]}`,
	)
	for range 2 {
		slices.Reverse(tools.Tools)
		for task, want := range map[string]string{
			"api keys":                     "list_api_keys",
			"fetch an API key":             "get_api_key",
			"get rid of an api key":        "delete_api_key",
			"modifying api key":            "update_api_key",
			"deleet api key":               "delete_api_key",
			"ＤＥＬＥＴＥ ａｐｉ":                   "delete_api_key",
			"convert markdown to html":     "markdown_to_html",
			"convert html to markdown":     "html_to_markdown",
			"pin a message":                "pin_message",
			"remove a pin":                 "unpin_message",
			"wiki":                         "wikipedia",
			"web page":                     "webpage",
			"read notes.txt":               "read_file",
			"read https://example.com/a.b": "read_url",
			"avif":                         "shot",
			"weather":                      "tianqi",
			"今天的黄历":                        "huangli",
			"ホテルの予約":                       "yoyaku",
			"APIキーを削除":                     "delete_api_key",
		} {
			if hits := rank(task, 1, tools); !slices.Equal(hits, []string{"kit/" + want}) {
				t.Errorf("%q finds %s, want %s", task, hits, want)
			}
		}
	}
}

func TestEqualsKeepTheirOrder(t *testing.T) {
	hits := rank("echo", 5, server("b", `{"name": "echo"}`), server("c", `{"name": "echo"}`))
	if !slices.Equal(hits, []string{"b/echo", "c/echo"}) {
		t.Errorf("got %s", hits)
	}
}

func TestOddTasksFindNothing(t *testing.T) {
	for _, task := range []string{"", "?!", "\xff\xfe", "ー", "'s", ". @ ://", strings.Repeat("z", 1<<20)} {
		for _, servers := range [][]Server{nil, {server("kit", `{"name": "echo"}`, `{"name": "_"}`)}} {
			if hits := rank(task, 5, servers...); len(hits) > 0 {
				t.Errorf("%.20q finds %s", task, hits)
			}
		}
	}
}

func TestFields(t *testing.T) {
	c := IndexTools([]Server{server("kit", `{"name": "n", "title" : "t1", "annotations": {"title": "t2"},
		"description": "s1 \"{s2\\. d1\nd\u0032", "outputSchema": {"properties": {"no": {"description": "no"}}},
		"inputSchema": {"type": "object", "title": "no", "required": ["no"], "properties": {
			"description": {"type": "string", "description": "x"},
			"properties": {"items": {"anyOf": [{"enum": ["e1", 2, "e2"]}, {"properties": {"p": {}}}]}}}}}`)})
	var got [fieldCount]string
	for _, at := range c.tokens {
		got[at.field()] = strings.TrimSpace(got[at.field()] + " " + c.spelling(at.word()))
	}
	want := [fieldCount]string{
		inName: "n", inTitle: "t1", inSummary: "s1 s2", inDetail: "d1 d2",
		inParameter: "description properties e1 e2 p", inParameterText: "x", inServerName: "kit",
	}
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSplit(t *testing.T) {
	for s, want := range map[string]string{
		"getHTTPHeaders": "get http headers",
		"listURLs":       "list urls",
		"_a_b-c.d  Été!": "a b c d été",
		"读取PDFファイルを":     "读 取 pdf ファイル を",
	} {
		if got := strings.Join(split(s), " "); got != want {
			t.Errorf("split(%q) = %q, want %q", s, got, want)
		}
	}
}

func TestNamedNeeds(t *testing.T) {
	servers := []Server{
		server("web",
			`{"name": "browser_click", "description": "Click on a web page"}`,
			`{"name": "browser_navigate", "description": "Navigate to a URL"}`,
			`{"name": "browser_close", "description": "Close the page"}`),
		server("code",
			`{"name": "go_search", "description": "Searches the workspace"}`,
			`{"name": "go_diagnostics", "description": "Reports build errors"}`,
			`{"name": "go_symbol_references", "description": "Lists the references to a symbol"}`),
		server("disk",
			`{"name": "read_file", "description": "Reads a file. DEPRECATED: use read_text_file."}`,
			`{"name": "read_text_file", "description": "Reads a file from the disk as text."}`),
	}
	for task, want := range map[string]string{
		"visit a website":         "web/browser_navigate",
		"who calls this function": "code/go_symbol_references",
		"does it compile":         "code/go_diagnostics",
		"read a file":             "disk/read_text_file",
	} {
		if hits := rank(task, 1, servers...); !slices.Equal(hits, []string{want}) {
			t.Errorf("%q finds %s, want %s", task, hits, want)
		}
	}
}

func TestServerWords(t *testing.T) {
	own := server("a", `{"name": "acme_cloud_echo"}`, `{"name": "acme_cloud_add"}`, `{"name": "acme_cloud_sub"}`)
	x := IndexTools([]Server{own, server("kit", `{"name": "echo_kits"}`, `{"name": "kit"}`)})
	var got []uint16
	for _, doc := range x.documents {
		got = append(got, doc.serverWords)
	}
	if want := []uint16{0b11, 0b11, 0b11, 0b10, 0}; !slices.Equal(got, want) {
		t.Errorf("got %b, want %b", got, want)
	}
}

func TestSaysDeprecated(t *testing.T) {
	for s, want := range map[string]bool{
		"Reads a file. DEPRECATED: Use another.":     true,
		"\nDeprecated entry point. Use another.":     true,
		"**Deprecated** since 2.0":                   true,
		"Lists teams.\n\nGET /teams (deprecated)":    true,
		"Sends mail. This tool is deprecated now.":   true,
		"Sends mail [deprecated] to a list":          true,
		"Check if packages are deprecated":           false,
		"Lists fields. Deprecated ones are left out": false,
		"Args:\n  id: deprecated, use name":          false,
		"Takes an id (deprecated) or a name":         false,
	} {
		if saysDeprecated(s) != want {
			t.Errorf("saysDeprecated(%q) is %t", s, !want)
		}
	}
}

func TestWeakRankings(t *testing.T) {
	x := IndexTools([]Server{server("kit", `{"name": "create_folder"}`, `{"name": "list_folders"}`)})
	for task, want := range map[string]bool{
		"make a directory": false, "list": false, "创建文件夹": false,
		"create a folder for the photos of my trip to Lisbon": false,
		"create a jira ticket":                                true, "zebra": true,
	} {
		if got := x.Rank(task, 1).IsWeak; got != want {
			t.Errorf("%q: IsWeak is %t", task, got)
		}
	}
}
