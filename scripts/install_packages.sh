#!/usr/bin/env bash
# Installs the Debian packages that the build needs, and those in the arguments, if the machine lacks them.
set -euo pipefail

packages=(
  ccache chromium clang-19 cmake libclang-rt-19-dev make mold ninja-build python3-dev python3-venv strace
  libcli11-dev libcurl4-openssl-dev libdeflate-dev libedit-dev libexpat1-dev libfast-float-dev libfmt-dev
  libgtest-dev libhwy-dev libre2-dev libsimdjson-dev libsnappy-dev libssl-dev libutf8proc-dev tzdata
  libbrotli-dev liblz4-dev libxxhash-dev libzip-dev libzstd-dev zlib1g-dev
  "$@"
)

if ! command -v dpkg-query >/dev/null; then
  echo "Not a Debian system; assuming that the equivalents of these are installed: ${packages[*]}"
  exit 0
fi

missing=()
for package in "${packages[@]}"; do
  [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

as_root=()
((EUID == 0)) || as_root=(sudo)
echo "Installing Debian packages${as_root:+ with sudo}: ${missing[*]}"
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
