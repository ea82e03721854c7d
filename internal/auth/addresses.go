package auth

import (
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"slices"

	"mcp-cli/internal/protocol"
)

// isConfidential reports whether nobody on the network can read a request to address.
func isConfidential(address *url.URL) bool {
	return address.Scheme == "https" || protocol.IsLoopback(address.Hostname())
}

// checkAddress refuses an address that signing in must not contact (RFC 9728, section 7.7).
func checkAddress(address *url.URL, mustBePublic bool) error {
	isWeb := address.Scheme == "https" || address.Scheme == "http"
	if !isWeb || address.Hostname() == "" {
		return refuseAddress(address.Redacted(), "is no web address")
	}
	if !isConfidential(address) {
		return refuseAddress(address.Redacted(), "does not use HTTPS")
	}
	if protocol.IsLoopback(address.Hostname()) {
		if mustBePublic {
			return refusePrivateAddress(address)
		}
		return nil
	}
	if ip, err := netip.ParseAddr(address.Hostname()); err == nil && !isPublicIP(ip) {
		return refuseAddress(address.Redacted(), "is a private address, which works only by a host's name")
	}
	return nil
}

func refuseAddress(address, reason string) error {
	return &advisedError{
		reason: fmt.Sprintf("%q %s, so it was not contacted", address, reason),
		advice: "ask the server's operator to correct that address, or store a token with auth login --token-stdin",
	}
}

func refusePrivateAddress(address *url.URL) error {
	return &advisedError{
		reason: fmt.Sprintf("it is a public server and points to %q, which is not public, so that was not contacted",
			address.Redacted()),
		advice: `if that is your own issuer, name it as "issuer" under "oauth" in the server's entry; ` +
			"the risk is that the server can then direct requests to that host",
	}
}

func isPublicIP(ip netip.Addr) bool {
	ip = ip.Unmap()
	carrierRange := netip.MustParsePrefix("100.64.0.0/10") // RFC 6598. VPNs and clouds use it too.
	return ip.IsGlobalUnicast() && !ip.IsPrivate() && !carrierRange.Contains(ip)
}

type lookupFunc func(ctx context.Context, network, host string) ([]netip.Addr, error)

// isPublicHost reports whether a host may be outside the user's network. One that only a proxy can resolve is.
func isPublicHost(ctx context.Context, host string, lookup lookupFunc) bool {
	if protocol.IsLoopback(host) {
		return false
	}
	ips, err := lookup(ctx, "ip", host)
	return err != nil || slices.ContainsFunc(ips, isPublicIP)
}
