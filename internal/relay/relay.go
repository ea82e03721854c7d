package relay

import (
	"cmp"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/session"
	"mcp-cli/internal/wire"
)

// firstCallerTime is how long a new relay waits for whoever started it.
const firstCallerTime = 15 * time.Second

// collectTime is how often a quiet relay looks after its jobs, since a
// server may keep a result for less than the idle time.
const collectTime = 20 * time.Second

// Host is what a relay knows of the rest of the program.
type Host struct {
	// Open opens the session that a spec describes, with the relay's options.
	Open func(ctx context.Context, spec Spec, options session.Options) (*session.Session, error)
	// HasWork reports whether the server must stay, though nobody is attached.
	HasWork func(ctx context.Context, spec Spec, opened *session.Session) bool
}

// relay shares one session among callers.
type relay struct {
	handover
	host Host
	ctx  context.Context
	end  context.CancelFunc
	open func() // starts the server, once
	log  wire.Tail

	opened  chan struct{} // closed once session or refusal is set
	session *session.Session
	refusal error
	closed  chan struct{} // closed once the server has ended
	serving sync.WaitGroup

	mu         sync.Mutex
	status     Status
	callers    map[*caller]bool
	wanted     bool // someone has done more than list
	idle       time.Duration
	expiry     *time.Timer
	collection *time.Timer
}

// Serve is the life of a relay's process.
func Serve(ctx context.Context, stdin io.Reader, host Host) error {
	// A relay mostly waits. One processor saves each message a hop between
	// threads, and early collection keeps 4 MB of garbage from staying resident.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(25)
	var given handover
	if err := gob.NewDecoder(stdin).Decode(&given); err != nil {
		return fmt.Errorf("%s is for mcp-cli's own use", Flag)
	}
	inherited := os.NewFile(3, "listener")
	listener, err := net.FileListener(inherited)
	if err != nil {
		return err
	}
	_ = inherited.Close()
	ctx, end := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	newRelay(ctx, end, given, host).run(listener)
	return nil
}

// newRelay returns a relay that runs until ctx ends. It calls end to bring that about itself.
func newRelay(ctx context.Context, end context.CancelFunc, given handover, host Host) *relay {
	now := time.Now()
	r := &relay{
		handover: given,
		host:     host,
		ctx:      ctx,
		end:      end,
		opened:   make(chan struct{}),
		closed:   make(chan struct{}),
		status:   Status{Identity: given.Identity, PID: os.Getpid(), RelayPID: os.Getpid(), Started: now, Used: now},
		callers:  map[*caller]bool{},
	}
	r.expiry = time.AfterFunc(firstCallerTime, r.endIfIdle)
	r.collection = time.AfterFunc(collectTime, r.collect)
	r.open = sync.OnceFunc(func() { go r.runServer() })
	return r
}

// run serves callers, and returns once the relay and its server have ended.
func (r *relay) run(listener net.Listener) {
	own, _ := os.Lstat(r.Socket)
	go r.accept(listener)

	<-r.ctx.Done()
	// While we still listen, nobody else takes the path, unless it was deleted.
	if current, err := os.Lstat(r.Socket); err == nil && os.SameFile(own, current) {
		_ = os.Remove(r.Socket)
	}
	_ = listener.Close()
	r.open()
	<-r.closed
	r.flush()
}

func (r *relay) runServer() {
	defer close(r.closed)
	defer r.end()
	if r.refusal = r.ctx.Err(); r.refusal == nil {
		options := session.Options{Notify: r.broadcast, Debug: r.debugStep, Stderr: &r.log, StderrLine: r.debugStderr}
		r.session, r.refusal = r.host.Open(r.ctx, r.Spec, options)
	}
	close(r.opened)
	if r.refusal == nil {
		r.mu.Lock()
		r.status.PID = cmp.Or(r.session.PID(), r.status.PID)
		r.mu.Unlock()
		select {
		case <-r.ctx.Done():
		case <-r.session.Broken():
			r.end()
		}
		r.session.Close()
	}
	r.Identity.keepLog(filepath.Dir(r.Socket), r.redactedLog())
}

// flush lets callers hear how their requests ended, but waits for no slow one.
func (r *relay) flush() {
	done := make(chan struct{})
	go func() {
		r.serving.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(controlTime):
	}
}

func (r *relay) accept(listener net.Listener) {
	for r.ctx.Err() == nil {
		if connection, err := listener.Accept(); err == nil {
			go r.serve(connection)
		} else { // Out of descriptors, until a caller leaves.
			time.Sleep(10 * time.Millisecond)
		}
	}
}

func (r *relay) serve(connection net.Conn) {
	defer connection.Close()
	stream := wire.NewStream(connection, connection, io.Discard)
	message, _ := stream.Read(r.ctx)
	opening, isRequest := message.(*jsonrpc.Request)
	if !isRequest || !r.admit() {
		return
	}
	defer r.serving.Done()
	switch opening.Method {
	case attachMethod:
		hello := rawjson.Parse(opening.Params)
		newCaller(r, connection, stream, hello.Get("debug").Bool()).serve(time.Duration(hello.Get("idle").Int()))
	case statusMethod:
		r.mu.Lock()
		status := r.status
		status.Busy = len(r.callers) > 0
		r.mu.Unlock()
		status.Busy = r.hasWork() || status.Busy
		_ = stream.Write(r.ctx, notificationOf(statusMethod, status))
	case logMethod:
		_ = stream.Write(r.ctx, notificationOf(logMethod, r.redactedLog()))
	case stopMethod:
		r.end()
		<-r.closed
	}
}

func (r *relay) admit() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ctx.Err() != nil {
		return false
	}
	r.serving.Add(1)
	return true
}

// join reports whether the caller is in time: an ending relay takes nobody.
func (r *relay) join(c *caller, idle time.Duration) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ctx.Err() != nil {
		return false
	}
	r.callers[c], r.idle = true, idle
	r.expiry.Stop()
	return true
}

// leave starts the idle time once the last caller has gone. A server that was
// only listed ends at once.
func (r *relay) leave(c *caller) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.callers, c)
	r.collection.Reset(collectTime)
	switch {
	case len(r.callers) > 0:
	case !r.wanted:
		r.end()
	case r.idle > 0:
		r.expiry.Reset(r.idle)
	}
}

func (r *relay) endIfIdle() {
	hasWork := r.hasWork()
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case len(r.callers) > 0:
	case hasWork:
		r.expiry.Reset(r.idle)
	default:
		r.end()
	}
}

func (r *relay) collect() {
	if r.hasWork() {
		r.collection.Reset(collectTime)
	}
}

func (r *relay) hasWork() bool {
	select {
	case <-r.opened:
		ctx, cancel := context.WithTimeout(r.ctx, controlTime/2)
		defer cancel()
		return r.refusal == nil && r.host.HasWork(ctx, r.Spec, r.session)
	default:
		return false
	}
}

// broadcast passes on a notification that is for no request in particular.
func (r *relay) broadcast(message *jsonrpc.Request) {
	if message.Method != "notifications/subscriptions/acknowledged" {
		message = renumbered(message, jsonrpc.ID{})
		r.each(func(c *caller) { c.rpc.Notify(message) })
	}
}

// count records a request on its way to the server.
func (r *relay) count(request *jsonrpc.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if isUse(request) {
		r.wanted, r.status.Used = true, time.Now()
	}
	if request.Method == "tools/call" {
		r.status.Calls++
	}
}

// each visits the attached callers.
func (r *relay) each(visit func(*caller)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for c := range r.callers {
		visit(c)
	}
}

// debugStep marks a step as the relay's, since the caller reports the same steps of its own.
func (r *relay) debugStep(format string, args ...any) { r.debugf("relay: "+format, args...) }

func (r *relay) debugStderr(line string) { r.debugf("stderr: %s", line) }

func (r *relay) debugf(format string, args ...any) {
	r.each(func(c *caller) {
		if c.debug {
			c.rpc.Notify(notification(debugMethod, rawjson.Object{}.With("line", fmt.Sprintf(format, args...)).JSON()))
		}
	})
}

func (r *relay) redactedLog() string { return r.Spec.Server.Redact(r.log.String()) }
