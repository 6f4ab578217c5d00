#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Compiles a .cu file to C that holds a fatbin for each kernel (cuda/runtime/image.h).
# The driver compiles all the PTX in a fatbin at once, so a card without machine code
# would otherwise wait minutes for kernels that it never runs.
#
#   compile_module.sh SOURCE OUTPUT DEPFILE 'VIRTUAL:CODE ...' [NVCC_ARGUMENT...]
#
# 80:87 asks for machine code for sm_87, made from the PTX for compute_80, and 80:ptx
# for that PTX itself. NVCC, PTXAS, FATBINARY and BIN2C name the toolkit's programs.
set -euo pipefail

source=$1
output=$2
depfile=$3
export targets=$4
shift 4

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export work ptxas_werror=
[[ " $* " != *" --Werror="* ]] || ptxas_werror=--warning-as-error

# Writes KERNEL.VIRTUAL.ptx for each kernel. All that lies outside the kernels comes
# first in each, and the first of the two readings collects it.
split_ptx() {
  awk -F '[ (]' -v work="$work" -v virtual="$1" '
    /^\.visible \.entry / { file = work "/" $3 "." virtual ".ptx"; start = common }
    NR == FNR && !file && !/^[ \t]*\/\// { common = common $0 "\n" }
    NR > FNR && file { print start $0 >file; start = "" }
    file { depth += gsub(/[{]/, "") - (closed = gsub(/[}]/, "")) }
    file && closed && depth == 0 { close(file); file = "" }' "$work/$1" "$work/$1"
}

# From sm_90 on a kernel may start before the one ahead of it ends, so each must wait.
check_that_it_waits() {
  [[ ! -e $work/$1.90.ptx ]] || grep -q 'griddepcontrol\.wait' "$work/$1.90.ptx" || {
    echo "$1 must call wait_for_prior_kernel ()" >&2
    return 1
  }
}

compile_kernel() {
  local kernel=$1 target virtual code ptx images=()

  check_that_it_waits "$kernel"
  for target in $targets; do
    virtual=${target%:*} code=${target#*:} ptx=$work/$kernel.$virtual.ptx
    if [[ $code == ptx ]]; then
      images+=("--image3=kind=ptx,sm=$virtual,file=$ptx")
    else
      "$PTXAS" $ptxas_werror "-arch=sm_$code" -o "$work/$kernel.$code.cubin" "$ptx"
      images+=("--image3=kind=elf,sm=$code,file=$work/$kernel.$code.cubin")
    fi
  done
  "$FATBINARY" -64 -compress-all "--create=$work/$kernel.fatbin" "${images[@]}"
  "$BIN2C" --static --const --type longlong --name "$kernel" "$work/$kernel.fatbin" >"$work/$kernel.c"
}
export -f check_that_it_waits compile_kernel

for target in $targets; do
  virtual=${target%:*}
  [[ ! -e $work/$virtual ]] || continue
  "$NVCC" "$@" -ptx "-arch=compute_$virtual" -MD -MF "$depfile" -MT "$output" -o "$work/$virtual" "$source"
  split_ptx "$virtual"
done

kernels=$(find "$work" -name '*.ptx' -printf '%f\n' | cut -d. -f1 | LC_ALL=C sort -u)
# shellcheck disable=SC2016  # for the inner shell
xargs -n1 -P4 bash -euc 'compile_kernel "$0"' <<<"$kernels"

{
  echo '#include "cuda/runtime/image.h"'
  cat "$work"/*.c
  echo "const ConvCudaImage conv_$(basename "$source" .cu)_images[] = {"
  for kernel in $kernels; do
    echo "  { \"$kernel\", $kernel },"
  done
  echo '  { 0 } };'
} >"$output"
