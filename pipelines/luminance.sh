#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Makes a gray video of the mean of R, G and B.
#
#   luminance.sh INPUT OUTPUT.mp4 [PROPERTY=VALUE]...

# shellcheck source=pipelines/common.sh
. "$(dirname "$(realpath "$0")")/common.sh"

need_arguments 2 "$@"
filter_file "$1" "$2" cudaconvfilter color=luminance "${@:3}"
