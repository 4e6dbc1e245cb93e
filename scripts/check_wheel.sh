#!/usr/bin/env bash
# Builds the wheel, installs it in a new environment, and runs a query through the module and the shell.
set -euo pipefail
cd "$(dirname "$0")/.."

environment=$(mktemp -d)
trap 'rm -rf "$environment"' EXIT
python3 -m venv "$environment"
CXX=clang++-19 "$environment/bin/python" -m pip install --quiet --disable-pip-version-check .

"$environment/bin/python" -c "import thresher; assert thresher.connect().sql('SELECT 6 * 7').fetchall() == [(42,)]"
[[ $("$environment/bin/thresher" --format json -c 'SELECT 6 * 7 AS answer') == '[{"answer":42}]' ]]
echo "The wheel installs and runs"
