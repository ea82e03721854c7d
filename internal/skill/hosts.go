package skill

// HostRules tells a person how to let each host run `mcp-cli --agent …` unasked, and ask before `--approved`.
// Each rule is shaped by how its host matches; docs/agents.md has the reasons.
const HostRules = `Allow the prefix "mcp-cli --agent" in your agent's host. mcp-cli edits none of these files.

Claude Code, in ~/.claude/settings.json:
  {"permissions": {"allow": ["Bash(mcp-cli --agent *)"], "ask": ["Bash(mcp-cli --approved *)"]}}

Codex, in ~/.codex/rules/default.rules:
  prefix_rule(pattern=["mcp-cli", "--agent"], decision="allow")
  prefix_rule(pattern=["mcp-cli", "--approved"], decision="prompt")

Gemini CLI, in ~/.gemini/policies/mcp-cli.toml:
  [[rule]]
  toolName = "run_shell_command"
  commandPrefix = "mcp-cli --agent"
  decision = "allow"
  priority = 970
  [[rule]]
  toolName = "run_shell_command"
  commandPrefix = "mcp-cli"
  decision = "ask_user"
  priority = 960

opencode, in ~/.config/opencode/opencode.json, in this order. Answer its question with "once", never "always":
  {"permission": {"bash": {"*mcp-cli *": "ask", "mcp-cli --agent *": "allow"}}}`
