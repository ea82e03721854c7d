# shellcheck shell=bash
# Source this to put Node 24 or later on PATH. The conformance suite and the
# SQLite server of the tests need it. It is installed if it is missing.

use_node_24() {
	local version prefix=${XDG_CACHE_HOME:-$HOME/.cache}/mcp-cli-ci/node24
	version=$(node --version 2>/dev/null || true)
	[[ $version =~ ^v([0-9]+) ]] && ((BASH_REMATCH[1] >= 24)) && return
	if [[ ! -x $prefix/bin/node ]]; then
		command -v micromamba >/dev/null || {
			echo "This needs Node 24, or micromamba to install that." >&2
			return 1
		}
		micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge nodejs=24
	fi
	PATH=$prefix/bin:$PATH
}

use_node_24
