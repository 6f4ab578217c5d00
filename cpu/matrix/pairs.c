/* SPDX-License-Identifier: MIT */

#include "cpu/matrix/pairs.h"

#include "core/matrix/matrix.h"

void
conv_add_pair (ConvPair pair, gdouble *restrict sums, gint count)
{
  for (gint i = 0; i < count; i++) {
    sums[i] = conv_matrix_add_pair (
        sums[i], pair.tap, pair.before[i], pair.sign * pair.after[i]);
  }
}
