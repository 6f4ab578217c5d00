#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# The built plugin straight after decoders and a camera's format, with no videoconvert.
#
#   sources.sh PATH/TO/libgstcudaconv.so
set -euo pipefail

plugin=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export GST_PLUGIN_PATH=${plugin%/*} LC_ALL=C ASAN_OPTIONS=detect_leaks=0
sanitizer=$(ldd "$plugin" | awk '$1 ~ /^lib[at]san/ { print $3 }')
hdr10='colorimetry=bt2100-pq,content-light-level=(string)1000:400,'
hdr10+='mastering-display-info=(string)35400:14600:8500:39850:6550:2300:15635:16450:10000000:1'

for element in x264enc x265enc h264parse h265parse avdec_h264 avdec_h265 matroskamux; do
  if ! LD_PRELOAD=$sanitizer gst-inspect-1.0 --exists "$element"; then
    echo "needs $element" >&2
    exit 77
  fi
done

fail() {
  echo "FAIL: $1" >&2
  cat "$work/log" >&2
  exit 1
}

launch() {
  LD_PRELOAD=$sanitizer gst-launch-1.0 --verbose "$@" >"$work/log" 2>&1
}

caps_on() {
  sed -n "s/.*cudaconvfilter0.GstPad:$1: caps = //p" "$work/log"
}

# check FORMAT SOURCE...
check() {
  local format=$1 settings
  shift

  launch "$@" ! filesink location="$work/plain" || fail "$format: the source does not run"
  for settings in sigma=2 color=luminance; do
    launch "$@" ! cudaconvfilter backend=cpu "$settings" ! filesink location="$work/filtered" ||
      fail "$format: $settings does not run"
    [[ $(caps_on sink) == *"format=(string)$format,"* ]] || fail "$format does not arrive"
    [[ $(caps_on sink) == "$(caps_on src)" ]] || fail "$format: $settings changes the caps"
    [[ -s $work/filtered ]] || fail "$format: $settings gives no frame"
    ! cmp -s "$work/plain" "$work/filtered" || fail "$format: $settings changes nothing"
  done
}

# check_codec 264|265 FORMAT [CAPS_FIELDS]
check_codec() {
  launch videotestsrc num-buffers=3 ! "video/x-raw,format=$2,width=128,height=96${3:+,$3}" ! \
    "x$1enc" ! "h$1parse" ! matroskamux ! filesink location="$work/clip" ||
    fail "cannot encode $2 as H.$1"
  check "$2" filesrc location="$work/clip" ! decodebin
}

for codec in 264 265; do
  for format in I420 Y42B Y444 I420_10LE I422_10LE Y444_10LE; do
    check_codec "$codec" "$format"
  done
done

check_codec 265 I420_10LE "$hdr10"
[[ $(caps_on src) == *bt2100-pq* && $(caps_on src) == *mastering-display-info* &&
  $(caps_on src) == *content-light-level* ]] || fail "HDR10 is lost"

check YUY2 videotestsrc num-buffers=3 ! video/x-raw,format=YUY2
