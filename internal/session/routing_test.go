package session

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/protocol"
	"mcp-cli/internal/rawjson"
)

// inPairs makes two requests overlap. Neither is handled before both have come,
// and neither is answered before both are handled.
func inPairs(handle handler) handler {
	var arrived, handled sync.WaitGroup
	arrived.Add(2)
	handled.Add(2)
	return func(r *fakeRequest) (string, error) {
		arrived.Done()
		arrived.Wait()
		result, err := handle(r)
		handled.Done()
		handled.Wait()
		return result, err
	}
}

// askAndReport asks a legacy question, and returns the client's response as the result.
func askAndReport(r *fakeRequest) (string, error) {
	response := r.ask(Elicitation, `{"message":"Who?"}`)
	if response.Error != nil {
		return `{"refused":true}`, nil //nolint:nilerr // The refusal is what the test looks at.
	}
	return string(response.Result), nil
}

// answeringAs returns a context whose caller answers every question with its name.
func answeringAs(ctx context.Context, name string) context.Context {
	return WithCaller(ctx, Caller{Ask: func(context.Context, Question) (json.RawMessage, error) {
		return rawjson.Object{}.With("from", name).JSON(), nil
	}})
}

func TestProgressReachesOnlyItsCaller(t *testing.T) {
	inEachSetting(t, func(t *testing.T, server *fakeServer, connect func(*testing.T) *Session) {
		server.handlers["tools/call"] = inPairs(func(r *fakeRequest) (string, error) {
			token, name := r.params.Get("_meta.progressToken").Raw, r.params.Get("name").Raw
			r.notify("notifications/progress", `{"progressToken":"unknown","message":"lost"}`)
			r.notify("notifications/progress", `{"progressToken":`+token+`,"message":`+name+`}`)
			return "{}", nil
		})
		s := connect(t)
		var calls sync.WaitGroup
		for _, name := range []string{"ann", "bob"} {
			var heard []string
			listener := &Listener{WantsProgress: true, Notify: func(progress *jsonrpc.Request) {
				heard = append(heard, rawjson.Get(progress.Params, "message").Str)
			}}
			calls.Go(func() {
				_, err := call(WithCaller(t.Context(), Caller{Listener: listener}), s, name)
				wantEqual(t, "progress", outcome{strings.Join(heard, " "), err}, outcome{result: name})
			})
		}
		calls.Wait()
	})
}

func TestQuestionGoesToTheCallOnWhoseStreamItCame(t *testing.T) {
	t.Parallel()
	server := newFakeServer(protocol.Legacy, "")
	server.handlers["tools/call"] = inPairs(askAndReport)
	s := server.openHTTP(t)
	ann := callInBackground(answeringAs(t.Context(), "ann"), s, "any")
	bob := callInBackground(answeringAs(t.Context(), "bob"), s, "any")
	wantEqual(t, "ann", <-ann, outcome{result: `{"from":"ann"}`})
	wantEqual(t, "bob", <-bob, outcome{result: `{"from":"bob"}`})
}

func TestQuestionThatCouldBeForEitherCallIsRefused(t *testing.T) {
	t.Parallel()
	server := newFakeServer(protocol.Legacy, "")
	server.handlers["tools/call"] = inPairs(askAndReport)
	s := server.openStream(t)
	ann := callInBackground(answeringAs(t.Context(), "ann"), s, "any")
	bob := callInBackground(answeringAs(t.Context(), "bob"), s, "any")
	wantEqual(t, "ann", <-ann, outcome{result: `{"refused":true}`})
	wantEqual(t, "bob", <-bob, outcome{result: `{"refused":true}`})
}

func TestQuestionGoesToTheOnlyCall(t *testing.T) {
	t.Parallel()
	isShared := func() bool { return false }
	for name, test := range map[string]struct {
		options Options
		want    string
	}{
		"alone":                     {Options{AcceptsQuestions: true}, `{"from":"ann"}`},
		"another process is in it":  {Options{AcceptsQuestions: true, IsAlone: isShared}, `{"refused":true}`},
		"questions are not offered": {Options{}, `{"refused":true}`},
	} {
		server := newFakeServer(protocol.Legacy, "")
		server.handlers["tools/call"] = askAndReport
		test.options.Transport = server
		result, err := call(answeringAs(t.Context(), "ann"), open(t, newEntry(), test.options), "any")
		wantEqual(t, name, outcome{result, err}, outcome{result: test.want})
	}
}

func TestUnansweredQuestionIsWithdrawn(t *testing.T) {
	t.Parallel()
	server, withdrawal := newFakeServer(protocol.Legacy, ""), make(chan string, 1)
	server.handlers["tools/call"] = func(r *fakeRequest) (string, error) {
		result, err := askAndReport(r)
		withdrawal <- result
		return result, err
	}
	_, err := call(t.Context(), server.openStream(t), "any")
	wantFault(t, err, fault.InputRequired, "there is nobody to answer it")
	wantEqual(t, "response", <-withdrawal, `{"action":"cancel"}`)
}

const inputRequests = `"inputRequests":{"q":{"method":"` + Elicitation + `","params":{}}}`

func TestModernQuestionsAreAnsweredInANewRound(t *testing.T) {
	t.Parallel()
	server := newFakeServer(protocol.Modern, "")
	server.handlers["tools/call"] = func(r *fakeRequest) (string, error) {
		if r.params.Get("requestState").Str == "asked" {
			return r.params.Get("inputResponses").Raw, nil
		}
		return `{"resultType":"input_required","requestState":"asked",` + inputRequests + `}`, nil
	}
	result, err := call(answeringAs(t.Context(), "ann"), server.openStream(t), "any")
	wantEqual(t, "outcome", outcome{result, err}, outcome{result: `{"q":{"from":"ann"}}`})
}

func TestEndlessRoundsAreCutOff(t *testing.T) {
	t.Parallel()
	server := newFakeServer(protocol.Modern, "")
	server.handlers["tools/call"] = returning(`{"resultType":"input_required",` + inputRequests + `}`)
	_, err := call(answeringAs(t.Context(), "ann"), server.openStream(t), "any")
	wantFault(t, err, fault.ServerError, "after 32 rounds")
	wantEqual(t, "rounds", server.count("tools/call"), 32)
}
