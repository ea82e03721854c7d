//go:build unix

package acceptance

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
)

const everyCapability = `{"elicitation":{"form":{},"url":{}},"sampling":{}}`

// rawClient speaks JSON-RPC to a gateway as text, through any transport.
type rawClient struct {
	*process
	revision, capabilities string
	// meta goes into the _meta of each request.
	meta rawjson.Object

	// target is the URL that messages are posted to, and session their Mcp-Session-Id.
	target, session string
	lastID          int
	// disconnects holds, by a request's id, the function that closes its HTTP connection.
	disconnects map[string]context.CancelFunc
	incoming    chan gjson.Result
	// unread holds the messages that have come, and that await has not returned.
	unread []gjson.Result
}

// connect returns a client of the gateway that has made its handshake, if the revision has one.
func (p *process) connect(revision, capabilities string) *rawClient {
	c := &rawClient{
		process: p, revision: revision, capabilities: capabilities, target: p.url,
		disconnects: map[string]context.CancelFunc{}, incoming: make(chan gjson.Result, 4096),
	}
	if p.url == "" {
		go c.receive(p.output)
	} else if strings.HasSuffix(p.url, "/sse") {
		//nolint:bodyclose // It ends with the test.
		response := p.fetch(p.Context(), http.MethodGet, p.url, "", "Authorization", p.authorization)
		go func() {
			c.receive(response.Body)
			c.incoming <- gjson.Parse(`{"method":"end of stream"}`)
		}()
		c.target = strings.TrimSuffix(p.url, "/sse") + c.await("method", "endpoint").Get("params").Str
	}
	if !c.isModern() {
		response := c.ask("initialize", `{"protocolVersion":"`+revision+`","capabilities":`+capabilities+`}`)
		c.want(response, "result.protocolVersion", revision)
		c.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	}
	return c
}

func (c *rawClient) isModern() bool { return c.revision == protocol.Modern }

func (c *rawClient) isStateless() bool { return strings.HasSuffix(c.url, "/mcp") }

// receive takes lines of JSON, bare or as events. Other lines are logged by await.
func (c *rawClient) receive(stream io.Reader) {
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, rawjson.MaxMessage)
	for lines.Scan() {
		line := strings.TrimPrefix(lines.Text(), "data: ")
		switch {
		case strings.HasPrefix(line, "{"):
			c.incoming <- gjson.Parse(line)
		case strings.HasPrefix(line, "/sse?"):
			c.incoming <- gjson.Parse(fmt.Sprintf(`{"method":"endpoint","params":%q}`, line))
		case line != "" && line != ":" && !strings.HasPrefix(line, "event: "):
			c.incoming <- gjson.Parse(string(rawjson.Object{}.With("noise", line).JSON()))
		}
	}
}

// await returns the first unread message with a value at a path.
func (c *rawClient) await(path, value string) gjson.Result {
	c.Helper()
	timeout := time.After(time.Minute)
	for i := 0; ; i++ {
		if i == len(c.unread) {
			select {
			case message := <-c.incoming:
				c.unread = append(c.unread, message)
			case <-timeout:
				c.Fatalf("no message has %s = %s, of %.300v", path, value, c.unread)
			}
		}
		if message := c.unread[i]; textOf(message.Get(path)) == value {
			c.unread = slices.Delete(c.unread, i, i+1)
			return message
		}
	}
}

// takeUnread forgets the unread messages, and returns the value at a path in each.
func (c *rawClient) takeUnread(path string) string {
	var values []string
	for _, message := range c.unread {
		values = append(values, textOf(message.Get(path)))
	}
	c.unread = nil
	return strings.Join(values, " ")
}

// newRequest takes headers as pairs of a name and a value. An empty value removes the header.
func newRequest(ctx context.Context, method, url, body string, headers ...string) *http.Request {
	request, _ := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	for pair := range slices.Chunk(headers, 2) {
		if pair[1] == "" {
			request.Header.Del(pair[0])
		} else {
			request.Header.Set(pair[0], pair[1])
		}
	}
	request.Host = request.Header.Get("Host")
	return request
}

func (f *fixture) fetch(ctx context.Context, method, url, body string, headers ...string) *http.Response {
	f.Helper()
	response, err := http.DefaultClient.Do(newRequest(ctx, method, url, body, headers...))
	f.check(err)
	return response
}

// headers returns the pairs that go with a message on /mcp.
func (c *rawClient) headers(message gjson.Result) []string {
	if !c.isModern() {
		return []string{"Mcp-Protocol-Version", c.revision, "Mcp-Session-Id", c.session}
	}
	return []string{
		"Mcp-Protocol-Version", c.revision, "Mcp-Method", message.Get("method").Str,
		"Mcp-Name", message.Get("params.name").Str + message.Get("params.uri").Str,
	}
}

func (c *rawClient) send(text string) {
	if c.url == "" {
		_, err := fmt.Fprintln(c.stdin, text)
		c.check(err)
		return
	}
	message := gjson.Parse(text)
	ctx, disconnect := context.WithCancel(c.Context())
	c.disconnects[message.Get("id").Raw] = disconnect
	headers := append(c.headers(message), "Authorization", c.authorization)
	request := newRequest(ctx, http.MethodPost, c.target, text, headers...)
	isInitialize := message.Get("method").Str == "initialize"
	post := func() {
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return
		}
		defer response.Body.Close()
		if isInitialize {
			c.session = response.Header.Get("Mcp-Session-Id")
		}
		c.receive(response.Body)
	}
	// On /mcp a request's POST stays open until its answer, and the test must go on meanwhile.
	staysOpen := c.isStateless() && message.Get("id").Exists()
	if staysOpen && !isInitialize {
		go post()
	} else {
		post()
	}
}

// request returns a request's text, in the client's revision.
func (c *rawClient) request(id, method, params string) string {
	meta := slices.Clone(c.meta)
	if c.isModern() {
		meta = meta.With(mcp.MetaKeyProtocolVersion, c.revision)
		meta = meta.With(mcp.MetaKeyClientCapabilities, json.RawMessage(c.capabilities))
	}
	withMeta := rawjson.Members([]byte(params)).With("_meta", meta.JSON())
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"method":%q,"params":%s}`, id, method, withMeta.JSON())
}

// begin sends a request under an id that a float64 cannot hold.
func (c *rawClient) begin(method, params string) (id string) {
	c.lastID++
	id = fmt.Sprint(1<<53 + 2*c.lastID - 1)
	c.send(c.request(id, method, params))
	return id
}

// ask sends a request, and waits for its response.
func (c *rawClient) ask(method, params string) gjson.Result {
	c.Helper()
	return c.await("id", c.begin(method, params))
}

// callOf returns the params of a tools/call.
func callOf(tool, arguments string) string {
	return fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments)
}

func (c *rawClient) call(tool, arguments string) gjson.Result {
	c.Helper()
	return c.ask("tools/call", callOf(tool, arguments))
}

func (c *rawClient) cancel(id string) {
	if c.isStateless() && c.isModern() {
		c.disconnects[id]()
	} else {
		c.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":` + id + `}}`)
	}
}

// askWithAnswers makes a request, and gives one answer to each of its questions.
// It returns the response and the questions.
func (c *rawClient) askWithAnswers(method, params string, answers ...string) (gjson.Result, []gjson.Result) {
	c.Helper()
	var questions []gjson.Result
	id := c.begin(method, params)
	for _, answer := range answers {
		if c.isModern() {
			result := c.await("id", id).Get("result")
			c.want(result, "resultType", "input_required", "inputRequests|@keys|#", "1")
			questions = append(questions, result.Get("inputRequests|@values|0"))
			id = c.begin(method, retryOf(params, result, answer))
		} else {
			question := c.await(`[@this].#(id%"question-*")#|#`, "1")
			questions = append(questions, question)
			c.send(`{"jsonrpc":"2.0","id":` + question.Get("id").Raw + `,"result":` + answer + `}`)
		}
	}
	return c.await("id", id), questions
}

// retryOf returns params with the answer to the question in an input_required result.
func retryOf(params string, result gjson.Result, answer string) string {
	responses := rawjson.Object{}.With(result.Get("inputRequests|@keys|0").Str, json.RawMessage(answer))
	retry := rawjson.Members([]byte(params)).With("inputResponses", responses.JSON())
	return string(retry.With("requestState", result.Get("requestState").Str).JSON())
}
