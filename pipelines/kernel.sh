#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Convolves a video with the matrix in a text file, such as motion.txt here.
#
#   kernel.sh INPUT OUTPUT.mp4 KERNEL_FILE [PROPERTY=VALUE]...

# shellcheck source=pipelines/common.sh
. "$(dirname "$(realpath "$0")")/common.sh"

need_arguments 3 "$@"
filter_file "$1" "$2" cudaconvfilter kernel-location="$3" normalize=true "${@:4}"
