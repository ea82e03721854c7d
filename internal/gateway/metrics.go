package gateway

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/toolbox"
)

// The reasons for a refusal that are no error's code.
const (
	reasonUnauthorized = "UNAUTHORIZED"
	reasonForbidden    = "FORBIDDEN"
	reasonBusy         = "BUSY"
)

// refusals counts the requests that did not run, by reason.
type refusals struct {
	mu     sync.Mutex
	counts map[string]int
}

// newRefusals starts the common reasons at zero, so that the first of each shows as a rise.
func newRefusals() *refusals {
	return &refusals{counts: map[string]int{reasonUnauthorized: 0, reasonBusy: 0, string(fault.ToolDisabled): 0}}
}

func (r *refusals) add(reason string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.counts[reason]++
}

// addIfRefused takes the error of a call.
func (r *refusals) addIfRefused(err error) {
	if toolbox.IsRefusal(err) {
		r.add(string(fault.From(err).Code))
	}
}

func (r *refusals) snapshot() map[string]int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.counts)
}

// serverStats are one server's counts, with its name as a label.
type serverStats struct {
	toolbox.Stats
	label string
}

// serveMetrics answers in Prometheus's text format, version 0.0.4, about the servers that an account may use.
func (g *Gateway) serveMetrics(w http.ResponseWriter, a *account) {
	var servers []serverStats
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for _, name := range a.tools.Names() {
		label := `server="` + escape.Replace(strings.ToValidUTF8(name, "\uFFFD")) + `"`
		servers = append(servers, serverStats{g.box.Stats(name), label})
	}
	var out bytes.Buffer
	writeCalls(&out, servers)
	writeDurations(&out, servers)

	sample := family(&out, "open_calls", "gauge", "Calls that have not ended.")
	for _, server := range servers {
		sample("{"+server.label+"}", server.Open)
	}
	sample = family(&out, "server_restarts_total", "counter", "Instances that died, or whose entry changed.")
	for _, server := range servers {
		sample("{"+server.label+"}", server.Restarts)
	}
	sample = family(&out, "refusals_total", "counter", "Requests that did not run.")
	refused := g.refusals.snapshot()
	for _, reason := range slices.Sorted(maps.Keys(refused)) {
		sample(`{reason="`+reason+`"}`, refused[reason])
	}
	sample = family(&out, "config_stale", "gauge", "1 while a broken edit keeps the old config in force.")
	if g.hasStaleConfig.Load() {
		sample("", 1)
	} else {
		sample("", 0)
	}

	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = deadlineWriter{w}.Write(out.Bytes())
}

// family writes a metric's header, and returns what writes its samples. Their suffix holds the labels.
func family(out io.Writer, name, kind, help string) (sample func(suffix string, value any)) {
	name = "mcp_gateway_" + name
	fmt.Fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, kind)
	return func(suffix string, value any) { fmt.Fprintf(out, "%s%s %v\n", name, suffix, value) }
}

func writeCalls(out io.Writer, servers []serverStats) {
	sample := family(out, "calls_total", "counter", "Calls of tools, prompts and resources that have ended.")
	for _, server := range servers {
		server.Outcomes["ok"] += 0 // It is there from the start.
		for _, outcome := range slices.Sorted(maps.Keys(server.Outcomes)) {
			sample(fmt.Sprintf(`{%s,outcome="%s"}`, server.label, outcome), server.Outcomes[outcome])
		}
	}
}

func writeDurations(out io.Writer, servers []serverStats) {
	sample := family(out, "call_duration_seconds", "histogram", "The time of the calls that were not refused.")
	for _, server := range servers {
		for i, bound := range toolbox.DurationBounds {
			sample(fmt.Sprintf(`_bucket{%s,le="%v"}`, server.label, bound), server.Within[i])
		}
		sample("_bucket{"+server.label+`,le="+Inf"}`, server.Timed)
		sample("_sum{"+server.label+"}", server.Seconds)
		sample("_count{"+server.label+"}", server.Timed)
	}
}
