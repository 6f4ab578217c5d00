#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Sharpens a video or a picture with an unsharp mask.
#
#   sharpen.sh INPUT OUTPUT [PROPERTY=VALUE]...

exec "$(dirname "$(realpath "$0")")/recipe.py" "$0" filter \
  sigma=-1.5 amount=1 -- "$@"
