#!/usr/bin/env bash
# Prints the licences and notices of Go and of each module in the build for GOOS and GOARCH.
set -euo pipefail
shopt -s nullglob

# notices NAME FOLDER fails for a library without a licence, which we could not pass on.
notices() {
	local file files=("$2"/{LICEN[CS]E,COPYING,NOTICE,PATENTS,License,license}*)
	((${#files[@]})) || {
		echo "notices.sh: $1 has no licence in $2" >&2
		return 1
	}
	for file in "${files[@]}"; do
		[[ -f $file ]] || continue
		printf '\n======== %s: %s\n\n' "$1" "${file##*/}"
		cat -- "$file"
	done
}

echo 'mcp-cli includes the software below, under these terms.'
# Some systems keep Go's licence outside GOROOT. Its x/sys has the same one.
notices Go "$(GOWORK=off go list -f '{{.Module.Dir}}' golang.org/x/sys/cpu)"
CGO_ENABLED=0 GOWORK=off go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' . |
	LC_ALL=C sort -u | while read -r module folder; do
	notices "$module" "$folder"
done
