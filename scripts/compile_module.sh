#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Compiles a CUDA module, and lists the names of its kernels for the tests' fake driver.
#
#   compile_module.sh FATBIN KERNEL_LIST NVCC [ARGUMENT...]
set -euo pipefail

fatbin=$1
kernel_list=$2
shift 2

# A fatbin compresses its PTX, so the names come from nvcc's intermediate files.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$@" -fatbin --keep --keep-dir "$work" -o "$fatbin"

# A kernel counts only if every architecture has it.
awk -F '[ (]' '/^\.visible \.entry / && ++seen[$3] == ARGC - 1 { print $3 }' "$work"/*.ptx |
  LC_ALL=C sort >"$kernel_list"

# From sm_90 on a kernel may start before the one ahead of it ends, so each must wait.
for ptx in "$work"/*.ptx; do
  grep -q '^\.target sm_90' "$ptx" || continue
  awk '/^\.visible \.entry/ { sub(/\(.*/, "", $3); kernel = $3; lacking[kernel] }
    /griddepcontrol\.wait/ { delete lacking[kernel] }
    END { for (name in lacking) { print name " must call wait_for_prior_kernel ()"; failed = 1 }
      exit failed }' "$ptx" >&2
done
