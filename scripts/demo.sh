#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Blurs a video, or a test clip, into an MP4 file. ./run demo calls this.
#
#   demo.sh OUTPUT [VIDEO]

# shellcheck source=pipelines/common.sh
. "$(dirname "$0")/../pipelines/common.sh"

output=$1
launcher=(gst-launch-1.0 --verbose --eos-on-shutdown)
log=$output.log
filter=(cudaconvfilter sigma=4 ! identity silent=false) # which reports each frame

blur() {
  if [[ $# == 1 ]]; then
    encode_file "$1" "$output" "${filter[@]}"
  else
    convert /dev/null "$output" videotestsrc num-buffers=150 horizontal-speed=4 ! \
      video/x-raw,format=I420,width=1920,height=1080,framerate=30/1 ! \
      "${filter[@]}" ! queue ! "${encoder[@]}"
  fi
}

summarize() {
  awk -v output="$output" '
    /active-backend = / && !backend { backend = $NF }
    /last-message = chain/ { frames++ }
    /^Execution ended after/ { split($NF, t, ":"); seconds = t[1] * 3600 + t[2] * 60 + t[3] }
    END {
      printf "backend: %s\n", backend
      printf "frames:  %d, at %.1f a second with decoding and encoding\n", frames, frames / seconds
      printf "output:  %s\n", output
    }'
}

blur "${@:2}"
summarize <"$log"
