#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Blurs fixed privacy zones, such as "0 0 25% 100%; 900 40 200 80".
#
#   zones.sh INPUT OUTPUT.mp4 'X Y WIDTH HEIGHT; ...' [PROPERTY=VALUE]...

# shellcheck source=pipelines/common.sh
. "$(dirname "$(realpath "$0")")/common.sh"

need_arguments 3 "$@"
[[ $3 ]] || fail "no zone is given"
refuse_cover "$1"
filter_file "$1" "$2" cudaconvfilter region=inside rectangles="$3" sigma=16 "${@:4}"
