//go:build unix

package acceptance

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/protocol"
)

const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`

// wantStatus makes a request to a path of the gateway, and returns the body.
func (p *process) wantStatus(status int, route, body string, headers ...string) string {
	p.Helper()
	method, path, _ := strings.Cut(route, " ")
	headers = append([]string{"Authorization", p.authorization}, headers...)
	response := p.fetch(p.Context(), method, p.url[:strings.LastIndex(p.url, "/")]+path, body, headers...)
	defer response.Body.Close()
	if response.StatusCode != status {
		p.Fatalf("%s %q: got %s, want %d", route, headers, response.Status, status)
	}
	answer, err := io.ReadAll(response.Body)
	p.check(err)
	return string(answer)
}

func TestServeChecksHostAndOrigin(t *testing.T) {
	f := newFixture(t)
	f.server("a", "")
	gateway := f.serve("mcp", "--allow-host", "tools.example")
	allowed := []string{"localhost", "LOCALHOST:1", "127.0.0.1:1", "[::1]:1", "tools.example", "Tools.Example:443"}
	refused := []string{"other.example", "localhost.other.example", "127.0.0.1.other.example", "a.tools.example"}
	for _, name := range allowed {
		gateway.wantStatus(200, "POST /mcp", ping, "Host", name, "Origin", "https://"+name)
	}
	for _, route := range []string{"POST /mcp", "GET /sse", "POST /sse?sessionId=x"} {
		for _, name := range refused {
			gateway.wantStatus(403, route, ping, "Host", name)
			gateway.wantStatus(403, route, ping, "Origin", "http://"+name)
		}
		gateway.wantStatus(403, route, ping, "Origin", "null")
	}
}

func TestServeDemandsItsTokenAndKeepsIt(t *testing.T) {
	f := newFixture(t)
	f.server("local", "")
	f.server("remote", "-transport http")
	f.environ = append(f.environ, "MCP_SERVE_TOKEN=sesame\n")
	gateway := f.serve("mcp", "--audit", "audit")
	for _, route := range []string{"POST /mcp", "GET /sse", "POST /sse?sessionId=x"} {
		for _, wrong := range []string{"", "Bearer", "Bearer sesam", "Bearer sesame2", "Basic sesame", "sesame"} {
			gateway.wantStatus(401, route, ping, "Authorization", wrong)
		}
	}
	gateway.wantStatus(200, "GET /healthz", "", "Host", "other.example")
	for _, server := range []string{"local", "remote"} {
		params := callOf("call", `{"tool":"`+server+`/env","arguments":{"name":"MCP_SERVE_TOKEN"}}`)
		call := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":` + params + `}`
		response := gateway.wantStatus(200, "POST /mcp", call, "Authorization", "bearer sesame", "Cookie", "sesame")
		f.want(gjson.Parse(response), firstText, "unset")
	}
	f.awaitJournal(`^remote http POST.*\[Via: 1.1 mcp-cli-`)
	f.wantJournal(0, "sesame|Authorization|Cookie")
	if audit := f.read("audit"); strings.Contains(audit, "sesame") || strings.Count(audit, `"peer":"127.0.0.1:`) != 2 {
		t.Fatalf("the audit is %s", audit)
	}
}

func TestServeRefusesBadRequests(t *testing.T) {
	f := newFixture(t)
	f.write("tools.json", `[{"name":"query","inputSchema":{"type":"object",
		"properties":{"region":{"type":"string","x-mcp-header":"Region"}}}}]`)
	f.server("a", "-tools tools.json")
	gateway := f.serve("mcp", "a")
	gateway.wantStatus(404, "POST /", ping)
	gateway.wantStatus(404, "POST /sse?sessionId=x", ping)
	gateway.wantStatus(405, "GET /mcp", "")
	gateway.wantStatus(405, "DELETE /mcp", "")
	gateway.wantStatus(405, "POST /sse", ping)
	gateway.wantStatus(415, "POST /mcp", ping, "Content-Type", "text/plain")
	gateway.wantStatus(202, "POST /mcp", `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	refused := func(status int, code, body string, headers ...string) {
		t.Helper()
		f.want(gjson.Parse(gateway.wantStatus(status, "POST /mcp", body, headers...)), "error.code", code)
	}
	refused(400, "-32700", ping[:26])
	refused(400, "-32600", `{}`)
	refused(400, "-32022", ping, "Mcp-Protocol-Version", "1999-01-01")
	refused(400, "-32602", ping, "Mcp-Protocol-Version", protocol.Modern)

	c := gateway.connect(protocol.Modern, "{}")
	unknown := c.request("1", "ping", "")
	call := c.request("1", "tools/call", callOf("query", `{"region":"eu"}`))
	refused(404, "-32601", unknown, c.headers(gjson.Parse(unknown))...)
	right := append(c.headers(gjson.Parse(call)), "Mcp-Param-Region", "=?base64?ZXU=?=")
	for pair := range slices.Chunk(right, 2) {
		refused(400, "-32020", call, slices.Concat(right, []string{pair[0], "other"})...)
		refused(400, "-32020", call, slices.Concat(right, []string{pair[0], ""})...)
	}
	gateway.wantStatus(200, "POST /mcp", call, right...)
	f.wantJournal(1, "tools/call")

	if batch := gateway.wantStatus(200, "POST /mcp", "["+ping+","+ping+"]"); strings.Count(batch, `"result":{}`) != 2 {
		t.Fatalf("a batch got %s", batch)
	}
}

// upload sends the start of a POST to /mcp, and leaves it open.
func (p *process) upload(header string, body ...[]byte) net.Conn {
	address, _ := url.Parse(p.url)
	conn, err := net.Dial("tcp", address.Host)
	p.check(err)
	p.Cleanup(func() { _ = conn.Close() })
	head := "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n" + header + "\r\n\r\n"
	pieces := net.Buffers(append([][]byte{[]byte(head)}, body...))
	_, _ = pieces.WriteTo(conn) // It may be refused before its end.
	return conn
}

func TestServeBoundsBodies(t *testing.T) {
	const maxBody = 32 << 20
	f := newFixture(t)
	f.server("a", "")
	gateway := f.serve("mcp")
	blanks := bytes.Repeat([]byte(" "), maxBody+1)
	chunkSize := fmt.Appendf(nil, "%x\r\n", len(blanks))
	for _, conn := range []net.Conn{
		gateway.upload(fmt.Sprint("Content-Length: ", maxBody+1)),
		gateway.upload("Transfer-Encoding: chunked", chunkSize, blanks, []byte("\r\n0\r\n\r\n")),
	} {
		if line, err := bufio.NewReader(conn).ReadString('\n'); !strings.Contains(line, " 413 ") {
			t.Fatalf("got %q, %v", line, err)
		}
	}
	gateway.wantStatus(200, "POST /mcp", ping+string(blanks[:maxBody-len(ping)]))
}

func TestServeBoundsStreams(t *testing.T) {
	f := newFixture(t)
	f.server("a", "")
	gateway := f.serve("sse")
	c := gateway.connect(protocol.Modern, "{}")
	for range 1023 {
		c.begin("subscriptions/listen", "")
		c.await("method", "notifications/subscriptions/acknowledged")
	}
	gateway.wantStatus(429, "GET /sse", "")
	gateway.wantStatus(200, "POST /mcp", ping)
}

func TestServeTellsABalancerThatItDrains(t *testing.T) {
	f := newFixture(t)
	f.server("a", "")
	gateway := f.serve("mcp")
	gateway.wantStatus(200, "GET /healthz", "")
	gateway.terminate()
	f.eventually(func() bool {
		gateway.wantStatus(200, "POST /mcp", ping)
		health := f.fetch(t.Context(), http.MethodGet, strings.TrimSuffix(gateway.url, "mcp")+"healthz", "")
		defer health.Body.Close()
		return health.StatusCode == http.StatusServiceUnavailable
	})
	gateway.wantStatus(200, "POST /mcp", ping)
	f.check(gateway.cmd.Wait())
}
