package relay

import (
	"cmp"
	"context"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"io"
	"math"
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
	"mcp-cli/internal/rpcserve"
	"mcp-cli/internal/session"
	"mcp-cli/internal/wire"
)

// Host is what a relay knows of the rest of the program.
type Host struct {
	// Open opens the session that a spec describes, with the relay's options.
	Open func(ctx context.Context, spec Spec, options session.Options) (*session.Session, error)
	// HasWork reports whether the server must stay, though nobody is attached.
	HasWork func(ctx context.Context, spec Spec, opened *session.Session) bool
	// OnEnd is told why the server ends, before any caller can find it gone.
	OnEnd func(spec Spec, reason string)
}

// relay shares one session among callers.
type relay struct {
	launchConfig
	host Host
	ctx  context.Context // ends when the relay begins to end
	end  context.CancelFunc
	log  wire.Tail // the end of the server's stderr

	budget     *rpcserve.Budget // bounds what all callers together can make the relay hold
	statusFile statusFile
	noteEnd    sync.Once

	startServer func()        // does nothing after the first call
	opened      chan struct{} // closed once session or openErr is set
	session     *session.Session
	openErr     error
	serverEnded chan struct{}
	connections sync.WaitGroup

	mu        sync.Mutex
	status    Status
	callers   map[*caller]bool
	wasUsed   bool          // someone has done more than list
	idle      time.Duration // as the latest caller set it; zero is for ever
	idleTimer *time.Timer
	jobPoll   *time.Timer
	trimTimer *time.Timer
}

// Serve runs this process as a relay, and returns once that has ended. Its settings come on stdin.
func Serve(ctx context.Context, stdin io.Reader, host Host) error {
	// A relay mostly waits. One processor saves each message a hop between
	// threads, and early collection keeps 4 MB of garbage from staying resident.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(25)
	var launch launchConfig
	if err := gob.NewDecoder(stdin).Decode(&launch); err != nil {
		return fmt.Errorf("%s is for mcp-cli's own use", Flag)
	}
	listener, err := listen(launch.Socket)
	if err != nil {
		return err
	}
	ctx, end := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	newRelay(ctx, end, launch, host).run(listener)
	return nil
}

// newRelay returns a relay that runs until ctx ends. It calls end to bring that about itself.
func newRelay(ctx context.Context, end context.CancelFunc, launch launchConfig, host Host) *relay {
	now := time.Now()
	pid := os.Getpid()
	r := &relay{
		launchConfig: launch,
		host:         host,
		ctx:          ctx,
		end:          end,
		budget:       rpcserve.NewBudget(maxRequests),
		opened:       make(chan struct{}),
		serverEnded:  make(chan struct{}),
		status:       Status{Identity: launch.Identity, PID: pid, RelayPID: pid, Started: now, Used: now},
		callers:      map[*caller]bool{},
	}
	r.idleTimer = time.AfterFunc(cmp.Or(launch.WaitsForCall, firstCallerTimeout), r.endIfIdle)
	r.jobPoll = time.AfterFunc(jobPollInterval, r.pollJobs)
	r.status.Instance = launch.Spec.Instance
	if launch.WaitsForCall > 0 { // It is the first to make room for others.
		r.status.Used = time.Time{}
	}
	r.trimTimer = time.AfterFunc(math.MaxInt64, func() { trimIdleRelays(ctx, filepath.Dir(launch.Socket)) })
	r.startServer = sync.OnceFunc(func() { go r.runServer() })
	return r
}

// run serves callers, and returns once the relay and its server have ended.
func (r *relay) run(listener net.Listener) {
	own, _ := os.Lstat(r.Socket)
	hasSocket := func() bool {
		current, err := os.Lstat(r.Socket)
		return err == nil && os.SameFile(own, current)
	}
	r.mu.Lock()
	r.statusFile = createStatusFile(r.Socket, r.status)
	r.mu.Unlock()
	if r.WaitsForCall > 0 {
		r.startServer()
	}
	go r.accept(listener)
	r.awaitEnd(hasSocket)

	r.statusFile.remove()
	if hasSocket() { // While we still listen, nobody else takes the path, unless it was deleted.
		_ = os.Remove(r.Socket)
	}
	_ = listener.Close()
	r.startServer() // If nobody has attached, this starts nothing and only closes serverEnded.
	<-r.serverEnded
	r.awaitConnections()
}

// runServer opens the session, and closes it when the relay ends. The end of the server ends the relay.
func (r *relay) runServer() {
	defer close(r.serverEnded)
	defer r.end()
	defer func() { r.Identity.saveLog(filepath.Dir(r.Socket), r.redactedLog()) }()
	r.session, r.openErr = r.openSession()
	close(r.opened)
	if r.openErr != nil {
		return
	}
	defer r.session.Close()
	r.mu.Lock()
	r.status.PID = cmp.Or(r.session.PID(), r.status.PID)
	r.statusFile.write(r.status)
	r.mu.Unlock()
	select {
	case <-r.ctx.Done():
	case <-r.session.Broken():
		r.endBecause(serverExited)
	}
}

const serverExited = "the server exited"

// endBecause begins to end the relay. Only the first reason counts.
func (r *relay) endBecause(reason string) {
	r.noteEnd.Do(func() { r.host.OnEnd(r.Spec, reason) })
	r.end()
}

func (r *relay) openSession() (*session.Session, error) {
	if err := r.ctx.Err(); err != nil {
		return nil, err
	}
	options := session.Options{Notify: r.broadcast, Debug: r.debugStep, Stderr: &r.log, StderrLine: r.debugStderr}
	options.Trace = r.handshakeTrace()
	opened, err := r.host.Open(r.ctx, r.Spec, options)
	if err == nil {
		opened.StopTrace()
	}
	return opened, err
}

// awaitConnections lets callers hear how their requests ended, but waits for no slow one.
func (r *relay) awaitConnections() {
	done := make(chan struct{})
	go func() {
		r.connections.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(controlTimeout):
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

// serve acts on the first message of a connection, which says what that is for.
func (r *relay) serve(connection net.Conn) {
	defer connection.Close()
	stream := wire.NewStream(connection, connection, io.Discard)
	message, _ := stream.Read(r.ctx)
	request, isRequest := message.(*jsonrpc.Request)
	if !isRequest || !r.addConnection() {
		return
	}
	defer r.connections.Done()
	switch request.Method {
	case attachMethod:
		params := rawjson.Parse(request.Params)
		c := newCaller(r, connection, stream, params.Get("debug").Bool())
		if params.Get("trace").Bool() {
			c.startTrace()
		}
		c.serve(time.Duration(params.Get("idle").Int()))
	case statusMethod:
		_ = stream.Write(r.ctx, notificationOf(statusMethod, r.currentStatus()))
	case logMethod:
		_ = stream.Write(r.ctx, notificationOf(logMethod, r.redactedLog()))
	case stopMethod:
		var stop stopRequest
		_ = json.Unmarshal(request.Params, &stop)
		r.stop(stop)
	}
}

// stop waits until the server has ended, unless the request spares it.
func (r *relay) stop(request stopRequest) {
	if request.Instance != "" && request.Instance != r.Spec.Instance {
		return
	}
	reason := cmp.Or(request.Reason, "it was stopped")
	if !request.IfIdle {
		r.endBecause(reason)
	} else if !r.endIfUnused(reason) {
		return
	}
	<-r.serverEnded
}

func (r *relay) currentStatus() Status {
	r.mu.Lock()
	status := r.status
	hasCallers := len(r.callers) > 0
	r.mu.Unlock()
	status.Busy = r.hasWork() || hasCallers
	return status
}

// addConnection counts a connection for awaitConnections. It reports false once the relay is ending.
func (r *relay) addConnection() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ctx.Err() != nil {
		return false
	}
	r.connections.Add(1)
	return true
}

// broadcast passes on a notification that is for no request in particular. A server cannot send a relay's own.
func (r *relay) broadcast(message *jsonrpc.Request) {
	if message.Method != "notifications/subscriptions/acknowledged" && !isOwn(message) {
		message = withSubscriptionID(message, jsonrpc.ID{})
		r.forEachCaller(func(c *caller) { c.rpc.Notify(message) })
	}
}

// forEachCaller holds the lock, so do must not block.
func (r *relay) forEachCaller(do func(*caller)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for c := range r.callers {
		do(c)
	}
}

// debugStep marks a step as the relay's, since the caller reports the same steps of its own.
func (r *relay) debugStep(format string, args ...any) { r.debugf("relay: "+format, args...) }

func (r *relay) debugStderr(line string) { r.debugf("stderr: %s", line) }

// debugf sends a line to the callers that run with --debug. They mask the secrets that they know.
func (r *relay) debugf(format string, args ...any) {
	r.forEachCaller(func(c *caller) {
		if c.debug {
			params := rawjson.Object{}.With("line", r.Spec.Server.Commands.Redact(fmt.Sprintf(format, args...)))
			c.rpc.Notify(notification(debugMethod, params.JSON()))
		}
	})
}

func (r *relay) redactedLog() string { return r.Spec.Server.Redact(r.log.String()) }
