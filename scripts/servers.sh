#!/usr/bin/env bash
# scripts/servers.sh [NAME...] tries this checkout on the servers of
# servers.json, or on the named ones. See docs/servers.md.
#
# It installs them in SERVERS_DIR, without their install scripts. They run with
# an empty home folder, in a network namespace that has only loopback.
set -euo pipefail
scripts=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
table=$scripts/servers.json

install_servers() {
	local packages module
	mapfile -t packages < <(jq -r '.[].npm // empty' "$table")
	npm install --prefix "$1" --ignore-scripts --no-audit --no-fund --save-exact --loglevel error "${packages[@]}"
	jq -r '.[].go // empty' "$table" | while read -r module; do
		GOBIN=$1/bin go install "$module"
	done
}

write_project() {
	jq '{mcpServers: map_values(.entry)}' "$table" >mcp_servers.json
	echo 'const unused = 1;' >unused.js
	echo 'module.exports = [{rules: {"no-unused-vars": "error"}}];' >eslint.config.js
	printf 'module example.com/greet\n\ngo 1.22\n' >go.mod
	printf 'package greet\n\nfunc Greet() {}\n' >greet.go
	jq -n '{apiVersion: "v1", kind: "Config", "current-context": "a",
		clusters: [{name: "a", cluster: {server: "http://127.0.0.1:9"}}],
		contexts: [{name: "a", context: {cluster: "a"}}]}' >kubeconfig
}

# field SERVER FILTER prints part of a server's row of the table.
field() { jq -r --arg name "$1" ".[\$name] | $2" "$table"; }

# try ARG... runs mcp-cli, and leaves what it printed in $out.
try() {
	out=$(mcp-cli "$@" 2>../stderr </dev/null) && return
	printf 'mcp-cli %s failed:\n%s\n%s\n' "$*" "$out" "$(<../stderr)" >&2
	return 1
}

# printed TEXT checks the last command's output.
printed() {
	[[ $out == *"$1"* ]] && return
	printf 'this lacks %s:\n%s\n' "$1" "$out" >&2
	return 1
}

check_server() {
	local name=$1 report tools tool example calls words i
	try doctor "$name" --json || return
	report=$(jq -r '.servers[0] | "\(.protocolVersion), \(.warnings | length) warnings"' <<<"$out")
	try "$name" --json || return
	mapfile -t tools < <(jq -r '.tools[].name' <<<"$out")
	for tool in "${tools[@]}"; do
		try "$name/$tool" --help && printed "Example: mcp-cli " || return
		# The example must pass the tool's own schema, as a shell reads it.
		example=${out##*Example: mcp-cli }
		eval "try --dry-run ${example%%$'\n'*}" || return
	done
	try search "$(field "$name" .search)" && printed "$name/$(field "$name" .finds)" || return

	calls=$(field "$name" '.calls | length')
	for ((i = 0; i < calls; i++)); do
		mapfile -t words < <(field "$name" ".calls[$i][]")
		try call "$name" "${words[@]//\$\{PWD\}/$PWD}" || return
	done
	((calls == 0)) || printed "$(field "$name" .prints)" || return
	echo "ok   $name: $report, ${#tools[@]} tools, $calls calls"
}

check_servers() {
	local name failed=0
	ip link set lo up
	if [[ $(ip -json link | jq -c 'map(.ifname)') != '["lo"]' ]]; then
		echo "This network namespace has more than loopback." >&2
		exit 1
	fi
	write_project
	((${#names[@]} > 0)) || mapfile -t names < <(jq -r 'keys_unsorted[]' "$table")
	for name in "${names[@]}"; do
		check_server "$name" || { echo "FAIL $name" && failed=$((failed + 1)); }
		mcp-cli stop "$name" &>/dev/null
	done
	echo "$((${#names[@]} - failed)) passed, $failed failed"
	((failed == 0))
}

names=("$@")
if [[ -n ${SERVERS_ISOLATED:-} ]]; then
	check_servers
	exit
fi

browser=$(command -v chromium) || { echo "This needs chromium on PATH." >&2 && exit 1; }
# shellcheck source=scripts/node24.sh
source "$scripts/node24.sh"
installed=${SERVERS_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/mcp-cli-ci/servers}
install_servers "$installed"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -m 700 "$work"/{home,project,run}
"$scripts/build.sh" "$work/bin/mcp-cli"
cd "$work/project"
# Whatever the servers leave running ends with the namespace of process ids.
unshare --map-root-user --net --pid --fork --kill-child --mount-proc \
	env -i SERVERS_ISOLATED=1 HOME="$work/home" XDG_RUNTIME_DIR="$work/run" TMPDIR="$work/run" \
	PATH="$work/bin:$installed/bin:$installed/node_modules/.bin:$PATH" BROWSER="$browser" DO_NOT_TRACK=1 \
	"$scripts/servers.sh" "$@"
