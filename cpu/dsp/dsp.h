/* SPDX-License-Identifier: MIT */

/* The loops over a row, as one table of functions. It starts with portable C,
 * and each instruction set that the processor has replaces what it can. */
#pragma once

#include "core/general/stage.h"
#include "core/plan/plane.h"

/* `mac`, `mac_pixels` and `respond` may read and write up to this many numbers
 * past `count`.
 */
#define CONV_ROW_OVERRUN 8

/* Long filters are summed in blocks of this many taps: in one long float32 sum
 * the late taps would lose most of their bits. */
#define CONV_TAP_BLOCK 64

/* The int16 sums run on to a multiple of this many samples. */
#define CONV_INT16_BLOCK 32

/* Here and below, the entries repeat along a row. A sum plus `start` is the
 * value v, which becomes max (v, mirror * v). */
typedef struct {
  gfloat start[CONV_CHANNEL_PERIOD], mirror[CONV_CHANNEL_PERIOD];
} ConvRowResponse;

typedef struct {
  gfloat gain[CONV_CHANNEL_PERIOD], offset[CONV_CHANNEL_PERIOD];
} ConvRowScale;

/* For pixels of four bytes, of which one is alpha. */
typedef struct {
  gint alpha;   /* its channel */
  gfloat floor; /* in codes */
  gfloat zero[CONV_CHANNEL_PERIOD];
} ConvRowWeights;

/* Multiply-accumulate: out[x] = the sum of taps[i] * sources[i][x], plus out[x]
 * if `add`. Every x gets the same arithmetic, so that windows change no byte.
 */
typedef void (*ConvMacFunc) (gpointer out, const gconstpointer *sources,
    gconstpointer taps, gint n_taps, gint count, gboolean add);

/* In int16 fixed point, one instruction multiplies two samples by two taps and
 * adds the products, which is twice the work of a float's. Sums are exact, so
 * it changes no byte which samples go together. */
typedef struct {
  gint16 first, second;
} ConvInt16x2;

/* Neighbouring taps of a row, for neighbouring pixels. */
typedef struct {
  ConvInt16x2 *taps;
  gint count;
  gint step;  /* in samples, from one entry of `taps` to the next */
  gint shift; /* the bits that are rounded off each sum, 1 to 16 */
} ConvRowPass;

/* The taps with which two rows of output read the same two rows of the ring. */
typedef struct {
  gint row;    /* of the ring, from its oldest */
  gint offset; /* in samples */
  ConvInt16x2 upper, lower;
} ConvInt16Term;

typedef struct {
  ConvInt16Term *terms;
  gint count;
  gfloat unit; /* what a sum counts, in codes */
} ConvRingPass;

/* A row of an effect lies `share` of the way between two rows of codes. */
typedef struct {
  const gfloat *upper, *lower;
  gfloat share;
  const gfloat *weights; /* NULL if all are 1 */
  ConvCoding coding;
} ConvPaintRow;

typedef struct {
  /* rows.c */
  ConvMacFunc mac[CONV_N_NUMBERS];
  /* The same for a row of taps along `count` pixels of four floats. Each load
   * serves two taps, so the sums have another order. */
  void (*mac_pixels) (gfloat *out, const gfloat *line, const gfloat *taps,
      gint n_taps, gint count);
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

  /* alpha.c. All three count pixels. */
  /* With u = alpha + floor, alpha becomes u and a color u * (code - zero). */
  void (*weigh) (
      gfloat *out, const guint8 *in, const ConvRowWeights *weights, gint count);
  /* Divides the colors by the sum in alpha's place. It may go on for one more
   * pixel. */
  void (*divide) (gfloat *sums, gint alpha, gint count);
  /* Returns conv_alpha_notes, for pixels as ConvSurvey describes them. */
  guint8 (*note_alpha) (
      const guint8 *in, gint pixel_words, guint32 bits, gint count);

  /* samples.c: the general path's first and last stage, for `count` samples
   * from (x, y) on, which is a position in a window. */
  void (*load) (const ConvLoad *load, gint x, gint y, gint count, gfloat *out);
  void (*store) (const ConvStore *store, gint x, gint y, gint count);

  /* paint.c. Where a weight lies between 0 and 1, `out` must hold the input. */
  void (*paint) (guint8 *out, const ConvPaintRow *row, gint count);

  /* int16.c, or NULL without AVX2. Arguments of two pointers are an upper and a
   * lower row. */
  void (*interleave) (
      ConvInt16x2 *out, const guint8 *first, const guint8 *second, gint count);
  /* Interleaves the sums of one line with those of the other. */
  void (*mac_lines) (ConvInt16x2 *out, ConvInt16x2 *const lines[2],
      const ConvRowPass *pass, gint count);
  void (*mac_ring) (gfloat *const out[2], const gpointer *ring,
      const ConvRingPass *pass, gint count);
} ConvDsp;

/* While CUDACONV_CPU is "portable", only the instructions that every processor
 * of the architecture has are used. */
void conv_dsp_init (ConvDsp *dsp);

/* Loads and stores sample by sample, with the very functions that the GPU runs.
 */
void conv_dsp_use_plain_samples (ConvDsp *dsp);

/* For conv_dsp_init. rows.c, alpha.c, samples.c and paint.c are built once for
 * each instruction set, and name their function with CONV_DSP_INIT. */
void conv_dsp_init_rows_portable (ConvDsp *dsp);
void conv_dsp_init_alpha_portable (ConvDsp *dsp);
void conv_dsp_init_samples_portable (ConvDsp *dsp);
void conv_dsp_init_paint_portable (ConvDsp *dsp);
void conv_dsp_init_rows_avx2 (ConvDsp *dsp);
void conv_dsp_init_alpha_avx2 (ConvDsp *dsp);
void conv_dsp_init_samples_avx2 (ConvDsp *dsp);
void conv_dsp_init_paint_avx2 (ConvDsp *dsp);
void conv_dsp_init_int16_avx2 (ConvDsp *dsp);

#ifdef CONV_ROWS_AVX2
#define CONV_DSP_INIT(part) conv_dsp_init_##part##_avx2
#else
#define CONV_DSP_INIT(part) conv_dsp_init_##part##_portable
#endif
