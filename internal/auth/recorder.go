package auth

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

// maxResponseSize is as much as the SDK and x/oauth2 read.
const maxResponseSize = 1 << 20

// flowRecorder is the HTTP transport under the SDK's OAuth flows. They do not
// return the issuer or the registration, so it records those for later processes.
// It adds none of the entry's headers.
type flowRecorder struct {
	// earlier is the last sign-in. Its registration is replayed, but only to its own issuer.
	earlier record
	// learned receives what the flow finds out.
	learned *record

	// metadata is the issuer's. Once it is known, onIssuer is called if set.
	metadata gjson.Result
	onIssuer func()
	// outage is a temporary failure, of which the SDK would keep only the text.
	outage error
}

func (r *flowRecorder) RoundTrip(request *http.Request) (*http.Response, error) {
	registrationURL := r.metadata.Get("registration_endpoint").Str
	isRegistration := request.Method == http.MethodPost && request.URL.String() == registrationURL
	if isRegistration && r.isRegistered() {
		r.learned.Registration = r.earlier.Registration
		body := io.NopCloser(bytes.NewReader(r.earlier.Registration))
		return &http.Response{
			StatusCode: http.StatusCreated,
			Header:     http.Header{"Content-Type": {"application/json"}},
			Body:       body,
			Request:    request,
		}, nil
	}
	if r.outage != nil && request.Method == http.MethodGet {
		return nil, r.outage // The next place to look may belong to another issuer.
	}
	request = withoutEmptySecret(request)
	response, body, err := readResponse(request)
	if err != nil {
		r.outage = &url.Error{Op: request.Method, URL: request.URL.String(), Err: err}
		return nil, err
	}
	if response.StatusCode/100 == 2 {
		r.record(request, body)
	}
	return response, nil
}

// readResponse sends a request, and returns the response with a copy of its body.
// A status that means an outage is an error.
func readResponse(request *http.Request) (*http.Response, []byte, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	if isOutage(response.StatusCode) {
		return nil, nil, errors.New(response.Status)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponseSize))
	copied := *response
	copied.Body = io.NopCloser(bytes.NewReader(body))
	return &copied, body, err
}

// withoutEmptySecret has a public client name itself in the form, as RFC 6749
// demands. The SDK tries a header first, and a refusal may use up the code.
func withoutEmptySecret(request *http.Request) *http.Request {
	id, secret, isBasic := request.BasicAuth()
	if !isBasic || secret != "" || request.Body == nil {
		return request
	}
	defer request.Body.Close()
	body, _ := io.ReadAll(request.Body)
	form := string(body) + "&client_id=" + id // It is already escaped.
	request = request.Clone(request.Context())
	request.Header.Del("Authorization")
	request.Body = io.NopCloser(strings.NewReader(form))
	request.GetBody = nil
	request.ContentLength = int64(len(form))
	return request
}

// record keeps what matters of a successful response: the issuer's metadata, a
// registration, or how the client authenticated for a token.
func (r *flowRecorder) record(request *http.Request, body []byte) {
	var answer gjson.Result
	if rawjson.Check("", body) == nil {
		answer = rawjson.Parse(body)
	}
	switch {
	case request.Method == http.MethodGet && answer.Get("token_endpoint").Exists():
		r.learned.Issuer = answer.Get("issuer").Str
		r.learned.RevocationURL = answer.Get("revocation_endpoint").Str
		r.metadata = answer
		if r.onIssuer != nil {
			r.onIssuer()
		}
	case request.Method == http.MethodGet:
	case answer.Get("client_id").Exists() && !answer.Get("access_token").Exists():
		r.learned.Registration = body
	default:
		_, _, r.learned.UsesBasic = request.BasicAuth()
		r.learned.Issuer = cmp.Or(r.learned.Issuer, request.URL.Scheme+"://"+request.URL.Host)
	}
}

// isRegistered reports whether the earlier registration is still good for this flow.
func (r *flowRecorder) isRegistered() bool {
	if r.earlier.Registration == nil {
		return false
	}
	if r.earlier.Issuer != r.learned.Issuer || r.earlier.RedirectURL != r.learned.RedirectURL {
		return false
	}
	expiry := rawjson.Get(r.earlier.Registration, "client_secret_expires_at").Int()
	return expiry == 0 || time.Now().Unix() < expiry
}

// isFromIssuer checks the iss of a redirect (RFC 9207).
func (r *flowRecorder) isFromIssuer(iss string) bool {
	isRequired := r.metadata.Get("authorization_response_iss_parameter_supported").Bool()
	return iss == r.learned.Issuer || iss == "" && !isRequired
}
