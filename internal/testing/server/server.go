package server

import (
	"context"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"
)

type server struct {
	options
	journal Journal

	sessions    sync.Map     // id to *peer, or to *sseSession
	listeners   sync.Map     // *request to nothing, for each open subscriptions/listen
	subscribing sync.RWMutex // read-locked from the arrival of such a request until it is in listeners
	questions   sync.Map     // id to the channel for its answer
	tasks       sync.Map     // id to *task
	serial      atomic.Int64 // numbers the questions
	grown       atomic.Bool  // whether there is one more resource and prompt
	forgot      atomic.Bool  // whether forget-session has acted
	counter     atomic.Int64 // counts calls, for the tools that need it

	mu    sync.Mutex
	added []string // the names of the tools that add_tool has added
}

func newServer(o options) *server { return &server{options: o, journal: Journal(o.journalFile)} }

// peer is one client: a stdio connection or an HTTP session.
type peer struct {
	initialized            atomic.Bool
	inFlight               sync.Map                      // id to *request
	subscriptions          sync.Map                      // URI to the function that ends it
	capabilities, logLevel atomic.Value                  // strings
	standalone             atomic.Pointer[func(payload)] // carries what belongs to no request
}

// push sends a message that belongs to no request, if there is a way to.
func (p *peer) push(message payload) {
	if send := p.standalone.Load(); send != nil {
		(*send)(message)
	}
}

// request is a message being answered. Its context ends if it is cancelled.
type request struct {
	message
	*server
	from    *peer
	refused *failure // decided on arrival, while the order of messages is known
	ctx     context.Context
	cancel  func()
	// send delivers a message on the stream that will carry the answer.
	send func(payload)
	task *task // set while it runs as one
}

// methods return a result or a failure.
var methods = map[string]func(*request) any{
	"initialize":           initialize,
	"server/discover":      discover,
	"subscriptions/listen": listen,
	"ping":                 func(*request) any { return object{} },
	"tools/list":           listTools,
	"tools/call":           callTool,
}

// fullMethods are added by -full.
var fullMethods = map[string]func(*request) any{
	"resources/list":           listResources,
	"resources/templates/list": listTemplates,
	"resources/read":           readResource,
	"resources/subscribe":      subscribe,
	"resources/unsubscribe":    unsubscribe,
	"prompts/list":             listPrompts,
	"prompts/get":              getPrompt,
	"completion/complete":      complete,
	"logging/setLevel":         setLevel,
	"tasks/get":                onTask(getTask),
	"tasks/result":             onTask(taskResult),
	"tasks/update":             onTask(updateTask),
	"tasks/cancel":             onTask(cancelTask),
}

// handler returns nil for a method that the server, or the era, lacks.
func (s *server) handler(method string, modern bool) func(*request) any {
	absent := []string{"server/discover", "subscriptions/listen", "tasks/update"}
	if modern {
		absent = []string{"ping", "logging/setLevel", "resources/subscribe", "resources/unsubscribe", "tasks/result"}
	}
	switch {
	case slices.Contains(absent, method), s.faults[noTemplates] && method == "resources/templates/list":
		return nil
	case s.skills != "" && skillMethods[method] != nil:
		return skillMethods[method]
	case s.full && fullMethods[method] != nil:
		return fullMethods[method]
	}
	return methods[method]
}

// accept takes in a message, in the order of arrival. It returns the request
// to answer, or nil.
func (s *server) accept(from *peer, m message, send func(payload)) *request {
	s.record("%v", m)
	switch {
	case m.method == "server/discover" && s.faults[discoverExit]:
		os.Exit(1)
	case m.method == "":
		if waiting, found := s.questions.LoadAndDelete(m.id); found {
			waiting.(chan gjson.Result) <- m.reply
		}
	case m.method == "notifications/initialized":
		from.initialized.Store(true)
	case m.method == "notifications/cancelled":
		if running, found := from.inFlight.Load(m.params.Get("requestId").Raw); found {
			running.(*request).cancel()
		}
	}
	if !m.isRequest() {
		return nil
	}
	ctx, stop := context.WithCancel(context.Background())
	r := &request{message: m, server: s, from: from, refused: s.checkRequest(from, m), ctx: ctx, send: send}
	r.cancel = sync.OnceFunc(func() {
		s.record("cancelled %s", m.method)
		stop()
	})
	if m.method == "subscriptions/listen" && r.refused == nil {
		s.subscribing.RLock()
	}
	from.inFlight.Store(m.id, r)
	return r
}

func (r *request) answer() {
	defer r.from.inFlight.Delete(r.id)
	var outcome any
	switch {
	case r.faults[hang], r.faults[discoverSilent] && r.method == "server/discover":
		<-r.ctx.Done()
	case r.refused != nil:
		outcome = *r.refused
	default:
		outcome = r.handler(r.method, r.isModern() && r.speaksModern())(r)
	}
	if result, ok := outcome.(object); ok && r.isModern() && result["resultType"] == nil {
		result["resultType"] = "complete"
	}
	id := r.id
	if r.faults[stringIDs] {
		id = strconv.Quote(id)
	}
	if r.ctx.Err() == nil {
		r.send(response(id, outcome))
	}
}
