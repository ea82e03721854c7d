# shellcheck shell=bash
# Source this for programs that Debian lacks, or has too old. They come from conda-forge, and stay in a cache.

# use_conda PACKAGE PROGRAM puts a package's programs first on PATH. It installs the package if PROGRAM is missing.
use_conda() {
	local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/mcp-cli-ci/${1//=/}
	if [[ ! -x $prefix/bin/$2 ]]; then
		command -v micromamba >/dev/null || {
			echo "This needs micromamba, to install $1." >&2
			return 1
		}
		micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$1"
	fi
	PATH=$prefix/bin:$PATH
}
