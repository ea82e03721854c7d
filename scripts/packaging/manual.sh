#!/usr/bin/env bash
# manual.sh BINARY prints the manual page, which is the binary's own help.
set -euo pipefail
binary=$1

# help [TOPIC] prints that help as roff, line for line. Only ASCII is safe in every formatter.
help() {
	printf '.nf\n'
	"$binary" help "$@" | sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/'/\\\\(aq/g" -e 's/`/\\(ga/g' \
		-e 's/…/.../g' -e 's/^\./\\\&./'
	printf '.fi\n'
}

printf '.TH MCP\\-CLI 1 "%s" "%s"\n' "$(git log -1 --format=%cs)" "$("$binary" --version)"
printf '.SH NAME\nmcp\\-cli \\- discover, inspect and call the tools of MCP servers\n.SH DESCRIPTION\n'
help
printf '.SH OPTIONS\n'
help flags
printf '.SH COMMANDS AND TOPICS\n'
for file in internal/cli/help/*.txt; do
	topic=$(basename "$file" .txt)
	case $topic in
	help | flags | linked) continue ;; # The last is only for a link's own --help.
	esac
	printf '.SS %s\n' "$topic"
	help "$topic"
done
