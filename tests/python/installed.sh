#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Installs the package into a new environment, as a user does, and tests it away from
# the checkout.
#
#   installed.sh PIP_ARGUMENT...
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$(dirname "${BASH_SOURCE[0]}")" "$work/tests"
python3 -m venv --upgrade-deps "$work/venv" >/dev/null

# pkg-config finds GLib and what that needs, but no GStreamer.
mkdir "$work/pkgconfig"
IFS=: read -ra folders <<<"$(pkg-config --variable pc_path pkg-config)"
for folder in "${folders[@]}"; do
  [[ ! -d $folder ]] ||
    find "$folder" -name '*.pc' ! -name 'gstreamer*' -exec cp -t "$work/pkgconfig" {} +
done

PKG_CONFIG_LIBDIR=$work/pkgconfig "$work/venv/bin/pip" install --quiet --no-compile "$@" \
  --requirement "$work/tests/requirements.txt" mypy
cd "$work"
venv/bin/python tests/run.py cpu
venv/bin/mypy --strict tests/typed_use.py
