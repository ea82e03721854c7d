#!/usr/bin/env bash
# Runs these tests on Linux: all of them on the Windows build under Wine, and the
# main job on the arm64 build under qemu. Needs Debian's wine, wine64,
# gcc-mingw-w64-x86-64-win32 and qemu-user-static.
set -euo pipefail
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
export WINEPREFIX=$scratch/wine WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml=
trap 'wineserver --kill || true; rm -rf "$scratch"' EXIT

# Go gets random bytes from a library that Wine 8 lacks, so this builds one on an older function.
add_random_library() {
	x86_64-w64-mingw32-gcc -shared -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" -x c - -ladvapi32 <<-'C'
		#include <windows.h>
		BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
		__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return SystemFunction036(data, size); }
	C
}

under_wine() {
	wineboot --init >/dev/null 2>&1
	add_random_library
	GOOS=windows GOARCH=amd64 scripts/build.sh "$WINEPREFIX/drive_c/mcp-cli.exe"
	GOOS=windows GOARCH=amd64 go test -c -trimpath -tags platforms -o "$WINEPREFIX/drive_c/test.exe" ./acceptance/platform
	LC_ALL=C.UTF-8 wine 'C:\test.exe' -binary 'C:\mcp-cli.exe' "$@" </dev/null | cat
}

# qemu runs one program, so the build cannot start itself as a relay or for a filter.
under_qemu() {
	GOOS=linux GOARCH=arm64 scripts/build.sh "$scratch/arm64"
	printf '#!/bin/sh\nexec qemu-aarch64-static %q "$@"\n' "$scratch/arm64" >"$scratch/mcp-cli"
	chmod +x "$scratch/mcp-cli"
	go test -count=1 -tags platforms -run TestMainJob ./acceptance/platform -binary "$scratch/mcp-cli"
}

under_wine "$@"
under_qemu
