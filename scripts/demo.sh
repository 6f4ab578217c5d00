#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Blurs a video, or a test clip, into an MP4 file. ./run demo calls this.
#
#   demo.sh OUTPUT [VIDEO]
set -euo pipefail
export LC_ALL=C.UTF-8

output=$1
partial=$output.part # so that a failure leaves an earlier output as it was
log=$(mktemp)
trap 'rm -f "$log" "$partial"' EXIT

fail() {
  echo "demo: $1" >&2
  exit 1
}

# The files are open as descriptors 3 and 4, so that no name needs quoting.
input=${2-/dev/null}
source='videotestsrc num-buffers=150 horizontal-speed=4 !
  video/x-raw,format=I420,width=1920,height=1080,framerate=30/1'
audio=

if [[ $# == 2 ]]; then
  [[ ! $2 -ef $output ]] || fail "$2 is where the result goes; copy it first"
  streams=$(gst-discoverer-1.0 "$(realpath "$2")" 2>&1) || true
  grep -qE '^ *video( #[0-9]+|\(image\)( #[0-9]+)?)?:' <<<"$streams" ||
    fail "GStreamer finds no video that it can decode in $2"$'\n'"$streams"
  source="filesrc location=/dev/fd/3 ! decodebin name=decoder ! video/x-raw !
    queue ! videoconvert ! deinterlace ! videoflip video-direction=auto ! videoconvert"
  if grep -qE '^ *audio( #[0-9]+)?:' <<<"$streams"; then
    audio='decoder. ! audio/x-raw ! queue max-size-buffers=0 max-size-time=0 !
      audioconvert ! audioresample ! avenc_aac ! muxer.'
  fi
fi

# H.264 in 4:2:0 needs an even size. The identity reports each frame. The last
# queue has no limit, since the muxer waits for audio that may start late.
pipeline="$source ! cudaconvfilter sigma=4 ! identity silent=false ! queue !
  videoconvert ! videoscale !
  video/x-raw,format=I420,width=[2,16384,2],height=[2,16384,2] !
  x264enc speed-preset=veryfast tune=zerolatency pass=qual quantizer=20 bitrate=50000 !
  queue max-size-buffers=0 max-size-time=0 max-size-bytes=0 !
  mp4mux name=muxer ! filesink location=/dev/fd/4 $audio"

read -ra words <<<"${pipeline//$'\n'/ }"
gst-launch-1.0 --verbose --eos-on-shutdown "${words[@]}" >"$log" 3<"$input" 4>"$partial" ||
  fail "the pipeline failed"
mv "$partial" "$output"

awk -v output="$output" '
  /^WARNING/ { sub(/^.*cudaconvfilter0: /, ""); print }
  /active-backend = / && !backend { backend = $NF }
  /last-message = chain/ { frames++ }
  /^Execution ended after/ { split($NF, t, ":"); seconds = t[1] * 3600 + t[2] * 60 + t[3] }
  END {
    printf "backend: %s\n", backend
    printf "frames:  %d, at %.1f a second with decoding and encoding\n", frames, frames / seconds
    printf "output:  %s\n", output
  }' "$log"
