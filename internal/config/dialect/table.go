package dialect

// All returns the dialects, in the order in which import lists them.
func All() []*Dialect {
	const (
		editorForms = "${env:V} ${userHome}"
		shellForms  = "${V} $V"
		claudeState = "${CLAUDE_CONFIG_DIR:-~}/.claude.json"
		claudeRules = "${CLAUDE_CONFIG_DIR:-~/.claude}/settings.json " +
			"${PROJECT}/.claude/settings.json ${PROJECT}/.claude/settings.local.json"
		copilotHome  = "${COPILOT_HOME:-~/.copilot}"
		geminiHome   = "${GEMINI_CLI_HOME:-~}/.gemini"
		opencodeUser = "${XDG_CONFIG_HOME:-~/.config}/opencode/opencode.json " +
			"${XDG_CONFIG_HOME:-~/.config}/opencode/opencode.jsonc"
	)
	enabled := rule{"enabled", "disabled", negate}
	return []*Dialect{{
		Name:         "claude-desktop",
		userFiles:    "${SETTINGS}/Claude/claude_desktop_config.json",
		pathSuffixes: "claude_desktop_config.json",
		servers:      "mcpServers",
	}, {
		Name:         "claude-code",
		userFiles:    claudeState,
		projectFiles: ".mcp.json",
		pathSuffixes: ".claude.json",
		servers:      "mcpServers projects.PROJECT.mcpServers",
		variables:    "${V}",
		rules:        []rule{{"timeout", "timeout", millisecondsFrom(1000)}},
		ignored:      "alwaysLoad",
		disableSettings: []disableSetting{
			{files: claudeState, path: "projects.PROJECT.disabledMcpServers", apply: deniedServers},
			{
				files: claudeState, path: "projects.PROJECT.disabledMcpjsonServers",
				apply: deniedServers, projectOnly: true,
			},
			{files: claudeRules, path: "disabledMcpjsonServers", apply: deniedServers, projectOnly: true},
			{files: claudeRules, path: "deniedMcpServers.#.serverName", apply: deniedServers},
			{files: claudeRules, path: "permissions.deny", apply: deniedTools("mcp__", "__")},
		},
	}, {
		Name:         "cursor",
		userFiles:    "~/.cursor/mcp.json",
		projectFiles: ".cursor/mcp.json",
		servers:      "mcpServers",
		markers:      "auth.CLIENT_ID ${workspaceFolder ${userHome}",
		variables:    editorForms,
		rules: []rule{
			{"auth.CLIENT_ID", "oauth.clientId", copyValue},
			{"auth.CLIENT_SECRET", "oauth.clientSecret", copyValue},
			{"auth.scopes", "oauth.scopes", copyValue},
		},
	}, {
		Name:         "vscode",
		userFiles:    "${SETTINGS}/Code/User/mcp.json",
		projectFiles: ".vscode/mcp.json",
		servers:      "servers",
		markers:      "${input:",
		variables:    editorForms + " ${input:V}",
		types:        map[string]string{"http": ""}, // It falls back to SSE.
		rules:        []rule{{"sandboxEnabled", "", refuseSandbox}},
		ignored:      "dev sandbox gallery version",
	}, {
		Name:         "gemini",
		userFiles:    geminiHome + "/settings.json",
		projectFiles: ".gemini/settings.json",
		servers:      "mcpServers",
		markers:      "httpUrl includeTools excludeTools",
		variables:    shellForms,
		rules: []rule{
			{"httpUrl", "url", copyValue},
			{"timeout", "timeout", millisecondsFrom(0)},
			{"includeTools", "allowedTools", copyValue},
			{"excludeTools", "disabledTools", copyValue},
		},
		ignored: "trust oauth.enabled",
		disableSettings: []disableSetting{
			{files: "${FILE} " + geminiHome + "/settings.json", path: "mcp.excluded", apply: deniedServers},
			{files: "${FILE} " + geminiHome + "/settings.json", path: "mcp.allowed", apply: allowedServers},
			{files: geminiHome + "/mcp-server-enablement.json", path: "@this", apply: serverStates},
		},
	}, {
		Name:         "windsurf",
		userFiles:    "~/.codeium/windsurf/mcp_config.json",
		pathSuffixes: "windsurf/mcp_config.json",
		servers:      "mcpServers",
		markers:      "serverUrl",
		variables:    "${env:V} ${file:V}",
		rules:        []rule{{"serverUrl", "url", copyValue}},
	}, {
		Name:         "codex",
		userFiles:    "${CODEX_HOME:-~/.codex}/config.toml",
		projectFiles: ".codex/config.toml",
		servers:      "mcp_servers",
		rules: []rule{
			enabled,
			{"enabled_tools", "allowedTools", copyValue},
			{"disabled_tools", "disabledTools", copyValue},
			{"http_headers", "headers", mergeObject},
			{"env_http_headers", "headers", readFromVariables},
			{"bearer_token_env_var", "headers.Authorization", bearerVariable},
			{"startup_timeout_sec", "startTimeout", copyValue},
			{"startup_timeout_ms", "startTimeout", millisecondsFrom(0)},
			{"tool_timeout_sec", "timeout", copyValue},
			{"scopes", "oauth.scopes", copyValue},
			{"oauth.client_id", "oauth.clientId", copyValue},
		},
		ignored: "env_vars required name auth tools default_tools_approval_mode supports_parallel_tool_calls",
	}, {
		Name:         "opencode",
		userFiles:    opencodeUser,
		projectFiles: "opencode.json opencode.jsonc",
		servers:      "mcp.servers mcp",
		markers:      `command.0 [type].#(=="remote")`,
		variables:    "{env:V} {file:V}",
		types:        map[string]string{"local": "stdio", "remote": ""},
		rules: []rule{
			enabled,
			{"command", "command", splitCommand},
			{"environment", "env", copyValue},
			{"timeout", "startTimeout", millisecondsFrom(0)},
			{"oauth.scope", "oauth.scopes", copyValue},
			{"oauth.client_id", "oauth.clientId", copyValue},
			{"oauth.client_secret", "oauth.clientSecret", copyValue},
			{"oauth.callback_port", "oauth.callbackPort", copyValue},
		},
		disableSettings: []disableSetting{
			{files: opencodeUser + " ${FILE}", path: "tools", apply: deniedTools("", "_")},
			{files: opencodeUser + " ${FILE}", path: "permission", apply: deniedTools("", "_")},
		},
	}, {
		Name:         "copilot",
		userFiles:    copilotHome + "/mcp-config.json",
		projectFiles: ".github/mcp.json",
		pathSuffixes: ".copilot/mcp-config.json",
		servers:      "mcpServers",
		markers:      `tools.# [type].#(=="local")`,
		variables:    shellForms,
		types:        map[string]string{"local": "stdio"},
		rules: []rule{
			{"tools", "allowedTools", copyValue},
			{"timeout", "timeout", millisecondsFrom(0)},
			{"oauthClientId", "oauth.clientId", copyValue},
		},
		ignored: "oauthPublicClient",
		disableSettings: []disableSetting{
			{
				files: copilotHome + "/settings.json ${PROJECT}/.github/copilot/settings.json",
				path:  "disabledMcpServers", apply: deniedServers,
			},
		},
	}, {
		Name:         "zed",
		userFiles:    "${SETTINGS}/zed/settings.json ~/.config/zed/settings.json",
		projectFiles: ".zed/settings.json",
		servers:      "context_servers",
		markers:      "command.path",
		rules: []rule{
			enabled,
			{"command.path", "command", copyValue},
			{"command.args", "args", copyValue},
			{"command.env", "env", copyValue},
			{"oauth.client_id", "oauth.clientId", copyValue},
			{"oauth.client_secret", "oauth.clientSecret", copyValue},
		},
		ignored:       "source settings remote",
		hasExtensions: true,
	}}
}
