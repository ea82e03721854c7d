#!/usr/bin/env bash
# Builds a release into dist/, to be served at BASE_URL. Needs Go and git.
#
#   MINISIGN_KEY  the file of a secret key, with which to sign the checksums
#   NPM_SCOPE     the scope of the npm packages (default @mcp-cli)
set -euo pipefail

usage='usage: scripts/release.sh BASE_URL [OS/ARCH...]'
platforms=(linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64)

fail() {
	printf 'release.sh: %s\n' "$1" >&2
	exit 1
}

# tool NAME builds one of the programs that packaging/go.mod names, and prints its path.
tool() { GOOS='' GOARCH='' GOWORK=off go -C scripts/packaging tool -n "$1" || fail "cannot build $1, and dist/ is as it was"; }

# build OS ARCH sets binary to what it built, in a folder of that platform's own.
build() {
	folder=$scratch/$1_$2
	binary=$folder/mcp-cli$(GOOS=$1 GOARCH=$2 go env GOEXE)
	GOOS=$1 GOARCH=$2 bash scripts/build.sh "$binary" || fail "the build for $1/$2 failed, and dist/ is as it was"
}

# write_shared_files makes what every platform gets, from a binary that runs here.
write_shared_files() {
	mkdir -p "$shared/completions"
	"$binary" completion bash >"$shared/completions/mcp-cli.bash"
	"$binary" completion zsh >"$shared/completions/_mcp-cli"
	"$binary" completion fish >"$shared/completions/mcp-cli.fish"
	"$binary" completion powershell >"$shared/completions/mcp-cli.ps1"
	bash scripts/packaging/manual.sh "$binary" >"$shared/mcp-cli.1"
	cp LICENSE "$shared"
}

# git writes both formats, with the commit's time and no local owner, on any system.
write_archive() {
	local file completions=()
	for file in "$folder"/completions/*; do completions+=(--add-file="$file"); done
	TZ=UTC git -c tar.umask=022 archive --output="$1" --prefix=completions/ "${completions[@]}" \
		--prefix= --add-file="$binary" --add-file="$folder/mcp-cli.1" --add-file="$folder/NOTICES" \
		HEAD README.md ARCHITECTURE.md LICENSE docs
}

# write_linux_packages ARCH
write_linux_packages() {
	local format nfpm settings=$PWD/scripts/packaging/nfpm.yaml time
	nfpm=$(tool nfpm) time=$(git log -1 --format=%ct)
	for format in deb rpm; do
		(cd "$folder" && PACKAGE_ARCH=$1 PACKAGE_VERSION=$package_version SOURCE_DATE_EPOCH=$time \
			"$nfpm" package --config "$settings" --packager $format --target "$dist/mcp-cli-linux-$1.$format" >/dev/null)
	done
}

write_installers() {
	local line quote="'"
	while IFS= read -r line; do
		[[ $line != base_url= ]] || printf -v line 'base_url=%q' "$base_url"
		[[ $line != public_key= ]] || line+=$public_key
		printf '%s\n' "$line"
	done <install.sh >"$dist/install.sh"
	chmod +x "$dist/install.sh"
	[[ " ${platforms[*]}" == *" windows/"* ]] || return 0
	while IFS= read -r line; do
		[[ $line != "\$baseUrl = ''" ]] || line="\$baseUrl = '${base_url//$quote/$quote$quote}'"
		[[ $line != "\$publicKey = ''" ]] || line="\$publicKey = '$public_key'"
		printf '%s\n' "$line"
	done <install.ps1 >"$dist/install.ps1"
}

# read_public_key asks for the secret key's password, if that has one.
read_public_key() {
	minisign=$(tool minisign)
	"$minisign" -R -s "$MINISIGN_KEY" -p "$scratch/minisign.pub" >&2 || fail "MINISIGN_KEY must name a secret key of minisign"
	public_key=$(tail -n 1 "$scratch/minisign.pub")
}

# to_package_version VERSION gives a build without a version's tag one that sorts before every release.
to_package_version() {
	if [[ $1 =~ ^v?([0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?)$ ]]; then
		echo "${BASH_REMATCH[1]}"
	else
		echo "0.0.0-g${1//[^0-9A-Za-z]/-}"
	fi
}

sha256() { if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi; }

if [[ ${1:-} == -h || ${1:-} == --help ]]; then
	printf '%s\nplatforms: %s\n' "$usage" "${platforms[*]}"
	exit
fi
(($#)) || fail "$usage"
base_url=${1%/}
shift
folder_url='^(https?://[^/@?#[:space:]]+|file://)(/[^?#[:space:]]*)?$'
[[ $base_url =~ $folder_url ]] || fail "BASE_URL must be the https, http or file URL of a folder, with no password, query or space"
for platform; do
	[[ " ${platforms[*]} " == *" $platform "* ]] || fail "$platform is not one of: ${platforms[*]}"
done
(($# == 0)) || platforms=("$@")

[[ ${MINISIGN_KEY:-/} == /* ]] || MINISIGN_KEY=$PWD/$MINISIGN_KEY
CDPATH='' cd -- "$(dirname -- "$0")/.."
for program in go git; do
	command -v "$program" >/dev/null || fail "$program is needed to build a release"
done
[[ -e .git ]] || fail "a release takes its version from git, so build it in a clone"
scratch=$(mktemp -d)
trap 'rm -rf -- "$scratch"' EXIT
dist=$scratch/dist shared=$scratch/shared public_key=
mkdir "$dist"
[[ -z ${MINISIGN_KEY:-} ]] || read_public_key

build "$(go env GOHOSTOS)" "$(go env GOHOSTARCH)"
version=$("$binary" --version)
package_version=$(to_package_version "${version#* }")
write_shared_files

folders=()
for platform in "${platforms[@]}"; do
	os=${platform%/*} arch=${platform#*/} format=tar.gz
	[[ $os != windows ]] || format=zip
	echo "Building $platform" >&2
	build "$os" "$arch"
	folders+=("$folder")
	cp -R "$shared/." "$folder"
	GOOS=$os GOARCH=$arch bash scripts/packaging/notices.sh >"$folder/NOTICES"
	write_archive "$dist/mcp-cli_${os}_$arch.$format"
	[[ $os != linux ]] || write_linux_packages "$arch"
done
bash scripts/packaging/npm.sh "$dist" "$package_version" "${folders[@]}"
if compgen -G "$dist/*.tar.gz" >/dev/null; then
	(cd "$dist" && sha256 ./*.tar.gz) | bash scripts/packaging/homebrew.sh "$base_url" "$package_version" >"$dist/mcp-cli.rb"
fi
write_installers
(cd "$dist" && sha256 install.* mcp-cli* >checksums.txt)
[[ -z $public_key ]] || "$minisign" -S -s "$MINISIGN_KEY" -t "$version" -m "$dist/checksums.txt" >&2

rm -rf dist
mv "$dist" dist
printf '%s is in %s. Serve its files at %s, and install with:\n  curl -fsSL %q | bash\n' \
	"$version" "$PWD/dist" "$base_url" "$base_url/install.sh"
