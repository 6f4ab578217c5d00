#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Blurs all but the person in front of the camera. Here sigma may be given in
# percent of the picture's shorter side.
#
#   background.sh INPUT OUTPUT [PROPERTY=VALUE]...

exec "$(dirname "$(realpath "$0")")/recipe.py" "$0" background \
  region=outside sigma=2% -- "$@"
