#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Hides fixed zones. Each is a rectangle, X Y WIDTH HEIGHT, or a polygon,
# X,Y X,Y X,Y..., in pixels or percent: '0 0 25% 100%; 900,40 1100,60 950,200'.
# If you name a filter, such as sigma=8, it takes the place of obscure.
#
#   zones.sh INPUT OUTPUT 'ZONE; ...' [PROPERTY=VALUE]...

exec "$(dirname "$(realpath "$0")")/recipe.py" "$0" zones \
  region=inside region-effect=obscure sigma=16 -- "$@"
