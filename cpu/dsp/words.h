/* SPDX-License-Identifier: MIT */

/* Samples as they lie in memory. */
#pragma once

#include <glib.h>

typedef guint32 ConvQuad __attribute__ ((aligned (1), may_alias));

/* `size` is 1 or 2 bytes. */
static inline gint
conv_read_word (const guint8 *bytes, gint size)
{
  return size == 1 ? bytes[0] : bytes[0] | bytes[1] << 8;
}

static inline void
conv_write_word (guint8 *bytes, gint size, gint word)
{
  bytes[0] = (guint8) word;
  if (size == 2)
    bytes[1] = (guint8) (word >> 8);
}
