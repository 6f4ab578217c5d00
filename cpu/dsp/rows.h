/* SPDX-License-Identifier: MIT */

/* The vector loops, built once for each instruction set. */
#pragma once

#include "core/plan/plane.h"

/* `weigh` and `respond` may read and write up to this many numbers past
 * `count`.
 */
#define CONV_ROW_OVERRUN 8

/* Long filters are summed in blocks of this many taps: in one long float32 sum
 * the late taps would lose most of their bits. */
#define CONV_TAP_BLOCK 64

/* Here and below, the entries take turns along a row. A sum plus `start` is the
 * value v, which becomes max (v, mirror * v). */
typedef struct {
  gfloat start[CONV_CHANNEL_PERIOD], mirror[CONV_CHANNEL_PERIOD];
} ConvRowResponse;

typedef struct {
  gfloat gain[CONV_CHANNEL_PERIOD], offset[CONV_CHANNEL_PERIOD];
} ConvRowScale;

/* out[x] = the sum of taps[i] * sources[i][x], plus out[x] if `add`. Every x
 * gets the same arithmetic, so that windows change no byte. */
typedef void (*ConvWeighFunc) (gpointer out, const gconstpointer *sources,
    gconstpointer taps, gint n_taps, gint count, gboolean add);

typedef struct {
  void (*widen) (gfloat *out, const guint8 *in, gint count);
  /* With `cross`, which has the same start, the result is the magnitude. */
  void (*respond) (gfloat *sums, const gfloat *cross,
      const ConvRowResponse *response, gint count);
  /* Scales, clamps and rounds, ties to even. */
  void (*narrow) (
      guint8 *out, const gfloat *in, const ConvRowScale *scale, gint count);
  /* The same, to what conv_residual gives. */
  void (*residuals) (
      guint8 *out, const gfloat *in, const ConvRowScale *scale, gint count);
  /* Copies `count` pixels of four bytes, but takes one channel from `kept`. */
  void (*merge) (guint8 *out, const guint8 *in, const guint8 *kept,
      gint channel, gint count);
  ConvWeighFunc weigh; /* float32 */
  ConvWeighFunc weigh_float64, weigh_int32;
} ConvRowFuncs;

extern const ConvRowFuncs conv_rows_portable;
extern const ConvRowFuncs conv_rows_avx2;
