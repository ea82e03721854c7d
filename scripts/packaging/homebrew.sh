#!/usr/bin/env bash
# homebrew.sh BASE_URL VERSION prints a formula for the archives whose checksums are on stdin.
set -euo pipefail
base_url=$1 version=$2 checksums=$(cat)

ruby_string() { printf "'%s'" "$(sed -e 's/\\/\\\\/g' -e "s/'/\\\\'/g" <<<"$1")"; }

# archive OS ARCH BLOCK prints nothing if that archive was not built.
archive() {
	local name=mcp-cli_$1_$2.tar.gz sum
	sum=$(grep -F "$name" <<<"$checksums") || return 0
	printf '    %s do\n      url %s\n      sha256 "%s"\n    end\n' "$3" "$(ruby_string "$base_url/$name")" "${sum%% *}"
}

# system OS BLOCK
system() {
	local archives
	archives=$(archive "$1" arm64 on_arm && archive "$1" amd64 on_intel)
	[[ -z $archives ]] || printf '\n  %s do\n%s\n  end\n' "$2" "$archives"
}

cat <<RUBY
class McpCli < Formula
  desc "Discover, inspect and call the tools of MCP servers from a shell"
  homepage $(ruby_string "$base_url")
  version "$version"
  license "MIT"
RUBY
system darwin on_macos
system linux on_linux
cat <<'RUBY'

  def install
    bin.install "mcp-cli"
    man1.install "mcp-cli.1"
    doc.install "NOTICES", "docs"
    bash_completion.install "completions/mcp-cli.bash" => "mcp-cli"
    zsh_completion.install "completions/_mcp-cli"
    fish_completion.install "completions/mcp-cli.fish"
  end

  test do
    ENV["MCP_NO_DAEMON"] = "1"
    assert_match "welcome.md", shell_output("#{bin}/mcp-cli --demo call list_documents")
  end
end
RUBY
