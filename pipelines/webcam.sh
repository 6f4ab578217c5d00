#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Shows a webcam with all but the person blurred. DEVICE may also be a video file.
#
#   [DEVICE=/dev/video1] webcam.sh [PROPERTY=VALUE]...

exec "$(dirname "$(realpath "$0")")/recipe.py" "$0" webcam \
  region=outside sigma=2% -- "$@"
