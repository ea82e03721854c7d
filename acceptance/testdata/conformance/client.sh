#!/usr/bin/env bash
# The client that the conformance suite starts, with a scenario's URL. It writes
# a config, and then types what a user would. mcp-cli is taken from PATH.
set -u
url=$1 scenario=$MCP_CONFORMANCE_SCENARIO revision=$MCP_CONFORMANCE_PROTOCOL_VERSION context=${MCP_CONFORMANCE_CONTEXT:-null}

HOME=$(mktemp -d)
cd "$HOME" || exit
unset "${!XDG_@}" "${!MCP_@}"
export HOME XDG_RUNTIME_DIR=$HOME
trap 'mcp-cli stop >/dev/null; rm -rf "$HOME"' EXIT
exec </dev/null

# The suite's issuers ask nothing, so following their redirect signs in.
export BROWSER='curl --silent --location --noproxy localhost,127.0.0.1'

# The scenarios' keys and tokens come as a user's would.
jq -r '.private_key_pem // .valid_jwt // .idp_id_token' <<<"$context" >credential

# shellcheck disable=SC2016 # the references are for mcp-cli
jq --arg url "$url" --arg scenario "$scenario" --arg revision "$revision" '{mcpServers: {suite: {url: $url, oauth: (
	if $scenario == "auth/basic-cimd" then {clientMetadataUrl: "https://conformance-test.local/client-metadata.json"}
	elif $scenario == "auth/client-credentials-basic" then {clientId: .client_id, clientSecret: .client_secret, grantType: "client_credentials"}
	elif .private_key_pem then {clientId: .client_id, privateKey: "${file:credential}", grantType: "client_credentials"}
	elif .valid_jwt then {workloadToken: "${file:credential}"}
	elif .idp_issuer then {clientId: .client_id, clientSecret: .client_secret,
		identityProvider: {issuer: .idp_issuer, clientId: .idp_client_id, idToken: "${cmd:cat credential}"}}
	elif .client_id then {clientId: .client_id, clientSecret: .client_secret}
	else {} end)}}}
	# Unpinned, a suite too busy to answer would also get the older handshake.
	| if $scenario == "request-metadata" then .mcpServers.suite.protocolVersion = $revision else . end' <<<"$context" >mcp_servers.json

# signed_in runs a command, and signs in whenever that says to, up to three times.
signed_in() {
	local logins=0
	until mcp-cli --json "$@" >answer.json; do
		[[ $(jq -r .error.code answer.json) == AUTH_REQUIRED ]] && ((logins++ < 3)) || return
		mcp-cli auth login suite --timeout 60 || return
	done
}

# call_all calls every tool that mcp-cli lists.
call_all() {
	local tool
	for tool in $(mcp-cli suite --json | jq -r '.tools[].name'); do
		mcp-cli call "suite/$tool" "$@"
	done
}

case $scenario in
auth/*) signed_in suite && signed_in call suite/test-tool ;;
tools_call) mcp-cli suite/add_numbers a=5 b=3 ;;
elicitation-sep1034-client-defaults) call_all --accept-defaults ;;
# The flag opens the session's own stream before the call. This scenario would
# take that for the reconnection if it came during the call.
sse-retry) call_all --accept-defaults ;;
sep-2322-client-request-state) call_all --answer confirmed=true ;;
http-invalid-tool-headers) call_all '{"region": "us-west1"}' --no-validate ;;
http-custom-headers)
	jq -c '.toolCalls[]' <<<"$context" | while read -r call; do
		jq .arguments <<<"$call" | mcp-cli call "suite/$(jq -r .name <<<"$call")" - --no-validate
	done
	;;
http-standard-headers)
	call_all
	mcp-cli read suite "$(mcp-cli resources suite --json | jq -r '.[0].uri')"
	mcp-cli prompt "suite/$(mcp-cli prompts suite --json | jq -r '.[0].name')"
	;;
json-schema-2020-12-preservation)
	mcp-cli info suite/json_schema_2020_12_tool --json | jq '{schema: .inputSchema}' | mcp-cli suite/json_schema_echo -
	;;
sep-2640-client-no-prefetch) mcp-cli skill suite --list && mcp-cli search fill a PDF ;;
# Installing would read every file, so it shows whether a bad SKILL.md stops us.
sep-2640-client-verify-*) mcp-cli skill suite/pdf-processing --install skills ;;
*) mcp-cli suite ;;
esac
