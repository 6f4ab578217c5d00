#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# The share of DeepStream's decoding rate that is left with the element behind the decoder.
# Use a clip of some thousand frames, since the times include starting.
#
#   deepstream.sh CLIP.h264|CLIP.h265 [PROPERTY=VALUE...]
set -euo pipefail

clip=$1
shift
(($#)) || set -- sigma=8
TIMEFORMAT=%R

# seconds [ELEMENT... !]
seconds() {
  { time gst-launch-1.0 -q fdsrc ! "${clip##*.}parse" ! nvv4l2decoder ! "$@" fakesink \
    <"$clip" >/dev/null 2>&3; } 3>&2 2>&1
}

for round in 1 2 3; do
  alone=$(seconds)
  ours=$(seconds cudaconvfilter backend=cuda "$@" ! nvvideoconvert ! 'video/x-raw(memory:NVMM)' !)
  awk -v n="$round" -v a="$alone" -v b="$ours" \
    'BEGIN { printf "round %d: decoder %.2f s, with the filter %.2f s, %.1f%% of its rate\n", n, a, b, 100 * a / b }'
done
