#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Shows ten settings side by side, on a picture or on a video's first frame.
#
#   gallery.sh INPUT OUTPUT.jpg

exec "$(dirname "$(realpath "$0")")/recipe.py" "$0" gallery \
  "input:" \
  "blur: sigma=3" \
  "sharpen: sigma=-1.5 amount=1.5" \
  "edges: color=luma kernel=sobel-x response=magnitude gain=0.5" \
  "emboss: kernel=emboss" \
  "RGBY maps: color=rgby" \
  "faces: region=inside region-effect=obscure region-shape=ellipse region-padding-ratio=0.3" \
  "background: region=outside sigma=5" \
  "blurred logo: sigma=3 alpha-mode=auto" \
  "with alpha-mode=blur: sigma=3 alpha-mode=blur" -- "$@"
