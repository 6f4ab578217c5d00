#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Blurs a video, or a test clip, into an MP4 file. ./run demo calls this.
#
#   demo.sh OUTPUT [VIDEO]
set -euo pipefail

output=$1
input=${2-}

if (($# == 1)); then
  input=$(mktemp)
  trap 'rm -f "$input"' EXIT
  gst-launch-1.0 --quiet videotestsrc num-buffers=150 horizontal-speed=4 ! \
    video/x-raw,format=I420,width=1920,height=1080,framerate=30/1,colorimetry=1:4:0:0 ! \
    jpegenc ! matroskamux ! fdsink >"$input"
fi
"$(dirname "$0")/../pipelines/blur.sh" "$input" "$output" --verbose
echo "output:  $output"
