#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Prints C that tells the fake driver which kernels each module has.
#
#   list_kernels.sh MODULE.kernels...
set -euo pipefail

echo '#include "tests/support/fake_driver.h"'
rows=()
for list; do
  symbol=conv_$(basename "$list" .kernels)_fatbin
  names=$(sed 's/.*/"&",/' "$list")
  echo "extern const unsigned long long ${symbol}[];"
  rows+=("{ $symbol, (const gchar *const[]) { $names NULL } },")
done
echo "const FakeModule fake_modules[] = { ${rows[*]} { NULL } };"
