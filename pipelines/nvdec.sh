#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Blurs an H.264 or H.265 video that NVIDIA's decoder leaves on the GPU. The
# element itself downloads the result for the encoder. A rotated video is
# put upright only after the filter, so boxes count in the frame as stored.
#
#   nvdec.sh INPUT OUTPUT [PROPERTY=VALUE]...

exec "$(dirname "$(realpath "$0")")/recipe.py" "$0" nvdec \
  nvCODECdec backend=cuda sigma=4 -- "$@"
