#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# list_kernels.sh FATBIN...: prints C that names the kernels of each module.
# It reads the PTX that nvcc kept, the newest of which is of the last build.
set -euo pipefail

echo '#include "tests/support/fake_driver.h"'
rows=()
for fatbin; do
  symbol=conv_$(basename "$fatbin" .fatbin)_fatbin
  newest=
  for ptx in "${fatbin%fatbin}"*ptx; do
    [[ $newest -nt $ptx ]] || newest=$ptx
  done
  names=$(sed -n 's/^\.visible \.entry \(\w*\).*/"\1",/p' "$newest")
  echo "extern const unsigned long long ${symbol}[];"
  rows+=("{ $symbol, (const gchar *const[]) { $names NULL } },")
done
echo "const FakeModule fake_modules[] = { ${rows[*]} { NULL } };"
