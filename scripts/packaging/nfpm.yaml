# The .deb and the .rpm. Paths start at a folder that holds one platform's files.
name: mcp-cli
arch: ${PACKAGE_ARCH}
version: ${PACKAGE_VERSION}
section: utils
maintainer: the mcp-cli authors
description: Discover, inspect and call the tools of MCP servers from a shell
license: MIT
umask: 0o022
rpm:
  buildhost: localhost
contents:
  - {src: mcp-cli, dst: /usr/bin/mcp-cli, file_info: {mode: 0o755}}
  - {src: mcp-cli.1, dst: /usr/share/man/man1/mcp-cli.1, file_info: {mode: 0o644}}
  - {src: LICENSE, dst: /usr/share/doc/mcp-cli/copyright, file_info: {mode: 0o644}}
  - {src: NOTICES, dst: /usr/share/doc/mcp-cli/NOTICES, file_info: {mode: 0o644}}
  - {src: completions/mcp-cli.bash, dst: /usr/share/bash-completion/completions/mcp-cli, file_info: {mode: 0o644}}
  - {src: completions/mcp-cli.fish, dst: /usr/share/fish/vendor_completions.d/mcp-cli.fish, file_info: {mode: 0o644}}
  - {src: completions/_mcp-cli, dst: /usr/share/zsh/vendor-completions/_mcp-cli, packager: deb, file_info: {mode: 0o644}}
  - {src: completions/_mcp-cli, dst: /usr/share/zsh/site-functions/_mcp-cli, packager: rpm, file_info: {mode: 0o644}}
