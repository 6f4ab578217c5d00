#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Records an RTSP camera with fixed zones hidden, until Ctrl-C or for some seconds.
# Zones are written as for zones.sh. OUTPUT must not exist yet.
#
#   rtsp.sh rtsp://CAMERA/PATH OUTPUT 'ZONE; ...' [--seconds N] [PROPERTY=VALUE]...

exec "$(dirname "$(realpath "$0")")/recipe.py" "$0" rtsp \
  region=inside region-effect=obscure sigma=16 -- "$@"
