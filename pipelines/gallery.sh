#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Shows eight filters side by side, on a picture or on a video's first frame.
#
#   gallery.sh INPUT OUTPUT.jpg

# shellcheck source=pipelines/common.sh
. "$(dirname "$(realpath "$0")")/common.sh"

side=200
detector=(facedetect display=false min-size-width=20 min-size-height=20 scale-factor=1.1)
tiles=()
places=()

# tile TITLE ELEMENT...
tile() {
  local index=$((${#places[@]} / 2))
  local column=$((index % 4)) row=$((index / 4))

  tiles+=(picture. ! queue ! "${@:2}" ! videoconvert !
    textoverlay text="$1" font-desc="Sans 11" auto-resize=false shaded-background=true ypad=6 !
    "sheet.sink_$index")
  places+=("sink_$index::xpos=$((column * side))" "sink_$index::ypos=$((row * side))")
}

need_arguments 2 "$@"
need_elements facedetect
tile input cudaconvfilter
tile blur cudaconvfilter sigma=3
tile sharpen cudaconvfilter sigma=-1.5 amount=1.5
tile edges cudaconvfilter color=luma kernel=sobel-x response=magnitude gain=0.5
tile emboss cudaconvfilter kernel=emboss
tile "RGBY maps" cudaconvfilter color=rgby
tile faces "${detector[@]}" ! \
  cudaconvfilter region=inside sigma=8 region-padding-ratio=0.1 region-feather=4
tile background "${detector[@]}" ! \
  cudaconvfilter region=outside sigma=5 region-padding-ratio=0.35 region-feather=16

convert "$1" "$2" filesrc location=/dev/fd/3 ! decodebin ! "${before[@]}" ! \
  imagefreeze num-buffers=1 ! aspectratiocrop aspect-ratio=1/1 ! videoscale method=lanczos ! \
  "video/x-raw,format=RGB,width=$side,height=$side" ! tee name=picture "${tiles[@]}" \
  compositor name=sheet "${places[@]}" ! videoconvert ! \
  video/x-raw,format=Y444,colorimetry=1:4:0:0 ! jpegenc quality=85 ! filesink location=/dev/fd/4
