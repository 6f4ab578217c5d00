/* SPDX-License-Identifier: MIT */

/* The vector loops, built once for each instruction set. */
#pragma once

#include <glib.h>

/* `weigh` may read and write up to this many floats past `count`. */
#define CONV_ROW_OVERRUN 8

typedef struct {
  void (*widen) (gfloat *out, const guint8 *in, gint count);
  /* Clamps and rounds, ties to even. */
  void (*narrow) (guint8 *out, const gfloat *in, gint count);
  /* out[x] = the sum of taps[i] * sources[i][x], plus out[x] if `add`. Every x
   * gets the same arithmetic, so that windows change no byte. */
  void (*weigh) (gfloat *out, const gfloat *const *sources, const gfloat *taps,
      gint n_taps, gint count, gboolean add);
} ConvRowFuncs;

extern const ConvRowFuncs conv_rows_portable;
extern const ConvRowFuncs conv_rows_avx2;
