# Installs Sayso for this user, on Windows. It needs no Python: uv fetches one if there is none.
$ErrorActionPreference = 'Stop'
$env:Path += ";$HOME\.local\bin"
if (-not (Get-Command uv -ErrorAction SilentlyContinue)) {
    'Getting uv from its makers, at astral.sh.'
    Invoke-RestMethod https://astral.sh/uv/install.ps1 | Invoke-Expression
}
Set-Location (Split-Path $PSScriptRoot)
$python = if ($env:UV_PYTHON) { $env:UV_PYTHON } else { '3.12' }
uv tool install --force --python $python --constraints packaging\requirements.txt .
if ($LASTEXITCODE) { exit $LASTEXITCODE }
$sayso = Join-Path (uv tool dir --bin) 'sayso.exe'
& $sayso desktop-entry
& $sayso doctor
