/* SPDX-License-Identifier: MIT */

#include "cpu/scratch.h"

#include "core/base/error.h"

gpointer
conv_scratch_reserve (ConvScratch *scratch, gsize size, GError **error)
{
  if (size > scratch->size) {
    conv_scratch_clear (scratch);
    /* Zeroed, so that what vector loops read past a row is at least defined. */
    scratch->data = g_try_malloc0 (size + CONV_CACHE_LINE);
    if (!scratch->data) {
      g_set_error (error, CONV_ERROR, CONV_ERROR_NO_MEMORY,
          "out of memory for %" G_GSIZE_FORMAT " bytes of scratch", size);
      return NULL;
    }
    scratch->size = size;
  }
  return scratch->data + (-(guintptr) scratch->data % CONV_CACHE_LINE);
}

void
conv_scratch_clear (ConvScratch *scratch)
{
  g_clear_pointer (&scratch->data, g_free);
  scratch->size = 0;
}
