#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Makes the pictures in docs/regions.md, with the plugin in GST_PLUGIN_PATH.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
side=256
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
photo=(filesrc location=tests/data/astronaut.jpg ! jpegdec ! videoconvert ! videoscale method=lanczos !
  "video/x-raw,format=RGB,width=$side,height=$side")

# sheet NAME SETTINGS...: the photograph through each of the settings, side by side.
sheet() {
  local name=$1 index=0 settings branches='' places=''

  for settings in "${@:2}"; do
    branches+=" photo. ! queue ! cudaconvfilter backend=cpu $settings ! sheet.sink_$index"
    places+=" sink_$index::xpos=$((side * index))"
    index=$((index + 1))
  done
  xargs gst-launch-1.0 -q "${photo[@]}" ! tee name=photo <<<"$branches compositor name=sheet $places \
    ! videoconvert ! video/x-raw,format=Y444,colorimetry=1:4:0:0 ! jpegenc quality=85 \
    ! filesink location=docs/$name.jpg"
}

face="region=inside rectangles='34% 13% 19% 21%' region-padding-ratio=0.25"
sheet faces "$face region-effect=obscure region-shape=ellipse region-feather=4" \
  "$face region-effect=pixelate" "$face region-effect=fill region-shape=ellipse"

sheet window "" "region=inside region-effect=fill polygons='71%,4% 97%,0 99%,52% 69%,46%'"

figure='36%,6% 46%,3% 56%,9% 59%,24% 56%,40% 62%,47% 72%,58% 74%,68% 90%,66% 100%,78% 100%,100% 8%,100% 3%,72% 10%,56% 23%,43% 24%,32% 32%,27% 29%,20%'
gst-launch-1.0 -q videotestsrc pattern=black num-buffers=1 ! video/x-raw,format=RGB,width=128,height=128 ! \
  cudaconvfilter backend=cpu region=inside region-effect=fill fill-color=0xffffffff region-feather=2 \
  polygons="$figure" ! pngenc ! filesink location="$work/figure.png"
mask="mask-location=$work/figure.png"
sheet background "gain=0 ! cudaconvfilter backend=cpu bias=1 region=inside $mask" "region=outside sigma=6 $mask"
