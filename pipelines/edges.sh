#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Shows the edges in a video, white on black.
#
#   edges.sh INPUT OUTPUT.mp4 [PROPERTY=VALUE]...

# shellcheck source=pipelines/common.sh
. "$(dirname "$(realpath "$0")")/common.sh"

need_arguments 2 "$@"
filter_file "$1" "$2" \
  cudaconvfilter color=luma kernel=sobel-x response=magnitude "${@:3}"
