// Command testserver is the tests' own server, whose skills the gateway passes on to the conformance suite.
package main

import "mcp-cli/internal/testing/server"

func main() { server.Main() }
