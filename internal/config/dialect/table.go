package dialect

import (
	"strings"
	"sync"
)

// Claude Code's files, which its plugins need too.
const (
	claudeHome    = "${CLAUDE_CONFIG_DIR:-~/.claude}"
	claudePlugins = claudeHome + "/plugins/installed_plugins.json"
	claudeRules   = claudeHome + "/settings.json " +
		"${PROJECT}/.claude/settings.json ${PROJECT}/.claude/settings.local.json"
)

// table is built on first use, since most commands never need it.
var table struct {
	once     sync.Once
	dialects []*Dialect
}

// All returns the dialects, in the order in which import lists them. Callers share them, and must not change them.
func All() []*Dialect {
	table.once.Do(func() {
		table.dialects = newTable()
		for _, d := range table.dialects {
			d.splitMarkers = splitMarkers(d.markers)
		}
	})
	return table.dialects
}

func newTable() []*Dialect {
	const (
		editorForms = "${env:V} ${userHome}"
		shellForms  = "${V} $V"
		claudeState = "${CLAUDE_CONFIG_DIR:-~}/.claude.json"
		devinUser   = "${SETTINGS}/devin/mcp_config.json ${SETTINGS}/devin/config.json " +
			"~/.config/devin/mcp_config.json ~/.config/devin/config.json"
		devinProject = "${PROJECT}/.devin/mcp_config.local.json ${PROJECT}/.devin/config.local.json " +
			"${PROJECT}/.devin/mcp_config.json ${PROJECT}/.devin/config.json"
		copilotHome  = "${COPILOT_HOME:-~/.copilot}"
		geminiHome   = "${GEMINI_CLI_HOME:-~}/.gemini"
		opencodeUser = "${XDG_CONFIG_HOME:-~/.config}/opencode/opencode.json " +
			"${XDG_CONFIG_HOME:-~/.config}/opencode/opencode.jsonc"
		opencodeOthers = "${OPENCODE_CONFIG:-} ${PROJECT}/opencode.json ${PROJECT}/opencode.jsonc " +
			"${PROJECT}/.opencode/opencode.json ${PROJECT}/.opencode/opencode.jsonc"
		opencodeRules = opencodeUser + " ${FILE} " + opencodeOthers
		geminiRules   = "${FILE} " + geminiHome + "/settings.json ${PROJECT}/.gemini/settings.json"
	)
	enabled := rule{"enabled", "disabled", negate}
	return []*Dialect{{
		Name:         "claude-desktop",
		userFiles:    "${SETTINGS}/Claude/claude_desktop_config.json",
		packagedFile: "Packages/Claude_*/LocalCache/Roaming/Claude/claude_desktop_config.json",
		pathSuffixes: "claude_desktop_config.json",
		servers:      "mcpServers",
	}, {
		Name:         "claude-code",
		userFiles:    claudeState + " " + claudePlugins,
		projectFiles: ".mcp.json",
		pathSuffixes: ".claude.json",
		servers:      "mcpServers projects.PROJECT.mcpServers",
		variables:    "${V}",
		// Copilot reads .mcp.json too, with its own "local" and "tools".
		types:           map[string]string{"local": "stdio"},
		rules:           []rule{{"timeout", "timeout", millisecondsFrom(1000)}, {"tools", "allowedTools", copyNames}},
		ignored:         "alwaysLoad",
		envFiles:        claudeHome + "/settings.json",
		projectVariable: "CLAUDE_PROJECT_DIR",
		extend:          withPlugins,
		mayBeBare:       true,
		disableSettings: []disableSetting{
			{files: claudeState, path: "projects.PROJECT.disabledMcpServers", apply: deniedServers},
			{
				files: claudeState, path: "projects.PROJECT.disabledMcpjsonServers",
				apply: deniedServers, projectOnly: true,
			},
			{files: claudeRules, path: "disabledMcpjsonServers", apply: deniedServers, projectOnly: true},
			{files: claudeRules, path: "deniedMcpServers", apply: deniedServerRules},
			{files: claudeRules, path: "allowedMcpServers", apply: allowedServerRules},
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
		ignored:   "trust oauth.enabled",
		envFiles:  geminiHome + "/.env ${GEMINI_CLI_HOME:-~}/.env",
		LimitsEnv: true,
		disableSettings: []disableSetting{
			{files: geminiRules, path: "mcp.excluded", apply: deniedServers},
			{files: geminiRules, path: "mcp.allowed", apply: allowedServers},
			{files: geminiRules, path: "tools.exclude", apply: deniedTools("mcp_", "_")},
			{files: geminiHome + "/mcp-server-enablement.json", path: "@this", apply: overrides("", "")},
			{files: geminiHome + "/policies/*.toml", path: "rule", apply: policyRules},
			// These are weighed apart from the user's, so that a project can lift none of those.
			{files: "${PROJECT}/.gemini/policies/*.toml", path: "rule", apply: policyRules},
			{
				files: "${PROJECT}/.gemini/settings.json", path: "mcpServers",
				apply: overrides("excludeTools", "includeTools"), userOnly: true,
			},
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
		Name:         "devin",
		userFiles:    devinUser,
		projectFiles: strings.ReplaceAll(devinProject, "${PROJECT}/", ""),
		servers:      "mcpServers",
		variables:    "${env:V} ${file:V} ${V}",
		rules: []rule{
			{"serverUrl", "url", copyValue},
			{"transport", "type", copyTransport},
			{"oauthClientId", "oauth.clientId", copyValue},
			{"oauthClientSecret", "oauth.clientSecret", copyValue},
		},
		extend: withOtherUserFiles,
		disableSettings: []disableSetting{
			{files: devinUser + " " + devinProject, path: "permissions.deny", apply: deniedTools("mcp__", "__")},
			{files: devinProject, path: "mcpServers", apply: overrides("disabledTools", "")},
		},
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
			{"env_vars", "", passVariables},
		},
		ignored:   "required name auth tools default_tools_approval_mode supports_parallel_tool_calls",
		LimitsEnv: true,
		disableSettings: []disableSetting{{
			files: "${PROJECT}/.codex/config.toml", path: "mcp_servers",
			apply: overrides("disabled_tools", "enabled_tools"), userOnly: true,
		}},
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
			{files: opencodeRules, path: "tools", apply: deniedTools("", "_")},
			{files: opencodeRules, path: "permission", apply: deniedTools("", "_")},
			{files: opencodeOthers, path: "mcp", apply: overrides("", "")},
			{files: opencodeOthers, path: "mcp.servers", apply: overrides("", "")},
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
		ignored:   "oauthPublicClient",
		LimitsEnv: true,
		mayBeBare: true,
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
		disableSettings: []disableSetting{
			{files: "${PROJECT}/.zed/settings.json", path: "context_servers", apply: overrides("", ""), userOnly: true},
		},
	}, {
		Name:         "mcporter",
		userFiles:    "~/.mcporter/mcporter.json ~/.mcporter/mcporter.jsonc",
		projectFiles: "config/mcporter.json",
		pathSuffixes: "mcporter.json mcporter.jsonc",
		servers:      "mcpServers",
		markers:      "blockedTools blocked_tools bearerToken bearerTokenEnv base_url",
		variables:    "${V} $env:V",
		rules: []rule{
			{"base_url", "url", copyValue},
			{"serverUrl", "url", copyValue},
			{"server_url", "url", copyValue},
			{"command", "command", splitCommand},
			{"executable", "command", splitCommand},
			{"bearerToken", "headers.Authorization", bearerToken},
			{"bearer_token", "headers.Authorization", bearerToken},
			{"bearerTokenEnv", "headers.Authorization", bearerVariable},
			{"bearer_token_env", "headers.Authorization", bearerVariable},
			{"allowed_tools", "allowedTools", copyValue},
			{"blockedTools", "", addDenied},
			{"blocked_tools", "", addDenied},
		},
		ignored:     "auth lifecycle logging tokenCacheDir clientName oauthRedirectUrl oauthCommand",
		extendsOurs: true,
	}}
}
