package events

import (
	"cmp"
	"io"
	"net"
	"net/url"
	"strconv"
	"strings"

	"mcp-cli/internal/fault"
)

// target is a destination that was understood, but not yet opened.
type target struct {
	name string // safe to print
	open func() sink
}

func parse(destination string, stderr io.Writer, warn func(string)) (target, error) {
	scheme, rest, found := strings.Cut(destination, ":")
	if !found {
		scheme = ""
	}
	scheme = strings.ToLower(scheme)
	switch {
	case destination == "stderr":
		return target{destination, func() sink { return console{stderr} }}, nil
	case destination == "stdout", destination == "-":
		return target{}, malformed("events cannot go to stdout, which carries the answer")
	case strings.TrimSpace(destination) == "":
		return target{}, malformed("the destination for events is empty")
	case scheme == "http", scheme == "https":
		address, err := url.Parse(destination)
		if err != nil || address.Hostname() == "" {
			return target{}, malformed("the webhook for events is not a valid URL")
		}
		// The name leaves out the path, which is often a webhook's secret.
		return target{scheme + "://" + address.Host, func() sink { return newWebhook(destination) }}, nil
	case scheme == "sse":
		address, valid := listenAddress(rest)
		if !valid {
			return target{}, malformed("sse: needs PORT or HOST:PORT, not %q", rest)
		}
		return target{"sse:" + address, func() sink { return newFeed(address, warn) }}, nil
	case (scheme == "unix" || scheme == "exec") && strings.TrimSpace(rest) == "":
		return target{}, malformed("the destination for events has nothing after %s:", scheme)
	case scheme == "unix":
		return target{destination, func() sink { return newSocket(rest) }}, nil
	case scheme == "exec":
		// The name leaves out arguments and the values of variables, which may be secrets.
		program, _, _ := strings.Cut(strings.Fields(rest)[0], "=")
		return target{"exec:" + program, func() sink { return command{rest, stderr} }}, nil
	case strings.HasPrefix(rest, "//"):
		return target{}, malformed("events cannot go to a %s:// address", scheme)
	}
	return target{destination, func() sink { return newFile(destination) }}, nil
}

func malformed(format string, args ...any) error {
	return fault.New(fault.Usage, format, args...).
		Suggest("use stderr, FILE, unix:PATH, https://HOST/PATH, sse:PORT or exec:COMMAND")
}

// listenAddress reads PORT or HOST:PORT. Without a host it means loopback.
func listenAddress(given string) (address string, valid bool) {
	host, port, err := net.SplitHostPort(given)
	if err != nil {
		port = given
	}
	_, err = strconv.ParseUint(port, 10, 16)
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port), err == nil && !strings.Contains(host, "/")
}
