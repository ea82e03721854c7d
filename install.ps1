# Installs mcp-cli on Windows, from a release: irm BASE/install.ps1 | iex
#
#   INSTALL_DIR         where to put it (default %LOCALAPPDATA%\Programs\mcp-cli)
#   MCP_CLI_PUBLIC_KEY  a minisign key by which the release must be signed

& { # PowerShell runs nothing before it has read the closing brace, and no variable outlives it.
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'

# A release's copy has its address here, and the public key that signed it, if any.
$baseUrl = ''
$publicKey = ''

# Windows on Arm runs this build too.
$archive = 'mcp-cli_windows_amd64.zip'

function Get-ReleaseFile($name) {
    $target = Join-Path $scratch $name
    $uri = [Uri]"$baseUrl/$name"
    try {
        if ($uri.IsFile) {
            Copy-Item -LiteralPath $uri.LocalPath $target
        } else {
            Invoke-WebRequest -UseBasicParsing -TimeoutSec 300 -Uri $uri -OutFile $target
        }
    } catch {
        throw "cannot download $uri, and nothing was installed: $_"
    }
    $target
}

function Test-Signature($checksums) {
    if ($env:MCP_CLI_PUBLIC_KEY) { $publicKey = $env:MCP_CLI_PUBLIC_KEY }
    if (-not $publicKey) { return }
    if (-not (Get-Command minisign -ErrorAction SilentlyContinue)) {
        if ($env:MCP_CLI_PUBLIC_KEY) { throw 'minisign is needed to check MCP_CLI_PUBLIC_KEY, and nothing was installed' }
        Write-Warning 'the signature was not verified, since minisign is not installed'
        return
    }
    minisign -V -q -P $publicKey -m $checksums -x (Get-ReleaseFile 'checksums.txt.minisig')
    if ($LASTEXITCODE -ne 0) { throw 'checksums.txt does not match its signature, and nothing was installed' }
}

function Get-CheckedArchive {
    $checksums = Get-ReleaseFile 'checksums.txt'
    Test-Signature $checksums
    $line = @(Get-Content -LiteralPath $checksums) -match "^[0-9a-f]{64} [ *]$([regex]::Escape($archive))$"
    if (-not $line) { throw 'this release has no build for Windows' }
    $zip = Get-ReleaseFile $archive
    if ((Get-FileHash -LiteralPath $zip -Algorithm SHA256).Hash -ne $line[0].Substring(0, 64)) {
        throw "$archive does not match its checksum, and nothing was installed; try again"
    }
    $zip
}

# Windows replaces no program that is running, as a warm server's relay is, but it does rename one.
function Move-IntoPlace($binary, $target) {
    $dir = Split-Path $target
    Get-ChildItem -LiteralPath $dir -Filter 'mcp-cli.*.old' | Remove-Item -ErrorAction SilentlyContinue
    $name = Join-Path $dir "mcp-cli.$([Guid]::NewGuid())"
    Copy-Item -LiteralPath $binary "$name.new"
    if (Test-Path -LiteralPath $target) { Move-Item -LiteralPath $target "$name.old" }
    Move-Item -LiteralPath "$name.new" $target
    Remove-Item -LiteralPath "$name.old" -ErrorAction SilentlyContinue
}

if (-not $baseUrl) { throw 'this copy belongs to no release; in a checkout, run: go install .' }
$dir = $env:INSTALL_DIR
if (-not $dir) { $dir = Join-Path $env:LOCALAPPDATA 'Programs\mcp-cli' }
$scratch = (New-Item -ItemType Directory (Join-Path ([IO.Path]::GetTempPath()) ([Guid]::NewGuid()))).FullName
try {
    Expand-Archive -LiteralPath (Get-CheckedArchive) -DestinationPath (Join-Path $scratch 'unpacked')
    $dir = (New-Item -ItemType Directory -Force $dir).FullName
    $target = Join-Path $dir 'mcp-cli.exe'
    Move-IntoPlace (Join-Path $scratch 'unpacked/mcp-cli.exe') $target
} finally {
    Remove-Item -LiteralPath $scratch -Recurse -Force
}

"Installed mcp-cli as $target"
if (($env:PATH -split [IO.Path]::PathSeparator) -notcontains $dir) {
    $quoted = ";$dir" -replace "'", "''"
    "$dir is not on your PATH. Add it, and then open a new terminal:"
    "  [Environment]::SetEnvironmentVariable('Path', [Environment]::GetEnvironmentVariable('Path', 'User') + '$quoted', 'User')"
}
}
