#!/usr/bin/env bash
# npm.sh DIST VERSION FOLDER... packs an npm package for each platform's folder, which is named OS_ARCH,
# and one that depends on them all.
set -euo pipefail
dist=$1 version=$2 scope=${NPM_SCOPE:-@mcp-cli}
shift 2
[[ $scope =~ ^@[a-z0-9][a-z0-9._-]*$ ]] || {
	echo 'npm.sh: NPM_SCOPE must be like @name' >&2
	exit 1
}
scratch=$(mktemp -d)
trap 'rm -rf -- "$scratch"' EXIT

# pack NAME TARBALL MEMBERS FILE... takes the further members of package.json.
pack() {
	local tarball=$2 file files=()
	printf '{\n  "name": "%s",\n  "version": "%s",\n  "description": "%s",\n  "license": "MIT",\n  %s\n}\n' \
		"$scope/$1" "$version" 'Discover, inspect and call the tools of MCP servers from a shell' "$3" >"$scratch/package.json"
	shift 3
	for file in "$scratch/package.json" "$@"; do files+=(--add-file="$file"); done
	git -c tar.umask=022 archive --format=tar.gz --output="$dist/$tarball" --prefix=package/ "${files[@]}" HEAD README.md LICENSE
}

dependencies=
for folder; do
	platform=${folder##*/}
	os=${platform%_*} cpu=${platform#*_} binary=mcp-cli
	[[ $os != windows ]] || os=win32 binary=mcp-cli.exe
	[[ $cpu != amd64 ]] || cpu=x64
	pack "$os-$cpu" "mcp-cli-npm-$os-$cpu.tgz" "\"os\": [\"$os\"], \"cpu\": [\"$cpu\"], \"preferUnplugged\": true" \
		"$folder/$binary" "$folder/NOTICES"
	dependencies+="${dependencies:+, }\"$scope/$os-$cpu\": \"$version\""
done

cp scripts/packaging/npm/launcher.js "$scratch/mcp-cli"
chmod +x "$scratch/mcp-cli"
pack mcp-cli mcp-cli-npm.tgz "\"bin\": {\"mcp-cli\": \"mcp-cli\"},
  \"scripts\": {\"postinstall\": \"node install.js\"},
  \"optionalDependencies\": {$dependencies}" "$scratch/mcp-cli" scripts/packaging/npm/{binary,install}.js
