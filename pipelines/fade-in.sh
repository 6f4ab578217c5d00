#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Blurs a video more and more, up to a sigma of 16 after 3 seconds.
#
#   fade-in.sh INPUT OUTPUT.mp4 [PROPERTY=VALUE]...

# shellcheck source=pipelines/common.sh
. "$(dirname "$(realpath "$0")")/common.sh"

need_arguments 2 "$@"
find_python
launcher=("$python" "$here/fade_in.py" 16 3)
filter_file "$1" "$2" cudaconvfilter name=filter "${@:3}"
