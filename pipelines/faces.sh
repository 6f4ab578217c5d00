#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Blurs the faces that facedetect finds. It misses some, above all those that
# turn away, so watch the result before you publish it.
#
#   faces.sh INPUT OUTPUT.mp4 [PROPERTY=VALUE]...

# shellcheck source=pipelines/common.sh
. "$(dirname "$(realpath "$0")")/common.sh"

need_arguments 2 "$@"
need_elements facedetect
# Without its data the detector would find no face, and not fail.
cascade=$(gst-inspect-1.0 facedetect 2>/dev/null | grep -o '/[^"]*frontalface[^"]*')
[[ -r $cascade ]] || fail "facedetect lacks $cascade, which opencv-data provides"
refuse_cover "$1"
filter_file "$1" "$2" facedetect display=false ! \
  cudaconvfilter region=inside sigma=20 region-padding-ratio=0.25 region-feather=8 "${@:3}"
