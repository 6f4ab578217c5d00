#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Blurs an H.264 or H.265 video that NVIDIA's decoder leaves on the GPU. The
# element itself downloads the result for the encoder. A rotated video is
# put upright only after the filter, so boxes count in the frame as stored.
#
#   nvdec.sh INPUT OUTPUT.mp4 [PROPERTY=VALUE]...

# shellcheck source=pipelines/common.sh
. "$(dirname "$(realpath "$0")")/common.sh"

need_arguments 2 "$@"
need_elements nvh264dec
export GST_PLUGIN_FEATURE_RANK=nvh264dec:MAX,nvh265dec:MAX
decoded='video/x-raw(memory:CUDAMemory)'
before=(identity)
after=(video/x-raw ! videoconvert ! "${upright[@]}")
filter_file "$1" "$2" cudaconvfilter backend=cuda sigma=4 "${@:3}"
