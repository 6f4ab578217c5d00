#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Blurs a video more and more, up to its sigma after 3 seconds.
#
#   fade-in.sh INPUT OUTPUT [PROPERTY=VALUE]...

exec "$(dirname "$(realpath "$0")")/recipe.py" "$0" fade-in \
  sigma=16 -- "$@"
