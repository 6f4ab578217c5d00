#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Blurs a video or a picture.
#
#   blur.sh INPUT OUTPUT [PROPERTY=VALUE]...

exec "$(dirname "$(realpath "$0")")/recipe.py" "$0" filter \
  sigma=4 -- "$@"
