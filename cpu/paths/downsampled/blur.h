/* SPDX-License-Identifier: MIT */

/* One operation's wide blur, and its downsampled picture. Positions and values
 * are as in core/precision/spline.h. */
#pragma once

#include "core/picture/span.h"
#include "core/precision/downsampled.h"
#include "core/precision/spline.h"
#include "cpu/paths/channels.h"

/* A term is what is blurred: a channel times its weights, or the region's
 * weight. */
#define CONV_BLUR_MAX_TERMS (CONV_MAX_CHANNELS + 1)
#define CONV_NO_TERM (-1)

/* So many rows are summed at once. The column pass starts each group at a
 * multiple of this, so that windows change no sum. */
#define CONV_BLUR_GROUP 4

typedef struct {
  gint shift, cell;
  gint first, count; /* the taps' offsets, in cells */
  /* The values beyond these are the same as the nearest of them. */
  ConvSpan distinct;
  gfloat by_phase[CONV_MOST_PHASES][CONV_SPLINE_CELLS];
  gfloat by_back[CONV_SPLINE_CELLS][CONV_MOST_PHASES];
  /* With CONV_BLUR_GROUP - 1 zeros before and after. */
  gfloat padded_taps[CONV_DOWNSAMPLED_MAX_TAPS + 2 * CONV_BLUR_GROUP];
} ConvBlurAxis;

#define CONV_SMALL_KERNEL_SIDE (2 * CONV_SMALL_KERNEL_RADIUS + 1)

/* Its taps that are not 0, and at least one. */
typedef struct {
  gint count;
  ConvPoint offsets[CONV_SMALL_KERNEL_SIDE * CONV_SMALL_KERNEL_SIDE];
  gfloat weights[CONV_SMALL_KERNEL_SIDE * CONV_SMALL_KERNEL_SIDE];
} ConvSmallKernel;

typedef struct {
  const ConvPlan *plan;
  const ConvOperation *op;
  ConvBlurAxis across, down; /* the latter with the blur's gain */
  ConvBorder border;
  gfloat source_gain;

  /* The first channels are the first terms. Only alpha may be left out. */
  gint n_blurred, n_terms;
  gint alpha_term, region_term;       /* the weights, or CONV_NO_TERM */
  gfloat alpha_floor;                 /* in codes */
  gfloat beyond[CONV_BLUR_MAX_TERMS]; /* what the zero border holds */

  ConvSmallKernel kernel, cross; /* without taps if there is none */
  guint convolved;               /* the terms, as bits */
} ConvBlur;

void conv_blur_init (
    ConvBlur *blur, const ConvSteps *steps, const ConvDownsampledTaps *taps);

/* The distinct value that stands for any value. */
static inline gint
conv_blur_nearest (const ConvBlurAxis *axis, gint value)
{
  return CLAMP (value, axis->distinct.begin, axis->distinct.end - 1);
}

/* The filtered values from which some samples are interpolated. */
ConvSpan conv_blur_filtered (const ConvBlurAxis *axis, gint first, gint count);

/* The same down, in whole groups. */
ConvSpan conv_blur_filtered_rows (const ConvBlur *blur, ConvRect samples);

/* The distinct values that the taps read for some filtered ones. */
ConvSpan conv_blur_reduced (const ConvBlurAxis *axis, ConvSpan filtered);

/* The distinct values that a window of the output needs. */
ConvRect conv_blur_cells (const ConvBlur *blur, ConvRect window);

/* A blur at work on a pair of frames. */
typedef struct {
  const ConvBlur *blur;
  const ConvCpuJob *job;
  ConvChannels channels;
  /* Its reduced values. The terms of a row follow each other. */
  gfloat *cells;
  ConvRect held;
  gint64 pitch;
} ConvBlurJob;

/* Without cells yet. */
void conv_blur_bind (
    ConvBlurJob *self, const ConvBlur *blur, const ConvCpuJob *job);

static inline gfloat *
conv_blur_cell (const ConvBlurJob *self, gint term, gint x, gint y)
{
  return self->cells +
      ((gint64) (y - self->held.y) * self->blur->n_terms + term) * self->pitch +
      (x - self->held.x);
}

/* Hands out the rows of a thread's scratch. Without memory it only counts. */
typedef struct {
  gfloat *memory;
  gsize floats;
} ConvRowPool;

static inline gfloat *
conv_row_pool_take (ConvRowPool *pool, gint64 floats)
{
  gfloat *rows = pool->memory ? pool->memory + pool->floats : NULL;

  pool->floats += floats;
  return rows;
}

/* The region's weights in some columns, which are worked out in bands. */
typedef struct {
  const ConvBlurJob *job;
  ConvRect band;
  gfloat *in_band, *kept;
} ConvBlurWeights;

ConvBlurWeights conv_blur_weights_new (
    const ConvBlurJob *job, ConvSpan columns, ConvRowPool *pool);

/* Returns those of row y, or NULL if the region does not weigh. They last until
 * the same `slot` of the group is used again. */
const gfloat *conv_blur_weights_row (ConvBlurWeights *self, gint y, gint slot);

/* Reads a run of some channels, of which channel i goes to
 * out + i * pitch. `weights` are the region's for that run, or NULL. */
void conv_blur_load (const ConvBlurJob *job, ConvSpan channels, ConvRect run,
    const gfloat *weights, gfloat *out, gint64 pitch);

/* Each of the next three has a function that says how much of the pool it
 * takes.
 */

/* Makes some of the cells. */
gboolean conv_blur_reduce (
    const ConvBlurJob *job, ConvRect cells, ConvRowPool *pool, GError **error);
gsize conv_blur_reduce_bytes (const ConvBlurJob *job, ConvRect cells);

/* Takes a run of each blurred term. */
typedef struct {
  void (*func) (gconstpointer data, ConvRect run, const gfloat *const *terms);
  gconstpointer data;
} ConvBlurSink;

/* Makes a window of the blurred picture from the cells. */
gboolean conv_blur_expand (const ConvBlurJob *job, ConvRect window,
    ConvBlurSink sink, ConvRowPool *pool, GError **error);
gsize conv_blur_expand_bytes (const ConvBlurJob *job, ConvRect window);

/* Writes a window of the output, by way of that. */
gboolean conv_blur_finish (
    const ConvBlurJob *job, ConvRect window, ConvRowPool *pool, GError **error);
gsize conv_blur_finish_bytes (const ConvBlurJob *job, ConvRect window);
