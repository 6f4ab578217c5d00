#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Makes a gray video or picture of the mean of R, G and B.
#
#   luminance.sh INPUT OUTPUT [PROPERTY=VALUE]...

exec "$(dirname "$(realpath "$0")")/recipe.py" "$0" filter \
  color=luminance -- "$@"
