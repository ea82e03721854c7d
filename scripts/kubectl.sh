# shellcheck shell=bash
# Source this to put conda-forge's kubectl on PATH, for the test of scanned
# programs. It is installed if it is missing. One that is already on PATH is not
# used: a cloud's SDK installs a wrapper of that name, which sends other requests.

use_kubectl() {
	local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/mcp-cli-ci/kubectl
	if [[ ! -x $prefix/bin/kubectl ]]; then
		command -v micromamba >/dev/null || {
			echo "This needs micromamba, to install kubectl." >&2
			return 1
		}
		micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge kubernetes-client
	fi
	PATH=$prefix/bin:$PATH
}

use_kubectl
