package dialect

// All returns the dialects, in the order in which import lists them.
func All() []*Dialect {
	const (
		editorForms  = "${env:V} ${userHome}"
		shellForms   = "${V} $V"
		claudeState  = "${CLAUDE_CONFIG_DIR:-~}/.claude.json"
		claudeRules  = "${CLAUDE_CONFIG_DIR:-~/.claude}/settings.json ${PROJECT}/.claude/settings.json ${PROJECT}/.claude/settings.local.json"
		copilotHome  = "${COPILOT_HOME:-~/.copilot}"
		geminiHome   = "${GEMINI_CLI_HOME:-~}/.gemini"
		opencodeUser = "${XDG_CONFIG_HOME:-~/.config}/opencode/opencode.json ${XDG_CONFIG_HOME:-~/.config}/opencode/opencode.jsonc"
	)
	enabled := rule{"enabled", "disabled", negated}
	return []*Dialect{{
		Name:    "claude-desktop",
		user:    "${SETTINGS}/Claude/claude_desktop_config.json",
		endings: "claude_desktop_config.json",
		servers: "mcpServers",
	}, {
		Name:      "claude-code",
		user:      claudeState,
		project:   ".mcp.json",
		endings:   ".claude.json",
		servers:   "mcpServers projects.PROJECT.mcpServers",
		variables: "${V}",
		rules:     []rule{{"timeout", "timeout", millisecondsFrom(1000)}},
		ignored:   "alwaysLoad",
		switches: []toggle{
			{files: claudeState, path: "projects.PROJECT.disabledMcpServers", apply: deniedServers},
			{files: claudeState, path: "projects.PROJECT.disabledMcpjsonServers", apply: deniedServers, projectOnly: true},
			{files: claudeRules, path: "disabledMcpjsonServers", apply: deniedServers, projectOnly: true},
			{files: claudeRules, path: "deniedMcpServers.#.serverName", apply: deniedServers},
			{files: claudeRules, path: "permissions.deny", apply: deniedTools("mcp__", "__")},
		},
	}, {
		Name:      "cursor",
		user:      "~/.cursor/mcp.json",
		project:   ".cursor/mcp.json",
		servers:   "mcpServers",
		marks:     "auth.CLIENT_ID ${workspaceFolder ${userHome}",
		variables: editorForms,
		rules: []rule{
			{"auth.CLIENT_ID", "oauth.clientId", same}, {"auth.CLIENT_SECRET", "oauth.clientSecret", same}, {"auth.scopes", "oauth.scopes", same},
		},
	}, {
		Name:      "vscode",
		user:      "${SETTINGS}/Code/User/mcp.json",
		project:   ".vscode/mcp.json",
		servers:   "servers",
		marks:     "${input:",
		variables: editorForms + " ${input:V}",
		types:     map[string]string{"http": ""}, // It falls back to SSE.
		rules:     []rule{{"sandboxEnabled", "", needsSandbox}},
		ignored:   "dev sandbox gallery version",
	}, {
		Name:      "gemini",
		user:      geminiHome + "/settings.json",
		project:   ".gemini/settings.json",
		servers:   "mcpServers",
		marks:     "httpUrl includeTools excludeTools",
		variables: shellForms,
		rules: []rule{
			{"httpUrl", "url", same}, {"timeout", "timeout", millisecondsFrom(0)},
			{"includeTools", "allowedTools", same}, {"excludeTools", "disabledTools", same},
		},
		ignored: "trust oauth.enabled",
		switches: []toggle{
			{files: "${FILE} " + geminiHome + "/settings.json", path: "mcp.excluded", apply: deniedServers},
			{files: "${FILE} " + geminiHome + "/settings.json", path: "mcp.allowed", apply: allowedServers},
			{files: geminiHome + "/mcp-server-enablement.json", path: "@this", apply: serverStates},
		},
	}, {
		Name:      "windsurf",
		user:      "~/.codeium/windsurf/mcp_config.json",
		endings:   "windsurf/mcp_config.json",
		servers:   "mcpServers",
		marks:     "serverUrl",
		variables: "${env:V} ${file:V}",
		rules:     []rule{{"serverUrl", "url", same}},
	}, {
		Name:    "codex",
		user:    "${CODEX_HOME:-~/.codex}/config.toml",
		project: ".codex/config.toml",
		servers: "mcp_servers",
		rules: []rule{
			enabled, {"enabled_tools", "allowedTools", same}, {"disabled_tools", "disabledTools", same},
			{"http_headers", "headers", merged}, {"env_http_headers", "headers", fromVariables},
			{"bearer_token_env_var", "headers.Authorization", bearerVariable},
			{"startup_timeout_sec", "startTimeout", same}, {"startup_timeout_ms", "startTimeout", millisecondsFrom(0)},
			{"tool_timeout_sec", "timeout", same}, {"scopes", "oauth.scopes", same}, {"oauth.client_id", "oauth.clientId", same},
		},
		ignored: "env_vars required name auth tools default_tools_approval_mode supports_parallel_tool_calls",
	}, {
		Name:      "opencode",
		user:      opencodeUser,
		project:   "opencode.json opencode.jsonc",
		servers:   "mcp.servers mcp",
		marks:     `command.0 [type].#(=="remote")`,
		variables: "{env:V} {file:V}",
		types:     map[string]string{"local": "stdio", "remote": ""},
		rules: []rule{
			enabled, {"command", "command", commandLine}, {"environment", "env", same}, {"timeout", "startTimeout", millisecondsFrom(0)},
			{"oauth.scope", "oauth.scopes", same}, {"oauth.client_id", "oauth.clientId", same},
			{"oauth.client_secret", "oauth.clientSecret", same}, {"oauth.callback_port", "oauth.callbackPort", same},
		},
		switches: []toggle{
			{files: opencodeUser + " ${FILE}", path: "tools", apply: deniedTools("", "_")},
			{files: opencodeUser + " ${FILE}", path: "permission", apply: deniedTools("", "_")},
		},
	}, {
		Name:      "copilot",
		user:      copilotHome + "/mcp-config.json",
		project:   ".github/mcp.json",
		endings:   ".copilot/mcp-config.json",
		servers:   "mcpServers",
		marks:     `tools.# [type].#(=="local")`,
		variables: shellForms,
		types:     map[string]string{"local": "stdio"},
		rules:     []rule{{"tools", "allowedTools", same}, {"timeout", "timeout", millisecondsFrom(0)}, {"oauthClientId", "oauth.clientId", same}},
		ignored:   "oauthPublicClient",
		switches: []toggle{
			{files: copilotHome + "/settings.json ${PROJECT}/.github/copilot/settings.json", path: "disabledMcpServers", apply: deniedServers},
		},
	}, {
		Name:    "zed",
		user:    "${SETTINGS}/zed/settings.json ~/.config/zed/settings.json",
		project: ".zed/settings.json",
		servers: "context_servers",
		marks:   "command.path",
		rules: []rule{
			enabled, {"command.path", "command", same}, {"command.args", "args", same}, {"command.env", "env", same},
			{"oauth.client_id", "oauth.clientId", same}, {"oauth.client_secret", "oauth.clientSecret", same},
		},
		ignored:       "source settings remote",
		hasExtensions: true,
	}}
}
