/* SPDX-License-Identifier: MIT */

/* libFuzzer's target for the reader of kernel texts. Besides the sanitizers'
 * findings, it stops at a result that breaks what core/text/read.h promises. */

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "core/text/read.h"

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

static void
check_kernel (const ConvKernel *kernel, ConvTextKind kind)
{
  const gint longest = MAX (kernel->columns, kernel->rows);

  g_assert_cmpint (MIN (kernel->columns, kernel->rows), >=, 1);
  g_assert_cmpint (longest, <=,
      kind == CONV_TEXT_AXIS ? CONV_MAX_AXIS_TAPS : CONV_MAX_MATRIX_SIDE);
  g_assert_true (
      kind != CONV_TEXT_AXIS || kernel->columns * kernel->rows == longest);
  g_assert_cmpfloat (
      fabs (kernel->matrix->weights[conv_taps_find_peak (kernel->matrix)]), <=,
      1e9);
  g_assert_true (isfinite (kernel->sum) && isfinite (kernel->residual));
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static const ConvTextKind kinds[] = { CONV_TEXT_TYPED, CONV_TEXT_AXIS };

  /* A warning from GLib is a finding too. */
  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (ConvKernel) kernel =
        conv_kernel_read ((const gchar *) data, size, kinds[i], &error);

    g_assert_true (!kernel != !error);
    if (kernel)
      check_kernel (kernel, kinds[i]);
    else
      g_assert_true (g_utf8_validate (error->message, -1, NULL) &&
          strlen (error->message) < 4096);
  }
  return 0;
}
