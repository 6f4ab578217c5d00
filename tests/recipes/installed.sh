#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# The installed plugin, library and recipes, found as a user would find them.
set -euo pipefail

tests=$(dirname "$(realpath "${BASH_SOURCE[0]}")")/..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset GST_PLUGIN_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH

for sigma in 0 2; do
  gst-launch-1.0 -q videotestsrc num-buffers=3 ! video/x-raw,format=NV12 ! \
    cudaconvfilter sigma=$sigma ! filesink location=$sigma.yuv
done
if [[ ! -s 2.yuv ]] || cmp -s 0.yuv 2.yuv; then
  echo "FAIL: sigma=2 blurs nothing" >&2
  exit 1
fi

read -ra flags <<<"$(pkg-config --cflags --libs cudaconv)"
cc -std=c99 -pedantic -Wall -Werror "$tests/../pipelines/gradient.c" "${flags[@]}" -o gradient
"$tests/library/example.sh" ./gradient

c++ -pedantic -Wall -Wextra -Werror -x c++ - "${flags[@]}" -o length <<'TEXT'
#include <cudaconv.h>
int main () {
  const CudaconvConvParams params = CUDACONV_CONV_PARAMS_INIT;
  return cudaconv_output_length (6, 2, params.shape) != 7;
}
TEXT
./length

# With an empty cache, as on first use. The recipes with a model need CUDACONV_MODELS.
export XDG_CACHE_HOME=$work/cache
cp "$tests/data/astronaut.jpg" in.jpg
cudaconv-blur in.jpg plain.png sigma=0
recipes=(blur zones ${CUDACONV_MODELS:+faces background})
for recipe in "${recipes[@]}"; do
  arguments=()
  [[ $recipe != zones ]] || arguments=('0 0 50% 50%')
  "cudaconv-$recipe" in.jpg "$recipe.png" "${arguments[@]}"
  if [[ ! -s $recipe.png ]] || cmp -s plain.png "$recipe.png"; then
    echo "FAIL: cudaconv-$recipe changes nothing" >&2
    exit 1
  fi
done
cudaconv-sharpen "$tests/data/clip.h264" clip.mp4
echo "The installed plugin and library work, and the recipes ${recipes[*]}."
