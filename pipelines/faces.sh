#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Hides the faces in a video or a picture. A detector can miss one, so watch the
# result before you publish it. A lower threshold finds more, and more that is no face.
# If you name a filter, such as sigma=8, it takes the place of obscure.
#
#   faces.sh INPUT OUTPUT [--threshold 0.5] [PROPERTY=VALUE]...

exec "$(dirname "$(realpath "$0")")/recipe.py" "$0" faces \
  region=inside region-effect=obscure region-shape=ellipse \
  region-padding-ratio=0.3 region-feather=4 sigma=20 -- "$@"
