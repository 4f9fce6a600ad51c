#!/bin/sh
# Installs Sayso for this user, on Linux or macOS. It needs no Python: uv fetches one if there is none.
set -eu
PATH="$PATH:$HOME/.local/bin"
if ! command -v uv >/dev/null; then
    echo "Getting uv from its makers, at astral.sh."
    curl --proto =https --fail --silent --show-error --location https://astral.sh/uv/install.sh | sh
fi
cd "$(dirname "$0")/.."
uv tool install --force --python "${UV_PYTHON:-3.12}" --constraints packaging/requirements.txt .
sayso="$(uv tool dir --bin)/sayso"
"$sayso" desktop-entry
"$sayso" doctor
