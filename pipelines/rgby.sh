#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Shows luminance as red, red-green opponency as green, and blue-yellow
# opponency as blue.
#
#   rgby.sh INPUT OUTPUT [PROPERTY=VALUE]...

exec "$(dirname "$(realpath "$0")")/recipe.py" "$0" filter \
  color=rgby -- "$@"
