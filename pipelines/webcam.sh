#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Shows a webcam with all but the middle of the picture blurred.
#
#   [DEVICE=/dev/video1] webcam.sh [PROPERTY=VALUE]...

# shellcheck source=pipelines/common.sh
. "$(dirname "$(realpath "$0")")/common.sh"

need_arguments 0 "$@"
camera=${DEVICE-/dev/video0}
[[ -c $camera ]] || fail "there is no camera at $camera"
launch v4l2src device="$camera" ! decodebin ! videoconvert ! \
  cudaconvfilter region=outside rectangles="35% 15% 30% 85%" region-feather=64 sigma=12 "$@" ! \
  videoconvert ! autovideosink
