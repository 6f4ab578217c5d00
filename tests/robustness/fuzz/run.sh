#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Builds the text readers' fuzzer in build/fuzz, and runs it. It needs clang
# with its sanitizer runtimes.
#
#   run.sh [SECONDS]
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/../../.."
mkdir -p build/fuzz/corpus
read -ra glib <<<"$(pkg-config --cflags --libs glib-2.0)"
clang -std=gnu11 -g -O1 -I. -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
  tests/robustness/fuzz/text.c core/parse/*.c core/base/error.c core/filter/{kernel,taps}.c \
  core/picture/frame.c core/region/{boxes,mask,polygon,runs}.c "${glib[@]}" -lm -o build/fuzz/text
G_SLICE=always-malloc build/fuzz/text -max_total_time="${1-300}" -timeout=5 -max_len=2048 \
  -dict=tests/robustness/fuzz/text.dict -artifact_prefix=build/fuzz/ build/fuzz/corpus tests/data
