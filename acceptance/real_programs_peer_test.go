//go:build linux && realservers

package acceptance

import (
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
)

const kubeconfigFormat = `{"apiVersion": "v1", "kind": "Config", "current-context": "test",
	"clusters": [{"name": "test", "cluster": {"server": %q}}],
	"contexts": [{"name": "test", "context": {"cluster": "test"}}]}`

const nginxPod = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "nginx", "namespace": "default"},
	"spec": {"containers": [{"name": "side"}, {"name": "web"}]}, "status": {"phase": "Running"}}`

// programPeer is a web server for curl, and as much of a Kubernetes API server as kubectl's commands need.
type programPeer struct {
	mu       sync.Mutex
	requests []string
}

// takeRequests returns those since the last time. They are sorted, since kubectl sends some at once.
func (p *programPeer) takeRequests() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	requests := p.requests
	p.requests = nil
	slices.Sort(requests)
	return strings.Join(requests, "\n")
}

func (p *programPeer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	p.mu.Lock()
	p.requests = append(p.requests,
		fmt.Sprintln(r.Method, r.URL, r.Header["Content-Type"], r.Header["X-Name"], string(body)))
	p.mu.Unlock()

	w.Header().Set("Content-Type", "application/json")
	answer, found := fixedAnswer(r.URL.Path)
	switch {
	case r.URL.Path == "/moved":
		http.Redirect(w, r, "/page", http.StatusFound)
	case strings.HasSuffix(r.URL.Path, "/nginx/exec"):
		answerExec(w, r)
	case r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/pods"):
		_, _ = w.Write(body)
	case found:
		_, _ = io.WriteString(w, answer)
	default:
		http.NotFound(w, r)
	}
}

func fixedAnswer(path string) (answer string, found bool) {
	shopPod := strings.Replace(nginxPod, "default", "shop", 1)
	shopPods := `{"apiVersion": "v1", "kind": "PodList", "items": [` + shopPod + `]}`
	answer, found = map[string]string{
		"/page": "a page\n",
		"/api":  `{"kind": "APIVersions", "versions": ["v1"]}`,
		"/apis": `{"kind": "APIGroupList", "groups": []}`,
		"/api/v1": `{"kind": "APIResourceList", "groupVersion": "v1",
			"resources": [{"name": "pods", "singularName": "pod", "kind": "Pod", "namespaced": true}]}`,
		"/openapi/v3": `{"paths": {"api/v1": {"serverRelativeURL": "/openapi/v3/api/v1"}}}`,
		// This says that the server validates what it gets, so kubectl needs no schema.
		"/openapi/v3/api/v1": `{"openapi": "3.0.0", "paths": {"/pods": {"patch": {
			"x-kubernetes-group-version-kind": {"group": "", "version": "v1", "kind": "Pod"},
			"parameters": [{"name": "fieldValidation", "in": "query"}]}}}}`,
		"/api/v1/namespaces/shop/pods":              shopPods,
		"/api/v1/namespaces/default/pods/nginx":     nginxPod,
		"/api/v1/namespaces/default/pods/nginx/log": "a line of the log\n",
		"/api/v1/namespaces/default/events":         `{"apiVersion": "v1", "kind": "EventList", "items": []}`,
	}[path]
	return answer, found
}

// answerExec prints the command that it was asked to run, over a WebSocket (RFC 6455). Each message starts with
// its stream's number, and is short enough for a length of one byte.
func answerExec(w http.ResponseWriter, r *http.Request) {
	const binaryFrame, normalClosure = "\x82", "\x88\x02\x03\xe8"
	accept := sha1.Sum([]byte(r.Header.Get("Sec-WebSocket-Key") + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"))
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer conn.Close()
	answer := "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n" +
		"Sec-WebSocket-Protocol: v5.channel.k8s.io\r\n" +
		"Sec-WebSocket-Accept: " + base64.StdEncoding.EncodeToString(accept[:]) + "\r\n\r\n"
	stdout := "\x01" + strings.Join(r.URL.Query()["command"], " ") + "\n"
	for _, message := range []string{stdout, "\x03" + `{"status": "Success"}`} {
		answer += binaryFrame + string(rune(len(message))) + message
	}
	_, _ = io.WriteString(conn, answer+normalClosure)
	_, _ = io.Copy(io.Discard, conn)
}
