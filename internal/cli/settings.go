package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/hub"
	"mcp-cli/internal/session"
	"mcp-cli/internal/text"
)

// shortestGuessedStart is left to a server whose tool may have a --timeout of its own.
const shortestGuessedStart = 5 * time.Second

// settleHub applies our flags again, once the tail has been read.
func (c *command) settleHub() error {
	settings, err := c.hubOptions(true)
	if err == nil {
		c.hub.Options = settings
	}
	return err
}

// hubOptions may have to do with a guess at which flags in the tail are ours.
func (c *command) hubOptions(isSettled bool) (hub.Options, error) {
	settings := hub.Options{Retry: session.DefaultRetry, Direct: isOn("MCP_NO_DAEMON"), Refresh: c.refresh, ReadOnly: c.readOnly && isSettled || c.beforeTail.readOnly || isOn("MCP_READ_ONLY"), Warn: c.warn}
	settings.LoginCommand = c.loginCommand
	if c.debug || isOn("MCP_DEBUG") {
		settings.Debug = c.notes()
	}
	delay := int(settings.Retry.Delay.Milliseconds())
	for name, target := range map[string]*int{"MCP_CONCURRENCY": &settings.Concurrency, "MCP_MAX_RETRIES": &settings.Retry.Times, "MCP_RETRY_DELAY": &delay} {
		if value := os.Getenv(name); value != "" {
			number, err := strconv.ParseUint(value, 10, 24)
			if err != nil {
				return settings, badVariable(name, "must be a whole number")
			}
			*target = int(number)
		}
	}
	settings.Retry.Delay = time.Duration(delay) * time.Millisecond
	roots := c.beforeTail.roots
	if isSettled {
		roots = c.roots
	}
	var err error
	if settings.Roots, err = folders(roots); err != nil {
		return settings, err
	}
	if settings.Idle, err = durationVariable("MCP_DAEMON_TIMEOUT"); err != nil {
		return settings, err
	}
	settings.Timeout, err = durationVariable("MCP_TIMEOUT")
	settings.Timeout = cmp.Or(c.timeout, settings.Timeout)
	if settings.Timeout != nil {
		settings.StartLimit = *settings.Timeout
	}
	if !isSettled && c.timeout != c.beforeTail.timeout && settings.StartLimit != 0 && !slices.ContainsFunc(c.tail, isJSONWord) {
		settings.StartLimit = max(settings.StartLimit, shortestGuessedStart)
	}
	return settings, err
}

// folders returns the absolute paths of --root.
func folders(typed []string) (paths []string, _ error) {
	for _, folder := range typed {
		path, err := filepath.Abs(folder)
		if err == nil {
			_, err = os.Stat(path)
		}
		if err != nil {
			return nil, fault.New(fault.Usage, "--root %s: %v", folder, fault.Reason(err)).Suggest("give a folder that exists")
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func isOn(variable string) bool {
	value := strings.ToLower(os.Getenv(variable))
	return value != "" && value != "0" && value != "false"
}

// durationVariable returns nil for a variable that is not set.
func durationVariable(name string) (*time.Duration, error) {
	if os.Getenv(name) == "" {
		return nil, nil
	}
	duration, err := text.Duration(os.Getenv(name))
	if err != nil {
		return nil, badVariable(name, err)
	}
	return &duration, nil
}

func badVariable(name string, reason any) error {
	return fault.New(fault.Usage, "%s %v, but is %q", name, reason, os.Getenv(name)).Suggest("unset %s", name)
}
