#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Shows the edges in a video or a picture, white on black.
#
#   edges.sh INPUT OUTPUT [PROPERTY=VALUE]...

exec "$(dirname "$(realpath "$0")")/recipe.py" "$0" filter \
  color=luma kernel=sobel-x response=magnitude -- "$@"
