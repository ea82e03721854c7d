#!/usr/bin/env bash
# Runs the official conformance suite against this checkout, after:
#   npm install --prefix acceptance/testdata/npm
set -euo pipefail
cd "$(dirname "$0")/../../.."

suite=$PWD/acceptance/testdata/npm/node_modules/@modelcontextprotocol/conformance
work=$(mktemp -d)
trap 'kill ${gateway:-} 2>/dev/null || true; rm -rf "$work"' EXIT
status=0

# run NAME client|server ARGS… keeps its results under NAME. The suite's exit
# status is left aside, since it also ticks a scenario that checked nothing.
run() {
	node "$suite/dist/index.js" "${@:2}" --timeout 120000 --output-dir "$work/$1" >"$work/$1.log" 2>&1 || true
}

# required client|server REVISION prints the scenarios that the revision scores.
required() {
	sed -n "/^$1:/,/^\$/s/^  - //p" "$suite/requirements/$2.yaml"
}

# expect NAME LABEL SCENARIO… counts those that passed a check of their own, with
# no failure and no warning. All must.
expect() {
	local name=$1 label=$2 scenario results passed=0
	shift 2
	for scenario; do
		results=("$work/$name/"{,server-}"$scenario"-????-??-??T*)
		[[ -d ${results[0]} ]] || results=("${results[1]}")
		if jq -e 'any(.status == "SUCCESS" and .id != "wire-schema-valid") and all(.status != "FAILURE" and .status != "WARNING")' "${results[0]}/checks.json" >/dev/null; then
			passed=$((passed + 1))
		elif [[ -f ${results[0]}/checks.json ]]; then
			echo "FAIL $scenario"
			jq -r '.[] | select(.status == "FAILURE" or .status == "WARNING") | "  \(.id): \(.errorMessage // .description)"' "${results[0]}/checks.json"
			cat "${results[0]}/stderr.txt" 2>/dev/null || true
		else
			tail "$work/$name.log"
		fi
	done
	echo "$name, $label: $passed of $#"
	((passed == $# && passed > 0)) || status=1
}

source scripts/node24.sh
go build -o "$work/bin/mcp-cli" .
PATH=$work/bin:$PATH

client=(client --command acceptance/testdata/conformance/client.sh)
for revision in 2025-11-25 2026-07-28; do
	run "client-$revision" "${client[@]}" --requirements "$revision"
	# shellcheck disable=SC2046 # one word a scenario
	expect "client-$revision" required $(required client "$revision")
	expect "client-$revision" optional json-schema-2020-12-preservation \
		auth/{client-credentials-{basic,jwt},enterprise-managed-authorization,wif-jwt-bearer,dpop,dpop-nonce}
done
oldest=(auth/2025-03-26-oauth-{metadata-backcompat,endpoint-fallback})
for scenario in "${oldest[@]}"; do
	run client-2025-03-26 "${client[@]}" --scenario "$scenario" --spec-version 2025-03-26
done
expect client-2025-03-26 optional "${oldest[@]}"

skills=(sep-2640-client-{no-prefetch,verify-digest,verify-size,verify-frontmatter})
for scenario in "${skills[@]}"; do
	run client-skills "${client[@]}" --scenario "$scenario"
done
expect client-skills extension "${skills[@]}"

# serve COMMAND starts a gateway for that server, in place of the last, and sets url.
serve() {
	[[ -z ${gateway:-} ]] || kill "$gateway"
	rm -f "$work/gateway.log"
	mkfifo "$work/gateway.log"
	env -i PATH="$PATH" HOME="$work" mcp-cli --stdio "$1" serve --http 127.0.0.1:0 2>"$work/gateway.log" &
	gateway=$!
	exec 3<"$work/gateway.log"
	read -r url <&3
	url=${url##* }
}

go build -o "$work/bin/testserver" ./acceptance/testdata/conformance/testserver
serve 'testserver -skills acceptance/testdata/conformance/skills -page 1'
skills=(sep-2640-skills-{enumeration,manifest,directory})
for scenario in "${skills[@]}"; do
	run server-skills server --url "$url" --scenario "$scenario"
done
expect server-skills extension "${skills[@]}"

go build -o "$work/bin/everything" github.com/modelcontextprotocol/go-sdk/conformance/everything-server
serve everything
for revision in 2025-11-25 2026-07-28; do
	run "server-$revision" server --url "$url" --requirements "$revision"
done
# These four put a question to an older client, which the stateless /mcp cannot.
questions='tools-call-(sampling|elicitation)|elicitation-sep(1034-defaults|1330-enums)'
# shellcheck disable=SC2046 # one word a scenario
expect server-2025-11-25 "required, bar four" $(required server 2025-11-25 | grep -vxE "$questions")
expect server-2025-11-25 optional server-session-lifecycle json-schema-2020-12
# shellcheck disable=SC2046 # one word a scenario
expect server-2026-07-28 required $(required server 2026-07-28)
expect server-2026-07-28 optional json-schema-2020-12 http-header-validation http-custom-header-server-validation

exit $status
