# shellcheck shell=bash
# Source this to put Node 24 or later on PATH. The conformance suite and the
# SQLite server of the tests need it. It is installed if it is missing.
# shellcheck source=scripts/conda.sh
source "$(dirname "${BASH_SOURCE[0]}")/conda.sh"

if [[ ! $(node --version 2>/dev/null) =~ ^v([0-9]+) ]] || ((BASH_REMATCH[1] < 24)); then
	use_conda nodejs=24 node
fi
