/* SPDX-License-Identifier: MIT */

/* Wide blurs on a downsampled picture, in float32, on every card. One launch
 * reads the frame and one writes it, with any color step, weight and small
 * kernel. Two small ones between them filter the cells. */

#include "cuda/common/scratch.h"
#include "cuda/paths/downsampled/direct.h"
#include "cuda/paths/downsampled/grid.h"
#include "cuda/paths/downsampled/launch.h"
#include "cuda/paths/downsampled/tiles.h"

/* In pixels of the frame. Shorter taps leave too few cells, and other kernels
 * are faster at them. */
#define MIN_RADIUS 25
#define MIN_RADIUS_WITH_TENSOR_CORES 49

/* More shared memory than this leaves too few blocks resident. */
#define USUAL_REDUCE_BYTES (40 << 10)
#define USUAL_LINE_BYTES (24 << 10)
#define MOST_EXPAND_STEPS 8

/* The direct kernels' sums drift by up to a millionth of the amplitude. Their
 * halves hold twice a term's range, and a weighted code to 11 bits. */
#define MOST_DIRECT_CODES 40000
#define MOST_DIRECT_WEIGHTED_CODES 160
#define MOST_DIRECT_TAP_SUM 1.5

G_STATIC_ASSERT (1 << CONV_DOWNSAMPLED_MAX_SHIFT == CONV_DOWNSAMPLED_RUN);

extern const unsigned long long conv_downsampled_fatbin[];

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
is_wide (const ConvCudaDevice *device, const ConvOperation *op)
{
  const ConvGrid *grid = &op->grid;
  const ConvSize reach =
      conv_extent_reach (conv_filter_extent (op->channels[0].filters.at));

  return MAX (reach.width << grid->x_shift,
             reach.height << (grid->y_shift + grid->field_shift)) >=
      (device->has_tensor_cores ? MIN_RADIUS_WITH_TENSOR_CORES : MIN_RADIUS);
}

static gint
count_line_bytes (const Blur *blur, gint steps)
{
  return blur->grid.n_terms * CONV_EXPAND_PITCH * (gint) sizeof (gfloat) *
      conv_downsampled_count_lines (
          steps + blur->pace.warm_up, blur->grid.down.shift);
}

static gint
count_teams (const ConvStripPiece *piece)
{
  return piece->kernel_radius > 0 ? piece->source.n_terms : 1;
}

static const gchar *
name_finish (const ConvStripPiece *piece)
{
  if (piece->kernel_radius > 0)
    return "_kernel";
  return piece->source.has_alpha || piece->source.has_region ? "_weights" : "";
}

static const gchar *
name_source (const ConvStripPiece *piece)
{
  if (piece->uses_source && piece->source.has_map)
    return "_maps";
  return piece->uses_source && piece->kernel_radius == 0 ? "_source" : "";
}

/* With a kernel, a team of threads takes each term. */
static void
describe_writing (Blur *blur, ConvStripPiece *piece, gint most_bytes)
{
  const gboolean has_kernel = piece->kernel_radius > 0;
  const gint rows = has_kernel ? CONV_STRIP_STEP : CONV_EXPAND_ROWS;
  ConvStripPace *pace = &blur->pace;

  conv_strip_piece_lay_out (piece, CONV_STRIP_WIDTH, rows);
  *pace =
      (ConvStripPace) { has_kernel, rows / CONV_STRIP_STEP, MOST_EXPAND_STEPS };
  while (pace->most > pace->multiple &&
      count_line_bytes (blur, pace->most) >
          MIN (USUAL_LINE_BYTES * count_teams (piece),
              most_bytes - piece->path_memory))
    pace->most -= pace->multiple;
  blur->writing.threads = CONV_STRIP_WIDTH * count_teams (piece);
  blur->writing.shared_bytes =
      piece->path_memory + count_line_bytes (blur, pace->most);
  g_snprintf (blur->writing.kernel, sizeof blur->writing.kernel, "expand%s%s",
      name_finish (piece), name_source (piece));
}

static gint
count_reduce_bytes (const Blur *blur, const ConvStripPiece *piece, gint steps)
{
  return steps * piece->tile_bytes +
      blur->grid.n_terms * CONV_REDUCE_PITCH * (gint) sizeof (gfloat) *
      conv_downsampled_count_lines (steps, blur->grid.down.shift);
}

static const gchar *
name_pixels (gint step, gboolean has_words)
{
  if (conv_direct_count_slots (step, has_words) == 4)
    return "four";
  return has_words ? "words" : "bytes";
}

/* Returns the steps of a tile. */
static gint
describe_reading (Blur *blur, const ConvStripPiece *piece)
{
  const ConvDirectSource *direct = &blur->direct_source;
  const gint steps =
      count_reduce_bytes (blur, piece, 4) <= USUAL_REDUCE_BYTES ? 4 : 2;
  ConvCudaLaunch *launch = &blur->reading;

  if (direct->step > 0) {
    *launch = (ConvCudaLaunch) { .threads = 32 };
    g_snprintf (launch->kernel, sizeof launch->kernel, "direct_reduce_%s%s",
        name_pixels (direct->step, direct->has_words),
        direct->has_alpha ? "_alpha" : "");
    return CONV_DIRECT_TILE_STEPS;
  }
  *launch = (ConvCudaLaunch) { .threads = CONV_DOWNSAMPLED_THREADS,
    .shared_bytes = count_reduce_bytes (blur, piece, steps) };
  g_snprintf (launch->kernel, sizeof launch->kernel, "reduce%s_steps%d",
      piece->source.has_map ? "_maps" : "", steps);
  return steps;
}

static void
describe_direct_writing (Blur *blur)
{
  const ConvDirectTarget *direct = &blur->direct_target;
  const gchar *alpha = direct->has_alpha ? "_alpha" : "";

  blur->grid.is_split = TRUE;
  blur->writing = (ConvCudaLaunch) { .threads = CONV_DOWNSAMPLED_THREADS };
  g_snprintf (blur->writing.kernel, sizeof blur->writing.kernel,
      "direct_expand_%s%s", name_pixels (direct->step, direct->has_words),
      direct->has_source ? "_source" : alpha);
}

static gboolean
may_be_direct (const ConvSteps *steps)
{
  return conv_steps_promised_codes (steps) <=
      (conv_steps_have_weights (steps) ? MOST_DIRECT_WEIGHTED_CODES
                                       : MOST_DIRECT_CODES) &&
      conv_taps_absolute_sum (steps->blur->across) *
          conv_taps_absolute_sum (steps->blur->down) <=
      MOST_DIRECT_TAP_SUM;
}

/* Describes the piece behind the others. */
static void
describe (State *self, const ConvSteps *steps, const ConvDownsampledTaps *taps)
{
  ConvStripHostPiece *host = &self->parent.pieces[self->parent.n_pieces];
  ConvStripPiece *piece = &host->params;
  Blur *blur = &self->blurs[self->parent.n_pieces];
  ConvStripWish wish = conv_strip_wish (&self->parent, steps);

  wish.alpha_floor = taps->alpha_floor;
  wish.has_ties = taps->across.shift == 0 && taps->down.shift == 0;
  conv_strip_piece_describe (host, steps, &wish);
  *blur = (Blur) { conv_downsampled_grid_describe (piece, taps),
    .may_be_direct = may_be_direct (steps) };
  describe_writing (blur, piece, self->parent.parent.device->max_shared_bytes);
  if (blur->may_be_direct)
    blur->direct_source =
        conv_direct_describe_source (host, steps->plan, &blur->grid);
  conv_downsampled_grid_set_tiles (&blur->grid, describe_reading (blur, piece));
  piece->target.window =
      conv_grid_window (&steps->op->grid, conv_layout_rect (&steps->plan->out));
}

/* Constants that join the piece later may yet allow it. */
static void
try_direct_writing (State *self, gint index)
{
  Blur *blur = &self->blurs[index];

  if (blur->may_be_direct)
    blur->direct_target = conv_direct_describe_target (
        &self->parent.pieces[index].params, &blur->grid);
  if (blur->direct_target.step > 0)
    describe_direct_writing (blur);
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
accept_constants (State *self, const ConvOperation *op, const gchar **reason)
{
  if (!conv_strip_accept_constants (&self->parent, op, reason))
    return FALSE;
  try_direct_writing (self, self->parent.n_pieces - 1);
  return TRUE;
}

static gboolean
accept (ConvCudaState *state, const ConvOperation *op, const gchar **reason)
{
  State *self = (State *) state;
  Blur *blur = &self->blurs[self->parent.n_pieces];
  ConvSteps steps;
  ConvDownsampledTaps taps;

  if (op->n_computed == 0)
    return accept_constants (self, op, reason);
  if (!is_wide (state->device, op))
    return conv_decline (reason, "it takes only wide blurs");
  if (!conv_strip_find_steps (&self->parent, op, &steps, reason))
    return FALSE;
  if (!conv_downsampled_fit (&steps, &taps))
    return conv_decline (reason, "downsampling would not be accurate enough");
  describe (self, &steps, &taps);
  try_direct_writing (self, self->parent.n_pieces);
  if (!reserve_memory (self, reason))
    return FALSE;
  blur->first_taps[0] = add_taps (self->taps, &taps.across);
  blur->first_taps[1] = add_taps (self->taps, &taps.down);
  state->halo =
      conv_size_max (state->halo, conv_downsampled_halo (&steps, &taps));
  conv_strip_add_pieces (&self->parent, 1, &steps);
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
  .fatbin = conv_downsampled_fatbin,
  .state_size = sizeof (State),
  .alignment = { CONV_STRIP_ALIGNMENT, CONV_STRIP_ALIGNMENT },
  .follows_mask = TRUE,
  .accept = accept,
  .launch = conv_downsampled_launch,
  .reset = reset,
  .free = free_state,
};
