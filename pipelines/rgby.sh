#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Makes a video with luminance as red, red-green opponency as green, and
# blue-yellow opponency as blue.
#
#   rgby.sh INPUT OUTPUT.mp4 [PROPERTY=VALUE]...

# shellcheck source=pipelines/common.sh
. "$(dirname "$(realpath "$0")")/common.sh"

need_arguments 2 "$@"
filter_file "$1" "$2" cudaconvfilter color=rgby "${@:3}"
