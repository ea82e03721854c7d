#!/usr/bin/env bash
# Builds the reference registry for TestRealRegistry.
set -euo pipefail
cd "$(dirname "$0")"
GOBIN=$PWD/bin go install github.com/modelcontextprotocol/registry/cmd/registry@v1.8.21
