// Package fault defines the errors that users see: a code, the cause, and
// the step that fixes it.
package fault

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
)

// Code names a kind of error. Codes are part of the command line's contract.
type Code string

// The codes, grouped by whose fault they are.
const (
	Usage                Code = "USAGE"
	ConfigNotFound       Code = "CONFIG_NOT_FOUND"
	ConfigInvalidJSON    Code = "CONFIG_INVALID_JSON"
	ConfigInvalid        Code = "CONFIG_INVALID"
	MissingEnvVar        Code = "MISSING_ENV_VAR"
	ServerNotFound       Code = "SERVER_NOT_FOUND"
	ToolNotFound         Code = "TOOL_NOT_FOUND"
	ToolDisabled         Code = "TOOL_DISABLED"
	InvalidJSONArguments Code = "INVALID_JSON_ARGUMENTS"
	InvalidArguments     Code = "INVALID_ARGUMENTS"
	InputRequired        Code = "INPUT_REQUIRED"
	TooLarge             Code = "TOO_LARGE"
	NotAllowed           Code = "NOT_ALLOWED"
	ConfigUntrusted      Code = "CONFIG_UNTRUSTED"
	ApprovalRequired     Code = "APPROVAL_REQUIRED"
	ToolChanged          Code = "TOOL_CHANGED"
	FilterFailed         Code = "FILTER_FAILED"

	ToolExecutionFailed Code = "TOOL_EXECUTION_FAILED"
	ServerError         Code = "SERVER_ERROR"

	ConnectionFailed Code = "SERVER_CONNECTION_FAILED"
	AuthRequired     Code = "AUTH_REQUIRED"
	Timeout          Code = "TIMEOUT"
	SessionLost      Code = "SESSION_LOST"

	Interrupted Code = "INTERRUPTED"
)

// Error is a failure in the form in which it is printed.
type Error struct {
	Code       Code   `json:"code"`
	Message    string `json:"message"`
	Details    string `json:"details,omitempty"`
	Suggestion string `json:"suggestion,omitempty"`

	cause error
}

// New returns an error with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.cause }

// Detail sets the details and returns e.
func (e *Error) Detail(format string, args ...any) *Error {
	e.Details = fmt.Sprintf(format, args...)
	return e
}

// Suggest sets the suggestion and returns e.
func (e *Error) Suggest(format string, args ...any) *Error {
	e.Suggestion = fmt.Sprintf(format, args...)
	return e
}

// Because records the cause for errors.Is and errors.As, and returns e.
func (e *Error) Because(cause error) *Error {
	e.cause = cause
	return e
}

// From returns a copy of the *Error in err, so that callers may reword it.
// An error without a code is a local one, such as an unwritable file.
func From(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		clone := *known
		return &clone
	}
	if errors.Is(err, context.Canceled) {
		return New(Interrupted, "interrupted").Because(err)
	}
	return New(Usage, "%v", err).Because(err)
}

// Is reports whether err has the given code.
func Is(err error, code Code) bool {
	known, ok := errors.AsType[*Error](err)
	return ok && known.Code == code
}

// Reason drops the operation and path from a file error, for messages that
// name the file themselves.
func Reason(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
