/* SPDX-License-Identifier: MIT */

/* The loops over a row, as one table of functions. It starts with portable C,
 * and each instruction set that the processor has replaces what it can. */
#pragma once

#include "core/general/stage.h"
#include "core/plan/plane.h"

/* Rows of floats are read and written in whole vectors, so up to this many
 * numbers past `count`. Frames are not. */
#define CONV_ROW_OVERRUN 16

/* Long filters are summed in blocks of this many taps: in one long float32 sum
 * the late taps would lose most of their bits. */
#define CONV_TAP_BLOCK 64

/* The int16 sums run on to a multiple of this many samples. */
#define CONV_INT16_BLOCK 64

/* Here and below, the entries repeat along a row. A sum plus `start` is the
 * value v, which becomes max (v, mirror * v). */
typedef struct {
  gfloat start[CONV_CHANNEL_PERIOD], mirror[CONV_CHANNEL_PERIOD];
} ConvRowResponse;

typedef struct {
  gfloat gain[CONV_CHANNEL_PERIOD], offset[CONV_CHANNEL_PERIOD];
  ConvCoding coding;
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

/* These are as in cpu/paths/runs.h. A tap is over the sum of 1 << level
 * samples, from `column` on. */
typedef struct {
  gint column, level;
  gfloat weight;
} ConvRunTap;

typedef struct {
  gint row;          /* of the matrix */
  gboolean is_fresh; /* or else it adds to the result of the one before */
  gint first, count; /* its taps */
} ConvRunRow;

/* One row of input on its way to the rows of output that read it. Row i of the
 * matrix adds to the row at out - (i - first_row) * pitch. */
typedef struct {
  const ConvRunRow *rows;
  gint n_rows;
  const ConvRunTap *taps;
  const gfloat *levels[16];
  gint first_row, end_row; /* of the matrix; the others add to nothing */
  gfloat *out;
  gint64 pitch;
} ConvRunSpread;

#define CONV_MOST_MIXED 6

/* Several sums over the same rows, so that each load serves them all:
 * out[k][x] += the sum of taps[i * taps_step + k] * in[i][x]. */
typedef struct {
  gfloat *out[CONV_MOST_MIXED];
  gint n_out;   /* 1, 2, 4 or 6 */
  gint n_fresh; /* so many of the first start at 0 */
  const gfloat *const *in;
  gint n_in;
  const gfloat *taps;
  gint taps_step;
} ConvRowMix;

#define CONV_MOST_PHASES 16

/* A row of cells, in order and by phase: samples[k * cell + i] is
 * phases[i * pitch + k]. */
typedef struct {
  gfloat *samples, *phases;
  gint64 pitch;
  gint cell; /* a power of two */
} ConvPhases;

/* The same samples of some channels, from (x, y) on within their plane. All
 * maps are of the same colors, and the first has any alpha that weighs others.
 * `regions`, each of which may be NULL, take the place of the loads' work
 * planes. */
typedef struct {
  const ConvLoad *loads;
  gint n_loads, x, y;
  const gfloat *regions[CONV_MAX_CHANNELS];
  gfloat *out[CONV_MAX_CHANNELS];
} ConvLoadRow;

/* These take the place of a store's work planes. Each may be NULL. */
typedef struct {
  const gfloat *in, *cross, *weight;
} ConvStoreValues;

/* The same rows, from that many samples further on. */
static inline ConvStoreValues
conv_store_values_skip (ConvStoreValues values, gint count)
{
  return (ConvStoreValues) { values.in ? values.in + count : NULL,
    values.cross ? values.cross + count : NULL,
    values.weight ? values.weight + count : NULL };
}

/* The stores have one grid, and at most four views in all. */
typedef struct {
  const ConvStore *stores;
  gint n_stores, x, y;
  ConvStoreValues values[CONV_MAX_CHANNELS];
} ConvStoreRow;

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
   * serves several taps, so the sums have another order. */
  void (*mac_pixels) (gfloat *out, const gfloat *line, const gfloat *taps,
      gint n_taps, gint count);
  void (*spread_runs) (const ConvRunSpread *spread, gint count);

  /* cells.c. The last two count cells. */
  void (*mix_rows) (const ConvRowMix *mix, gint count);
  void (*split_phases) (const ConvPhases *row, gint count);
  void (*join_phases) (const ConvPhases *row, gint count);

  /* codes.c. Here codes count from 0, whatever the coding's zero. */
  void (*widen) (
      gfloat *out, const guint8 *in, const ConvCoding *coding, gint count);
  /* With `cross`, which has the same start, the result is the magnitude. */
  void (*respond) (gfloat *sums, const gfloat *cross,
      const ConvRowResponse *response, gint count);
  /* Scales, clamps and rounds, ties to even. */
  void (*narrow) (
      guint8 *out, const gfloat *in, const ConvRowScale *scale, gint count);
  /* The same, to what conv_residual gives, in the first byte of each sample. */
  void (*residuals) (
      guint8 *out, const gfloat *in, const ConvRowScale *scale, gint count);
  /* Copies `count` pixels of four bytes, but takes one channel from `kept`. */
  void (*merge) (guint8 *out, const guint8 *in, const guint8 *kept,
      gint channel, gint count);

  /* alpha.c. All three count pixels. */
  /* With u = alpha + floor, alpha becomes u and a color u * (code - zero). */
  void (*weigh) (
      gfloat *out, const guint8 *in, const ConvRowWeights *weights, gint count);
  /* Divides the colors by the sum in alpha's place. */
  void (*divide) (gfloat *sums, gint alpha, gint count);
  /* Returns conv_alpha_notes, for pixels as ConvSurvey describes them. */
  guint8 (*note_alpha) (
      const guint8 *in, gint pixel_words, guint32 bits, gint count);

  /* load.c and store.c do what conv_load_value and conv_store_value define. */
  void (*load) (const ConvLoadRow *row, gint count);
  void (*store) (const ConvStoreRow *row, gint count);

  /* paint.c. Where a weight lies between 0 and 1, `out` must hold the input. */
  void (*paint) (guint8 *out, const ConvPaintRow *row, gint count);

  /* int16.c, or NULL without AVX2. Arguments of two pointers are an upper and a
   * lower row. */
  void (*interleave) (ConvInt16x2 *out, const guint8 *const rows[2],
      const ConvCoding *coding, gint count);
  /* Interleaves the sums of one line with those of the other. */
  void (*mac_lines) (ConvInt16x2 *out, ConvInt16x2 *const lines[2],
      const ConvRowPass *pass, gint count);
  void (*mac_ring) (gfloat *const out[2], const gpointer *ring,
      const ConvRingPass *pass, gint count);
} ConvDsp;

/* A processor that has one has the earlier ones too. */
typedef enum {
  CONV_ISA_PORTABLE,
  CONV_ISA_AVX2,
  CONV_ISA_AVX512,
} ConvIsa;

ConvIsa conv_isa_of_processor (void);

/* The same, but no later than the one that CUDACONV_CPU names. */
ConvIsa conv_isa_choose (void);

void conv_dsp_init (ConvDsp *dsp, ConvIsa isa);

/* `mac` for a row of any number of taps that slides along `in`. */
void conv_dsp_slide (const ConvDsp *dsp, gfloat *out, const gfloat *in,
    const gfloat *taps, gint n_taps, gint count, gboolean add);

static inline void
conv_fill_floats (gfloat *out, gfloat value, gint count)
{
  for (gint i = 0; i < count; i++)
    out[i] = value;
}

/* The files here are built once for each instruction set. Each fills in its
 * part of the table, in a function that it names with CONV_DSP_INIT. */
#define CONV_DSP_EACH_PART(DO, isa) \
  DO (alpha, isa); \
  DO (cells, isa); \
  DO (codes, isa); \
  DO (load, isa); \
  DO (paint, isa); \
  DO (rows, isa); \
  DO (store, isa)
#define CONV_DSP_EACH_X86_PART(DO, isa) \
  CONV_DSP_EACH_PART (DO, isa); \
  DO (int16, isa)

#define CONV_DSP_DECLARE(part, isa) \
  void conv_dsp_init_##part##_##isa (ConvDsp *dsp)

CONV_DSP_EACH_PART (CONV_DSP_DECLARE, portable);
CONV_DSP_EACH_X86_PART (CONV_DSP_DECLARE, avx2);
CONV_DSP_EACH_X86_PART (CONV_DSP_DECLARE, avx512);
