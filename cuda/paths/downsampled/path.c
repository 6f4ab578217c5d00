/* SPDX-License-Identifier: MIT */

/* Wide blurs on a downsampled picture. One launch
 * reads the frame and one writes it, with any color step, weight and small
 * kernel. Two small ones between them filter the cells. */

#include "cuda/common/scratch.h"
#include "cuda/paths/downsampled/grid.h"
#include "cuda/paths/downsampled/launch.h"
#include "cuda/paths/downsampled/tiles.h"

/* In pixels of the frame. Shorter taps leave too few cells, and other kernels
 * are faster at them. */
#define MIN_RADIUS 49

/* From cells of this size, larger ones do not repay the search for their taps.
 */
#define GOOD_ENOUGH_SHIFT 2

/* In floats. It halves the bank conflicts of a warp's patches. */
#define WINDOW_PADDING 12

#define ALL_FORMS CONV_STRIP_COUNT_FORMS (CONV_STRIP_ALL_FORMS)

G_STATIC_ASSERT (1 << CONV_DOWNSAMPLED_MAX_SHIFT == CONV_STRIP_STEP);

extern const ConvCudaImage conv_downsampled_images[];

typedef ConvDownsampledState State;
typedef ConvDownsampledBlur Blur;

static void
reset (ConvCudaState *state)
{
  State *self = (State *) state;

  conv_strip_reset (state);
  self->grid_floats = self->filtered_floats = 0;
  self->is_uploaded = FALSE;
  if (!self->taps)
    self->taps = g_array_new (FALSE, TRUE, sizeof (gfloat));
  g_array_set_size (self->taps, 0);
}

static gboolean
is_wide (const ConvOperation *op)
{
  const ConvGrid *grid = &op->grid;
  const ConvSize reach =
      conv_extent_reach (conv_filter_extent (op->channels[0].filters.at));

  return MAX (reach.width << grid->x_shift,
             reach.height << (grid->y_shift + grid->field_shift)) >= MIN_RADIUS;
}

static void
describe_reading (Blur *blur, const ConvStripPiece *piece, gint most_bytes)
{
  ConvReduceParams params = { .grid = blur->grid };

  while (conv_downsampled_lay_out_tile (&params) > most_bytes &&
      params.grid.n_terms > 1)
    params.grid.n_terms--;
  blur->terms_at_once = params.grid.n_terms;
  blur->reading = (ConvCudaLaunch) { .threads = CONV_DOWNSAMPLED_THREADS,
    .shared_bytes = conv_downsampled_lay_out_tile (&params) };
  /* The other forms reduce all their terms. */
  g_snprintf (blur->reading.kernel, sizeof blur->reading.kernel, "reduce_%s",
      conv_strip_name_form (
          piece, blur->terms_at_once < blur->grid.n_terms ? 1 : ALL_FORMS));
}

static void
describe_writing (Blur *blur, ConvStripPiece *piece)
{
  const gint bytes =
      conv_strip_piece_lay_out (piece, CONV_DOWNSAMPLED_WIDTH, WINDOW_PADDING);
  const gboolean has_kernel = piece->kernel_radius > 0;
  const gchar *mix = piece->source_terms ? "source_" : "";

  blur->writing = (ConvCudaLaunch) { .threads = CONV_DOWNSAMPLED_THREADS,
    .shared_bytes = has_kernel || piece->source_terms ? bytes : 0 };
  g_snprintf (blur->writing.kernel, sizeof blur->writing.kernel, "expand_%s%s",
      has_kernel ? "kernel_" : mix,
      conv_strip_name_form (piece,
          has_kernel ? CONV_STRIP_COUNT_FORMS (CONV_STRIP_SINGLE_FORMS)
                     : ALL_FORMS));
}

/* Scales the taps so that filtered values fit in halves. Returns the power of
 * two that undoes it. */
static gdouble
normalize (ConvDownsampledAxis *axis, const ConvTaps *exact)
{
  gint exponent = 0;

  frexp (conv_taps_absolute_sum (exact) * 0.75, &exponent);
  for (gint i = 0; i < axis->count; i++)
    axis->taps[i] = ldexpf (axis->taps[i], -exponent);
  return ldexp (1, exponent);
}

/* Describes the piece behind the others. */
static void
describe (State *self, const ConvSteps *steps, ConvDownsampledTaps *taps)
{
  ConvStripHostPiece *host = &self->parent.pieces[self->parent.n_pieces];
  ConvStripPiece *piece = &host->params;
  Blur *blur = &self->blurs[self->parent.n_pieces];
  ConvStripWish wish = conv_strip_wish (steps);

  wish.alpha_floor = taps->alpha_floor;
  wish.blur_scale = normalize (&taps->across, steps->blur->across) *
      normalize (&taps->down, steps->blur->down);
  conv_strip_piece_describe (host, steps, &wish);
  *blur = (Blur) { conv_downsampled_grid_describe (
      piece, taps, conv_downsampled_allows_halves (steps, taps) ? 1 : 2) };
  describe_reading (blur, piece, self->parent.parent.device->max_shared_bytes);
  describe_writing (blur, piece);
}

static gboolean
reserve_memory (State *self, const gchar **reason)
{
  const ConvCudaState *state = &self->parent.parent;
  const ConvStripPiece *piece =
      &self->parent.pieces[self->parent.n_pieces].params;
  Blur *blur = &self->blurs[self->parent.n_pieces];

  conv_downsampled_grid_place (&blur->grid, piece);

  const gsize floats =
      self->grid_floats + conv_downsampled_grid_lay_out (&blur->grid, NULL);
  const gsize filtered = self->filtered_floats +
      conv_downsampled_grid_lay_out_filtered (&blur->grid, NULL);

  if ((conv_downsampled_borrows (state, self->parent.n_pieces + 1, floats)
              ? filtered
              : floats) *
              sizeof (gfloat) >
          conv_cuda_scratch_limit (
              state, conv_strip_weights_bytes (state->plan)) ||
      MAX (blur->reading.shared_bytes, blur->writing.shared_bytes) >
          state->device->max_shared_bytes)
    return conv_decline (
        reason, "cells that are accurate enough would take too much memory");
  self->grid_floats = floats;
  self->filtered_floats = filtered;
  blur->has_tile_set = conv_tile_set_has_room (
      blur->grid.across.n_tiles, blur->grid.down.n_tiles);
  return TRUE;
}

static guint
add_taps (GArray *pool, const ConvDownsampledAxis *axis)
{
  const guint first = pool->len;

  g_array_append_vals (pool, axis->taps, axis->count);
  g_array_set_size (
      pool, conv_round_up ((gint) pool->len, CONV_PASS_TAP_GROUP));
  return first;
}

static gboolean
accept (ConvCudaState *state, const ConvOperation *op, const gchar **reason)
{
  State *self = (State *) state;
  Blur *blur = &self->blurs[self->parent.n_pieces];
  ConvSteps steps;
  ConvDownsampledTaps taps;

  if (op->n_computed == 0)
    return conv_strip_accept_constants (&self->parent, op, reason);
  if (!is_wide (op))
    return conv_decline (reason, "it takes only wide blurs");
  if (!conv_strip_find_steps (&self->parent, op, &steps, reason))
    return FALSE;
  if (!conv_downsampled_fit (&steps, &taps))
    return conv_decline (reason, "downsampling would not be accurate enough");
  if (MAX (taps.across.shift, taps.down.shift) < GOOD_ENOUGH_SHIFT)
    conv_downsampled_coarsen (&steps, &taps);
  describe (self, &steps, &taps);
  if (!reserve_memory (self, reason))
    return FALSE;
  blur->first_taps[0] = add_taps (self->taps, &taps.across);
  blur->first_taps[1] = add_taps (self->taps, &taps.down);
  state->halo =
      conv_size_max (state->halo, conv_downsampled_halo (&steps, &taps));
  conv_strip_add_piece (&self->parent, &steps);
  return TRUE;
}

static void
free_state (ConvCudaState *state)
{
  State *self = (State *) state;

  conv_strip_free (state);
  conv_cuda_upload_clear (&self->upload, state->device);
  conv_cuda_upload_clear (&self->fragments, state->device);
  g_clear_pointer (&self->taps, g_array_unref);
}

const ConvCudaPath conv_cuda_path_downsampled = {
  .parent = {
    .name = "downsampled",
    .handles = CONV_STRIP_FEATURES,
    .weighs_cheaply = CONV_WEIGHT_ALPHA | CONV_WEIGHT_REGION,
  },
  .images = conv_downsampled_images,
  .state_size = sizeof (State),
  .alignment = CONV_STRIP_ALIGNMENTS,
  .follows_mask = TRUE,
  .accept = accept,
  .launch = conv_downsampled_launch,
  .reset = reset,
  .free = free_state,
};
