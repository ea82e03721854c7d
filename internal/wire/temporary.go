package wire

import (
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"mcp-cli/internal/proc"
)

// IsTemporary reports whether an HTTP request failed for a reason that may soon pass.
// It says nothing about whether the request ran.
func IsTemporary(err error) bool {
	return IsDisconnection(err) || HasStatus(err, http.StatusRequestTimeout, http.StatusTooManyRequests,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout)
}

// IsDisconnection reports whether an HTTP request got no connection for now, or lost it.
func IsDisconnection(err error) bool {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return lookup.IsTemporary || lookup.IsTimeout
	}
	if proc.IsRefusedOrReset(err) {
		return true
	}
	return errors.Is(err, io.EOF) || errors.Is(err, errServerClosed)
}

// RetryAfter returns how long a failed response asks us to wait, or zero.
func RetryAfter(err error) time.Duration {
	status, ok := errors.AsType[*StatusError](err)
	if !ok {
		return 0
	}
	return ParseRetryAfter(status.Header, 0)
}

// ParseRetryAfter returns the delay that a response asks for, in seconds or as a date, or else fallback.
func ParseRetryAfter(header http.Header, fallback time.Duration) time.Duration {
	const maxSeconds = 1e6 // More could overflow a Duration.
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, maxSeconds) * float64(time.Second))
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(time.Until(date), 0)
	}
	return fallback
}
