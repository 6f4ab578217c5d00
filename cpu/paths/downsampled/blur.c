/* SPDX-License-Identifier: MIT */

#include "cpu/paths/downsampled/blur.h"

#include <string.h>

#include "core/picture/pitch.h"
#include "cpu/weights.h"

G_STATIC_ASSERT (1 << CONV_DOWNSAMPLED_MAX_SHIFT <= CONV_MOST_PHASES);
G_STATIC_ASSERT (CONV_SPLINE_CELLS == CONV_MOST_MIXED);

/* A border that is the same all the way out needs one value that lies wholly in
 * it, on each side. */
static ConvSpan
find_distinct (ConvBorder border, gint cells)
{
  return border == CONV_BORDER_REPLICATE || border == CONV_BORDER_ZERO
      ? (ConvSpan) { -CONV_SPLINE_CELLS, cells + 1 }
      : (ConvSpan) { G_MININT, G_MAXINT };
}

static void
init_axis (ConvBlurAxis *axis, const ConvDownsampledAxis *fitted, gfloat gain)
{
  const gint cell = 1 << fitted->shift;

  *axis = (ConvBlurAxis) { fitted->shift, cell, fitted->first, fitted->count };
  for (gint i = 0; i < cell * CONV_SPLINE_CELLS; i++)
    axis->by_phase[i % cell][i / cell] = axis->by_back[i / cell][i % cell] =
        conv_spline_weight (cell, i % cell, i / cell);
  for (gint i = 0; i < fitted->count; i++)
    axis->padded_taps[CONV_BLUR_GROUP - 1 + i] = gain * fitted->taps[i];
}

static void
describe_weights (ConvBlur *blur, gdouble alpha_floor)
{
  const ConvOperation *op = blur->op;

  blur->alpha_term = blur->region_term = CONV_NO_TERM;
  if (op->features & CONV_FEATURE_ALPHA_WEIGHTS) {
    const gint alpha = op->channels[0].source.alpha;

    blur->alpha_term = op->n_computed - 1;
    blur->beyond[blur->alpha_term] = blur->alpha_floor =
        (gfloat) (alpha_floor * blur->plan->in.components[alpha].coding.max);
  }
  if (op->features & CONV_FEATURE_REGION_WEIGHTS) {
    blur->region_term = blur->n_terms++;
    blur->beyond[blur->region_term] = 1;
    blur->convolved |= (blur->convolved & 1) << blur->region_term;
  }
}

/* `filter` may be NULL. */
static void
list_taps (ConvSmallKernel *kernel, const ConvFilter *filter)
{
  g_autoptr (ConvTaps) taps = filter ? conv_filter_to_taps (filter) : NULL;

  for (gint i = 0; taps && i < conv_taps_count (taps); i++) {
    if (i > 0 && taps->weights[i] == 0)
      continue;
    kernel->offsets[kernel->count] =
        (ConvPoint) { taps->left + i % taps->columns,
          taps->top + i / taps->columns };
    kernel->weights[kernel->count++] = (gfloat) taps->weights[i];
  }
}

void
conv_blur_init (
    ConvBlur *blur, const ConvSteps *steps, const ConvDownsampledTaps *taps)
{
  const ConvSize in = steps->op->in;

  *blur = (ConvBlur) {
    .plan = steps->plan,
    .op = steps->op,
    .border = steps->border,
    .source_gain = steps->blur->source_gain,
    .n_blurred = __builtin_popcount (steps->blurred),
  };
  blur->n_terms = blur->n_blurred;
  init_axis (&blur->across, &taps->across, 1);
  init_axis (&blur->down, &taps->down, steps->blur->gain);
  blur->across.distinct = find_distinct (
      blur->border, conv_divide_up (in.width, blur->across.cell));
  blur->down.distinct =
      find_distinct (blur->border, conv_divide_up (in.height, blur->down.cell));
  list_taps (&blur->kernel, steps->kernel);
  list_taps (&blur->cross, steps->cross);
  blur->convolved = steps->convolved;
  describe_weights (blur, taps->alpha_floor);
}

ConvSpan
conv_blur_filtered (const ConvBlurAxis *axis, gint first, gint count)
{
  return (ConvSpan) { (first >> axis->shift) - CONV_SPLINE_OVERLAP,
    ((first + count - 1) >> axis->shift) + 1 };
}

ConvSpan
conv_blur_filtered_rows (const ConvBlur *blur, ConvRect samples)
{
  const ConvSpan rows =
      conv_blur_filtered (&blur->down, samples.y, samples.height);

  return (ConvSpan) { rows.begin & -CONV_BLUR_GROUP,
    conv_round_up (rows.end, CONV_BLUR_GROUP) };
}

ConvSpan
conv_blur_reduced (const ConvBlurAxis *axis, ConvSpan filtered)
{
  return (ConvSpan) {
    conv_blur_nearest (axis, filtered.begin + axis->first),
    conv_blur_nearest (axis, filtered.end + axis->first + axis->count - 2) + 1,
  };
}

ConvRect
conv_blur_cells (const ConvBlur *blur, ConvRect window)
{
  const gint margin = blur->kernel.count > 0 ? CONV_SMALL_KERNEL_RADIUS : 0;
  const ConvRect samples = { window.x - margin, window.y - margin,
    window.width + 2 * margin, window.height + 2 * margin };
  const ConvSpan x = conv_blur_reduced (&blur->across,
      conv_blur_filtered (&blur->across, samples.x, samples.width));
  const ConvSpan y =
      conv_blur_reduced (&blur->down, conv_blur_filtered_rows (blur, samples));

  return (ConvRect) { x.begin, y.begin, x.end - x.begin, y.end - y.begin };
}

/* The splines reach further than the taps, and alpha gets a floor that hides
 * it. Where the plan has no floor, the colors get none and so stay black. */
static void
raise_floor (ConvBlurJob *self)
{
  const ConvBlur *blur = self->blur;
  ConvFinish *finish = &self->channels.stores[blur->alpha_term].finish;

  for (gint i = 0; blur->plan->has_alpha_floor && i < blur->alpha_term; i++)
    self->channels.loads[i].alpha_floor = blur->alpha_floor;
  self->channels.loads[blur->alpha_term].offset = blur->alpha_floor;
  finish->bias -= finish->gain * blur->alpha_floor;
}

void
conv_blur_bind (ConvBlurJob *self, const ConvBlur *blur, const ConvCpuJob *job)
{
  *self = (ConvBlurJob) { blur, job };
  conv_channels_bind (&self->channels, blur->plan, blur->op, job);
  if (blur->alpha_term != CONV_NO_TERM)
    raise_floor (self);
}

ConvBlurWeights
conv_blur_weights_new (
    const ConvBlurJob *job, ConvSpan columns, ConvRowPool *pool)
{
  const gint width = columns.end - columns.begin;
  const gint64 pitch =
      job->blur->region_term == CONV_NO_TERM ? 0 : conv_work_pitch (width);
  ConvBlurWeights self = { job, { columns.begin, 0, width, 0 } };

  self.in_band = conv_row_pool_take (pool, CONV_NEAR_TILE_HEIGHT * pitch);
  self.kept = conv_row_pool_take (pool, CONV_BLUR_GROUP * pitch);
  return self;
}

const gfloat *
conv_blur_weights_row (ConvBlurWeights *self, gint y, gint slot)
{
  const ConvBlur *blur = self->job->blur;
  ConvRect *band = &self->band;
  const gint64 pitch = conv_work_pitch (band->width);

  if (blur->region_term == CONV_NO_TERM)
    return NULL;
  if (y < band->y || y >= band->y + band->height) {
    band->y = y & -CONV_NEAR_TILE_HEIGHT;
    band->height = MIN (CONV_NEAR_TILE_HEIGHT, blur->op->in.height - band->y);
    conv_cpu_weigh (self->job->job->mask,
        &(ConvWeightPlane) { self->in_band, pitch, *band, blur->op->grid });
  }
  return memcpy (self->kept + slot * pitch,
      self->in_band + (y - band->y) * pitch, band->width * sizeof (gfloat));
}

void
conv_blur_load (const ConvBlurJob *job, ConvSpan channels, ConvRect run,
    const gfloat *weights, gfloat *out, gint64 pitch)
{
  ConvLoadRow row = { job->channels.loads + channels.begin,
    channels.end - channels.begin, run.x, run.y };

  for (gint i = channels.begin; i < channels.end; i++) {
    row.regions[i - channels.begin] = i < job->blur->n_blurred ? weights : NULL;
    row.out[i - channels.begin] = out + i * pitch;
  }
  job->job->dsp->load (&row, run.width);
}
