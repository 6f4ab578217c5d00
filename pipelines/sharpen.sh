#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Sharpens a video with an unsharp mask.
#
#   sharpen.sh INPUT OUTPUT.mp4 [PROPERTY=VALUE]...

# shellcheck source=pipelines/common.sh
. "$(dirname "$(realpath "$0")")/common.sh"

need_arguments 2 "$@"
filter_file "$1" "$2" cudaconvfilter sigma=-1.5 amount=1 "${@:3}"
