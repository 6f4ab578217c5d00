#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# What the plugin and the library export. A released symbol never goes away.
#
#   exports.sh PLUGIN LIBRARY
set -euo pipefail

# Without what the linker and the sanitizers add.
exports() {
  nm --dynamic --defined-only --format=just-symbols "$1" | grep -v '^_' | LC_ALL=C sort
}

diff <(exports "$1") - <<'TEXT'
gst_plugin_cudaconv_get_desc
gst_plugin_cudaconv_register
TEXT

diff <(exports "$2") - <<'TEXT'
cudaconv_context_free
cudaconv_context_get_backend
cudaconv_context_new
cudaconv_context_set_stream
cudaconv_conv2
cudaconv_conv2_separable
cudaconv_conv2_separable_stack
cudaconv_conv2_stack
cudaconv_error_message
cudaconv_gaussian
cudaconv_gaussian_stack
cudaconv_gray_to_rgb
cudaconv_luminance
cudaconv_opponency
cudaconv_output_length
cudaconv_split_rgb
TEXT

diff <(objdump --private-headers "$2" | awk '$1 == "SONAME" { print $2 }') - <<<libcudaconv.so.0
