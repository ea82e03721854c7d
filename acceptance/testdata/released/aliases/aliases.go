// Package aliases shows apidiff the members of the public aliases of internal
// types, since it compares another package's types only by their names. For each
// alias, one type here has its fields and another its methods.
package aliases

import (
	"fmt"

	"mcp-cli/client"
	"mcp-cli/config"
)

// ClientError keeps the embedded field from being named Error, which would hide that method.
type ClientError = client.Error

type (
	Error        client.Error
	ErrorMethods struct{ *ClientError }

	Server        config.Server
	ServerMethods struct{ *config.Server }
)

// These hold what apidiff cannot see: the kind of a code, and String's value receiver.
var (
	_              = client.Error{}.Code == "USAGE"
	_ fmt.Stringer = config.Server{}
)
