#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Times faces.sh and deface, which must be on PATH, from start to end on one clip.
#
#   deface.sh CLIP
set -euo pipefail

recipe=$(dirname "$(realpath "$0")")/../../pipelines/faces.sh
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
TIMEFORMAT=%R

seconds() {
  { time "$@" &>"$work/log"; } 2>&1 || {
    cat "$work/log" >&2
    return 1
  }
}

for round in 1 2 3; do
  ours=$(seconds "$recipe" "$1" "$work/ours.mp4" backend=cpu)
  theirs=$(seconds deface "$1" --output "$work/theirs.mp4")
  awk -v n="$round" -v a="$ours" -v b="$theirs" \
    'BEGIN { printf "round %d: faces.sh %.1f s, deface %.1f s, ratio %.2f\n", n, a, b, b / a }'
done
