#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Shows ten settings side by side, on a picture or on a video's first frame.
#
#   gallery.sh INPUT OUTPUT.jpg

# shellcheck source=pipelines/common.sh
. "$(dirname "$(realpath "$0")")/common.sh"

side=200
detector=(facedetect display=false min-size-width=20 min-size-height=20 scale-factor=1.1)
columns=5
index=-1
layers=()
places=()

# layer ELEMENT...: draws over the latest tile.
layer() {
  local pad=sink_$((${#places[@]} / 2))

  layers+=(picture. ! queue ! "$@" ! "sheet.$pad")
  places+=("$pad::xpos=$((side * (index % columns)))" "$pad::ypos=$((side * (index / columns)))")
}

# tile TITLE ELEMENT...
tile() {
  index=$((index + 1))
  layer "${@:2}" ! videoconvert ! \
    textoverlay text="$1" font-desc="Sans 11" auto-resize=false shaded-background=true ypad=6
}

# logo TITLE PROPERTY...: white letters on transparent black, blurred, over a pale picture.
logo() {
  tile "$1" cudaconvfilter gain=0.25 bias=0.55
  layer cudaconvfilter gain=0 ! videoconvert ! alpha alpha=0 ! video/x-raw,format=RGBA ! \
    textoverlay text=Logo font-desc="Sans Bold 44" auto-resize=false valignment=center \
    draw-outline=false draw-shadow=false ! cudaconvfilter sigma=3 "${@:2}"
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
  cudaconvfilter region=inside region-effect=obscure region-shape=ellipse \
  region-padding-ratio=0.25 region-feather=4
tile background "${detector[@]}" ! \
  cudaconvfilter region=outside sigma=5 region-padding-ratio=0.35 region-feather=16
logo "blurred logo"
logo "with alpha-mode=blur" alpha-mode=blur

convert "$1" "$2" filesrc location=/dev/fd/3 ! decodebin ! "${before[@]}" ! \
  imagefreeze num-buffers=1 ! aspectratiocrop aspect-ratio=1/1 ! videoscale method=lanczos ! \
  "video/x-raw,format=RGB,width=$side,height=$side" ! tee name=picture "${layers[@]}" \
  compositor name=sheet "${places[@]}" ! videoconvert ! \
  video/x-raw,format=Y444,colorimetry=1:4:0:0 ! jpegenc quality=85 ! filesink location=/dev/fd/4
