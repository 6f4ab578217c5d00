#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# The built plugin under gst-launch-1.0, as on a machine without a GPU.
#
#   plugin.sh PATH/TO/libgstcudaconv.so
set -euo pipefail

plugin=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export GST_PLUGIN_PATH=${plugin%/*} CUDA_VISIBLE_DEVICES=-1 LC_ALL=C
reason='no NVIDIA driver|finds no device|driver is too old|built without CUDA'

fail() {
  echo "FAIL: $1" >&2
  cat "$work/log" >&2
  exit 1
}

# Writes three frames to $work/NAME, and the messages to $work/log.
launch() {
  local name=$1
  shift
  LD_PRELOAD=$sanitizer gst-launch-1.0 videotestsrc num-buffers=3 ! \
    video/x-raw,format=NV12,width=160,height=90 ! "$@" ! \
    filesink location="$work/$name" >"$work/log" 2>&1
}

if ! GST_PLUGIN_PATH='' gst-inspect-1.0 --exists videotestsrc; then
  echo "needs gst-launch-1.0 and videotestsrc" >&2
  exit 77
fi

ldd "$plugin" >"$work/log"
! grep -E '^\s*lib(cuda|nv|npp)' "$work/log" || fail "the plugin links a CUDA library"

# An instrumented plugin needs its runtime loaded first, in the registry's
# scanner too. gst-launch-1.0's own leaks are not ours to judge.
sanitizer=$(awk '$1 ~ /^lib[at]san/ { print $3 }' "$work/log")
export ASAN_OPTIONS=detect_leaks=0

launch plain identity || fail "no pipeline runs"
launch neutral cudaconvfilter backend=cpu || fail "passthrough does not run"
cmp "$work/plain" "$work/neutral" || fail "passthrough changes frames"

launch cpu cudaconvfilter sigma=2 backend=cpu || fail "backend=cpu does not run"
! grep WARNING "$work/log" || fail "backend=cpu warns"
! cmp -s "$work/plain" "$work/cpu" || fail "sigma=2 changes nothing"

launch auto cudaconvfilter sigma=2 || fail "backend=auto does not run"
[[ $(grep -cE "^WARNING.*on the CPU.*($reason)" "$work/log") == 1 ]] ||
  fail "backend=auto does not warn once, with the reason"
cmp "$work/cpu" "$work/auto" || fail "backend=auto differs from backend=cpu"

! launch cuda cudaconvfilter sigma=2 backend=cuda || fail "backend=cuda runs"
grep -qE "^ERROR.*backend=cuda cannot run.*($reason)" "$work/log" ||
  fail "backend=cuda does not say why it cannot run"
[[ ! -s $work/cuda ]] || fail "backend=cuda lets frames out"
