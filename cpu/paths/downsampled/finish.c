/* SPDX-License-Identifier: MIT */

/* From the blurred terms to the output, perhaps through a small kernel. That
 * needs its own border around the blurred picture, so a tile is first kept
 * whole. */

#include <string.h>

#include "core/picture/pitch.h"
#include "cpu/paths/downsampled/blur.h"

#define MARGIN CONV_SMALL_KERNEL_RADIUS

typedef struct {
  const ConvBlurJob *job;
  const ConvBlur *blur;
  ConvRect window;
  ConvRect needed; /* what the kernel reads of the blurred picture */
  gint origin;     /* the position at which a kept row starts */
  gint64 pitch;
  /* The rows of that, and then one of the zero border. Each has all terms. */
  gfloat *kept;
  gfloat *sums, *cross, *alpha; /* a row; the first two for each term */
} Finisher;

/* `terms` and `cross` are by term. `alpha` is a row of alpha if that is kept.
 */
static void
store_terms (const ConvBlurJob *job, ConvRect run, const gfloat *const *terms,
    const gfloat *const *cross, gfloat *alpha)
{
  const ConvBlur *blur = job->blur;
  ConvStoreValues values[CONV_MAX_CHANNELS] = { 0 };

  for (gint i = 0; i < blur->n_blurred; i++) {
    const gint divisor =
        i < blur->alpha_term ? blur->alpha_term : blur->region_term;

    values[i] = (ConvStoreValues) { terms[i], cross ? cross[i] : NULL,
      divisor == CONV_NO_TERM ? NULL : terms[divisor] };
  }
  if (blur->n_blurred < blur->op->n_computed) {
    conv_blur_load (job, (ConvSpan) { blur->n_blurred, blur->op->n_computed },
        run, NULL, alpha, 0);
    values[blur->n_blurred].in = alpha;
  }
  conv_channels_store (&job->channels, run.x, run.y, run.width, values);
}

static void
store_run (gconstpointer data, ConvRect run, const gfloat *const *terms)
{
  const Finisher *self = data;

  store_terms (self->job, run, terms, NULL, self->alpha);
}

static ConvSpan
find_needed (const ConvBlur *blur, gint first, gint count, gint length)
{
  return conv_span_through_border (
      (ConvSpan) { first - MARGIN, first + count + MARGIN }, blur->border,
      length);
}

static Finisher
lay_out (const ConvBlurJob *job, ConvRect window, ConvRowPool *pool)
{
  const ConvBlur *blur = job->blur;
  Finisher self = { job, blur, window, window, window.x - CONV_WORK_PADDING,
    conv_work_pitch (window.width + 3 * CONV_WORK_PADDING) };

  self.alpha = conv_row_pool_take (pool, self.pitch);
  if (blur->kernel.count == 0)
    return self;

  const ConvSpan x =
      find_needed (blur, window.x, window.width, blur->op->in.width);
  const ConvSpan y =
      find_needed (blur, window.y, window.height, blur->op->in.height);
  const gint64 row = self.pitch * blur->n_terms;

  self.needed =
      (ConvRect) { x.begin, y.begin, x.end - x.begin, y.end - y.begin };
  self.kept = conv_row_pool_take (pool, row * (self.needed.height + 1));
  self.sums = conv_row_pool_take (pool, row);
  self.cross = conv_row_pool_take (pool, row);
  return self;
}

static gfloat *
find_kept (const Finisher *self, gint term, gint x, gint y)
{
  const gint row = y == CONV_OUTSIDE ? self->needed.height : y - self->needed.y;

  return self->kept + self->pitch * (row * self->blur->n_terms + term) +
      (x - self->origin);
}

static void
keep_run (gconstpointer data, ConvRect run, const gfloat *const *terms)
{
  const Finisher *self = data;

  for (gint i = 0; i < self->blur->n_terms; i++)
    memcpy (find_kept (self, i, run.x, run.y), terms[i],
        run.width * sizeof (gfloat));
}

static void
extend_term (const Finisher *self, gint term)
{
  const ConvBlur *blur = self->blur;
  const ConvRect window = self->window;

  conv_fill_floats (find_kept (self, term, self->origin, CONV_OUTSIDE),
      blur->beyond[term], (gint) self->pitch);
  for (gint i = 0; i < 2 * MARGIN; i++) {
    const gint x = window.x - MARGIN + i + (i < MARGIN ? 0 : window.width);
    const gint inside =
        conv_border_position (blur->border, x, blur->op->in.width);

    for (gint y = self->needed.y; y < self->needed.y + self->needed.height; y++)
      *find_kept (self, term, x, y) = inside == CONV_OUTSIDE
          ? blur->beyond[term]
          : *find_kept (self, term, inside, y);
  }
}

/* Returns the term's row of `out`. */
static const gfloat *
convolve_row (const Finisher *self, const ConvSmallKernel *kernel, gint term,
    gint y, gfloat *out)
{
  const ConvBlur *blur = self->blur;
  gconstpointer sources[G_N_ELEMENTS (kernel->weights)];

  for (gint i = 0; i < kernel->count; i++)
    sources[i] = find_kept (self, term, self->window.x + kernel->offsets[i].x,
        conv_border_position (
            blur->border, y + kernel->offsets[i].y, blur->op->in.height));
  self->job->job->dsp->mac[CONV_NUMBER_FLOAT32](out + term * self->pitch,
      sources, kernel->weights, kernel->count, self->window.width, FALSE);
  return out + term * self->pitch;
}

static void
write_row (const Finisher *self, gint y)
{
  const ConvBlur *blur = self->blur;
  const gfloat *terms[CONV_BLUR_MAX_TERMS] = { NULL };
  const gfloat *cross[CONV_BLUR_MAX_TERMS] = { NULL };

  for (gint i = 0; i < blur->n_terms; i++) {
    const gboolean is_convolved = (blur->convolved & 1U << i) != 0;

    terms[i] = is_convolved
        ? convolve_row (self, &blur->kernel, i, y, self->sums)
        : find_kept (self, i, self->window.x, y);
    if (is_convolved && i < blur->n_blurred &&
        blur->op->channels[i].finish.response == CONV_RESPONSE_MAGNITUDE)
      cross[i] = convolve_row (self, &blur->cross, i, y, self->cross);
  }
  store_terms (self->job,
      (ConvRect) { self->window.x, y, self->window.width, 1 }, terms, cross,
      self->alpha);
}

gsize
conv_blur_finish_bytes (const ConvBlurJob *job, ConvRect window)
{
  ConvRowPool pool = { 0 };
  const Finisher self = lay_out (job, window, &pool);

  return pool.floats * sizeof (gfloat) +
      conv_blur_expand_bytes (job, self.needed);
}

gboolean
conv_blur_finish (
    const ConvBlurJob *job, ConvRect window, ConvRowPool *pool, GError **error)
{
  const Finisher self = lay_out (job, window, pool);

  if (!self.kept)
    return conv_blur_expand (
        job, window, (ConvBlurSink) { store_run, &self }, pool, error);
  if (!conv_blur_expand (
          job, self.needed, (ConvBlurSink) { keep_run, &self }, pool, error))
    return FALSE;
  for (gint i = 0; i < self.blur->n_terms; i++)
    extend_term (&self, i);
  for (gint y = window.y; y < window.y + window.height; y++)
    write_row (&self, y);
  return TRUE;
}
