#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Convolves a video or a picture with the matrix in a text file, such as
# motion.txt here. The file's name becomes kernel-location.
#
#   kernel.sh INPUT OUTPUT KERNEL_FILE [PROPERTY=VALUE]...

exec "$(dirname "$(realpath "$0")")/recipe.py" "$0" kernel \
  normalize=true -- "$@"
