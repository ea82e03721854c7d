#!/usr/bin/env bash
# Installs mcp-cli. A release's copy of this script downloads it with curl, and
# a checkout's copy builds it with Go.
#
#   INSTALL_DIR         where to put it (default ~/.local/bin)
#   MCP_CLI_SOURCE      a git URL to build instead
#   MCP_CLI_PUBLIC_KEY  a minisign key by which the release must be signed

{ # Bash runs nothing before it has read the closing brace, so a cut-off script is harmless.
[ -n "${BASH_VERSION:-}" ] || { echo "install.sh: run this with bash" >&2 && exit 1; }
set -euo pipefail

# A release's copy has its address here, and the public key that signed it, if any.
base_url=
public_key=

fail() {
	printf 'install.sh: %s\n' "$1" >&2
	exit 1
}

has() { command -v "$1" >/dev/null; }

is_checkout() { grep -Eqs '^module mcp-cli[[:space:]]*$' "$1/go.mod"; }

find_source() {
	has go || fail "Go is needed to build mcp-cli: https://go.dev/dl/"
	name=mcp-cli$(go env GOEXE)
	if [[ -n ${MCP_CLI_SOURCE:-} ]]; then
		has git || fail "git is needed to fetch MCP_CLI_SOURCE"
		source_dir=$scratch/source
		git clone --quiet -- "$MCP_CLI_SOURCE" "$source_dir" || fail "cannot clone MCP_CLI_SOURCE"
		is_checkout "$source_dir" || fail "MCP_CLI_SOURCE is not a repository of mcp-cli"
		return
	fi
	source_dir=$(dirname -- "$script")
	is_checkout "$source_dir" || fail "run this in a checkout of mcp-cli, or set MCP_CLI_SOURCE to its git URL"
}

build() {
	bash -- "$source_dir/scripts/build.sh" "$1" || fail "the build failed, and nothing was installed"
}

choose_archive() {
	local os arch
	os=$(uname -s) arch=$(uname -m)
	platform="$os $arch"
	case $arch in
	x86_64) arch=amd64 ;;
	aarch64) arch=arm64 ;;
	esac
	case $os in
	Linux) name=mcp-cli archive=mcp-cli_linux_$arch.tar.gz ;;
	Darwin) name=mcp-cli archive=mcp-cli_darwin_$arch.tar.gz ;;
	MINGW* | MSYS* | CYGWIN*) name=mcp-cli.exe archive=mcp-cli_windows_$arch.zip ;;
	*) no_archive ;;
	esac
}

no_archive() {
	fail "this release has no build for $platform; with Go, set MCP_CLI_SOURCE to the git URL of mcp-cli to build one"
}

download() {
	local protocols=http,https,file
	[[ $base_url != https:* ]] || protocols=https # A redirect may not leave TLS.
	curl -fsSL --globoff --proto "=$protocols" --connect-timeout 30 --speed-time 60 -o "$scratch/$1" "$base_url/$1" ||
		fail "cannot download $base_url/$1, and nothing was installed"
}

sha256() { if has sha256sum; then sha256sum; else shasum -a 256; fi; }

verify_checksums() {
	local key=${MCP_CLI_PUBLIC_KEY:-$public_key}
	[[ -n $key ]] || return 0
	if ! has minisign; then
		[[ -z ${MCP_CLI_PUBLIC_KEY:-} ]] || fail "minisign is needed to check MCP_CLI_PUBLIC_KEY, and nothing was installed"
		echo "install.sh: the signature was not verified, since minisign is not installed" >&2
		return
	fi
	download checksums.txt.minisig
	minisign -V -q -P "$key" -m "$scratch/checksums.txt" ||
		fail "checksums.txt does not match its signature, and nothing was installed"
	echo "Verified the signature by $key"
}

find_archive() {
	local sum file expected='' actual
	choose_archive
	has curl || fail "curl is needed to download mcp-cli"
	has sha256sum || has shasum || fail "sha256sum or shasum is needed to check the download"
	download checksums.txt
	grep -Eq '^[0-9a-f]{64} ' "$scratch/checksums.txt" || fail "$base_url/checksums.txt holds no checksums, and nothing was installed"
	verify_checksums
	while IFS=$' *\r' read -r sum file || [[ -n $sum ]]; do
		[[ $file != "$archive" ]] || expected=$sum
	done <"$scratch/checksums.txt"
	[[ -n $expected ]] || no_archive
	download "$archive"
	actual=$(sha256 <"$scratch/$archive")
	[[ ${actual%% *} == "$expected" ]] || fail "$archive does not match its checksum, and nothing was installed; try again"
}

unpack() {
	case $archive in
	*.zip) unzip -p "$scratch/$archive" "$name" ;;
	*) tar -xzOf "$scratch/$archive" "$name" ;;
	esac >"$1" || fail "cannot unpack $archive, and nothing was installed"
	chmod +x "$1"
}

main() {
	local dir=${INSTALL_DIR:-$HOME/.local/bin} produce target version
	scratch=$(mktemp -d) draft=
	trap 'rm -rf -- "$scratch" ${draft:+"$draft"}' EXIT
	if [[ -n $base_url && -z ${MCP_CLI_SOURCE:-} ]]; then
		find_archive
		produce=unpack
	else
		find_source
		produce=build
	fi

	mkdir -p -- "$dir" || fail "cannot create $dir; set INSTALL_DIR to a folder of yours"
	dir=$(CDPATH='' cd -- "$dir" && pwd)
	target=$dir/$name
	[[ ! -d $target ]] || fail "$target is a folder"
	# A rename is atomic only within one file system.
	draft=$(mktemp -d "$dir/.mcp-cli.XXXXXX") || fail "cannot write to $dir; set INSTALL_DIR to a folder of yours"
	"$produce" "$draft/$name"
	version=$("$draft/$name" --version) || fail "the build does not run here, and nothing was installed"
	mv -f -- "$draft/$name" "$target"

	printf 'Installed %s as %s\n' "$version" "$target"
	if [[ :$PATH: != *:"$dir":* && :$PATH: != *:"$dir"/:* ]]; then
		printf "%s is not on your PATH. Add it with:\n  export PATH=%q:\"\$PATH\"\n" "$dir" "$dir"
	fi
}

# Piped into bash, the script has no file, and the working folder stands in.
script=${BASH_SOURCE[0]:-.}
if [[ ${1:-} == -h || ${1:-} == --help ]]; then
	echo "usage: [INSTALL_DIR=DIR] [MCP_CLI_SOURCE=GIT_URL] [MCP_CLI_PUBLIC_KEY=KEY] bash install.sh"
	exit
fi
main </dev/null
}
