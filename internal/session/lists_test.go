package session

import (
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/schema"
)

// listPages lists the tools of a server with these pages, by the JSON of their
// cursors. The first page has the key "".
func listPages(t *testing.T, revision string, pages map[string]string) (*fakeServer, List, error) {
	server := newFakeServer(revision, "")
	server.handlers["tools/list"] = func(r *fakeRequest) (string, error) {
		if page, found := pages[r.params.Get("cursor").Raw]; found {
			return page, nil
		}
		return "", &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "no such page"}
	}
	list, err := server.openStream(t).List(t.Context(), schema.Tools)
	return server, list, err
}

func TestListFollowsCursors(t *testing.T) {
	t.Parallel()
	page := func(tool, cursor string) string {
		return `{"tools":[{"name":"` + tool + `"}],"nextCursor":` + cursor + `}`
	}
	withEmptyCursor := map[string]string{"": page("a", `""`), `""`: page("b", "null")}
	for name, test := range map[string]struct {
		revision     string
		pages        map[string]string
		wantTools    string
		wantRequests int
	}{
		"to the end": {
			protocol.Legacy, map[string]string{"": page("a", `"x"`), `"x"`: page("b", "7"), "7": page("c", "null")},
			"a b c", 3,
		},
		"repeated cursor": {protocol.Legacy, map[string]string{"": page("a", "1"), "1": page("a", "1")}, "a", 2},
		"circle": {
			protocol.Modern, map[string]string{"": page("a", "1"), "1": page("b", "2"), "2": page("c", "1")},
			"a b c", 3,
		},
		"empty legacy cursor": {protocol.Legacy, withEmptyCursor, "a", 1},
		"empty modern cursor": {protocol.Modern, withEmptyCursor, "a b", 2},
		"no such list":        {protocol.Legacy, nil, "", 1},
	} {
		server, list, err := listPages(t, test.revision, test.pages)
		must(t, err)
		var names []string
		for _, tool := range list.Tools {
			names = append(names, tool.Name)
		}
		wantEqual(t, name+": tools", strings.Join(names, " "), test.wantTools)
		isWarnedOf := strings.Contains(strings.Join(list.Dropped, ""), "may be incomplete")
		wantEqual(t, name+": warning", isWarnedOf, name == "repeated cursor" || name == "circle")
		wantEqual(t, name+": requests", server.count("tools/list"), test.wantRequests)
	}
}

func TestListFailsIfALaterPageDoes(t *testing.T) {
	t.Parallel()
	_, _, err := listPages(t, protocol.Legacy, map[string]string{"": `{"tools":[{"name":"a"}],"nextCursor":"x"}`})
	wantFault(t, err, fault.ServerError, "cannot list the tools of fake")
}

func TestListHasTheShortestTTLAndSaysWhatItDropped(t *testing.T) {
	t.Parallel()
	_, list, err := listPages(t, protocol.Modern, map[string]string{
		"":  `{"tools":[{}],"ttlMs":2000,"nextCursor":1}`,
		"1": `{"tools":[{"name":"a"}],"ttlMs":9000}`,
	})
	must(t, err)
	wantEqual(t, "TTL", list.TTL, 2*time.Second)
	wantEqual(t, "dropped", strings.Join(list.Dropped, ";"), "a tool without a name")
}
