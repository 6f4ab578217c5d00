/* SPDX-License-Identifier: MIT */

#include "cuda/paths/downsampled/launch.h"

#include "cuda/common/scratch.h"
#include "cuda/paths/downsampled/fragments.h"
#include "cuda/paths/downsampled/grid.h"
#include "cuda/paths/downsampled/tiles.h"

#define MAX_PIECES CONV_DOWNSAMPLED_MAX_PIECES

G_STATIC_ASSERT (sizeof (ConvReduceParams) <= CONV_CUDA_MAX_PARAM_BYTES);
G_STATIC_ASSERT (sizeof (ConvExpandParams) <= CONV_CUDA_MAX_PARAM_BYTES);

/* Pieces that are filtered together. One that has nothing to do has an empty
 * grid. */
typedef struct {
  ConvDownsampledState *state;
  const ConvCudaJob *job;
  gint first, count; /* of the state's pieces */
  const ConvDownsampledBlur *blurs;
  const ConvStripHostPiece *pieces;
  ConvPassParams passes;
} Batch;

static gboolean
is_blurred (const Batch *batch, gint index)
{
  return batch->passes.grids[index].n_terms > 0;
}

static void
mark_tiles (Batch *batch, gint index)
{
  const ConvStripHostPiece *piece = &batch->pieces[index];
  ConvDownsampledGrid *grid = &batch->passes.grids[index];
  ConvTileSet *set = &batch->passes.tiles[index];

  if (piece->params.source.has_region) {
    grid->set_use = CONV_TILES_NEAR_SHAPES;
    conv_tiles_mark_uneven (set, batch->job->weights, &piece->op->grid, grid);
  } else if (conv_tiles_can_skip (batch->job->mask)) {
    grid->set_use = CONV_TILES_TO_READ;
    conv_tiles_mark_read (set, batch->job->mask, &piece->op->grid, grid);
  }
}

static void
lay_out_grids (Batch *batch, gboolean borrows)
{
  const gfloat *taps = (gpointer) batch->state->upload.buffer.data;
  const ConvSplineFragments *splines =
      (gpointer) batch->state->fragments.buffer.data;
  gfloat *filtered = (gpointer) batch->job->scratch->data;
  gfloat *memory =
      borrows ? (gpointer) batch->job->blend->residuals.data : filtered;

  for (gint i = 0; i < batch->count; i++) {
    const ConvDownsampledBlur *blur = &batch->blurs[i];
    const ConvStripPiece *piece = &batch->pieces[i].params;
    ConvDownsampledGrid *grid = &batch->passes.grids[i];

    if (conv_rect_is_empty (piece->target.window))
      continue;
    *grid = blur->grid;
    grid->across.taps = taps + blur->first_taps[0];
    grid->down.taps = taps + blur->first_taps[1];
    grid->across.spline = &splines[grid->across.shift];
    grid->down.spline = &splines[grid->down.shift];
    conv_downsampled_grid_place (grid, piece);
    memory += conv_downsampled_grid_lay_out (grid, memory);
    if (borrows)
      filtered += conv_downsampled_grid_lay_out_filtered (grid, filtered);
    if (blur->has_tile_set)
      mark_tiles (batch, i);
  }
}

/* For the piece that the z axis selects with `index`. */
static void
widen (ConvCudaLaunch *launch, gint index, ConvSize grid, gint shared_bytes)
{
  launch->grid[0] = MAX (launch->grid[0], grid.width);
  launch->grid[1] = MAX (launch->grid[1], grid.height);
  launch->grid[2] = index + 1;
  launch->shared_bytes = MAX (launch->shared_bytes, shared_bytes);
}

static gboolean
send (const Batch *batch, const ConvCudaLaunch *launch, gpointer params,
    GError **error)
{
  return launch->grid[0] == 0 ||
      conv_cuda_module_launch (
          &batch->state->parent.parent.module, launch, params, error);
}

/* Leaves a launch only that many of the blurred terms, from `first` on. */
static void
select_terms (ConvReduceParams *params, gint first, gint count)
{
  ConvStripSource *source = &params->source;
  ConvDownsampledGrid *grid = &params->grid;

  grid->shares +=
      first * (conv_downsampled_count_shares (grid) / grid->n_terms);
  grid->n_terms = MIN (count, grid->n_terms - first);
  for (gint i = 0; i < source->n_terms; i++) {
    source->terms[i].picture -= first;
    if (source->terms[i].picture < 0 || source->terms[i].picture >= count)
      source->blurred_terms &= ~(1U << i);
  }
}

static gboolean
reduce_terms (const Batch *batch, gint index, gint first, GError **error)
{
  ConvStripState *state = &batch->state->parent;
  ConvReduceParams params = { batch->pieces[index].params.source,
    batch->passes.grids[index], batch->passes.tiles[index],
    state->follows_piece };
  ConvCudaLaunch launch = batch->blurs[index].reading;
  gint blocks = 0;

  if (!conv_cuda_module_count_blocks (
          &state->parent.module, &launch, &blocks, error))
    return FALSE;
  launch.grid[0] = params.grid.across.n_tiles;
  launch.grid[1] = params.grid.down.n_tiles;
  params.ahead = blocks / launch.grid[0];
  select_terms (&params, first, batch->blurs[index].terms_at_once);
  conv_downsampled_lay_out_tile (&params);
  state->follows_piece = TRUE;
  return send (batch, &launch, &params, error);
}

/* The pieces run side by side, but one starts only once all blocks of the one
 * before have. So the small planes of chroma come first. */
static gboolean
reduce (const Batch *batch, GError **error)
{
  batch->state->parent.follows_piece = FALSE;
  for (gint i = batch->count - 1; i >= 0; i--) {
    for (gint first = 0; first < batch->passes.grids[i].n_terms;
        first += batch->blurs[i].terms_at_once) {
      if (!reduce_terms (batch, i, first, error))
        return FALSE;
    }
  }
  return TRUE;
}

static gboolean
filter_cells (Batch *batch, GError **error)
{
  ConvCudaLaunch rows = { "pass_rows", .threads = CONV_DOWNSAMPLED_THREADS };
  ConvCudaLaunch columns = { "pass_columns",
    .threads = CONV_DOWNSAMPLED_THREADS };

  for (gint i = 0; i < batch->count; i++) {
    const ConvDownsampledGrid *grid = &batch->passes.grids[i];

    if (!is_blurred (batch, i))
      continue;
    widen (&rows, i,
        (ConvSize) {
            grid->n_terms * conv_downsampled_count_reduced (&grid->down),
            conv_divide_up (grid->pitch, CONV_ROW_PASS_WIDTH) },
        (CONV_ROW_PASS_WIDTH + 2 * grid->across.n_taps) *
            (gint) sizeof (gfloat));
    widen (&columns, i,
        (ConvSize) { grid->n_terms * conv_divide_up (grid->pitch, 32),
            conv_divide_up (grid->down.n_filtered, CONV_COLUMN_PASS_HEIGHT) },
        0);
  }
  return send (batch, &rows, &batch->passes, error) &&
      send (batch, &columns, &batch->passes, error);
}

static gboolean
expand (const Batch *batch, GError **error)
{
  ConvStripState *state = &batch->state->parent;

  state->follows_piece = FALSE;
  for (gint i = 0; i < batch->count; i++) {
    ConvExpandParams params;

    params.grid = batch->passes.grids[i];
    if (!conv_strip_launch (state, batch->first + i, 0, batch->job,
            batch->blurs[i].writing, &params.walk, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
upload (ConvDownsampledState *self, GError **error)
{
  const ConvCudaDevice *device = self->parent.parent.device;

  if (!self->has_fragments)
    self->has_fragments = conv_cuda_upload_send (&self->fragments, device,
        conv_spline_fragments_get (),
        CONV_SPLINE_SHIFTS * sizeof (ConvSplineFragments), error);
  if (self->has_fragments && !self->is_uploaded)
    self->is_uploaded = conv_cuda_upload_send (&self->upload, device,
        self->taps->data, self->taps->len * sizeof (gfloat), error);
  return self->is_uploaded;
}

/* This path comes first, so that frame is free until a batch's last launch. */
gboolean
conv_downsampled_borrows (
    const ConvCudaState *state, gint n_pieces, gsize grid_floats)
{
  return state->writes_residuals && n_pieces <= MAX_PIECES &&
      (gdouble) (grid_floats * sizeof (gfloat)) <=
      conv_cuda_residual_bytes (state->plan);
}

gboolean
conv_downsampled_launch (
    ConvCudaState *state, const ConvCudaJob *job, GError **error)
{
  ConvDownsampledState *self = (ConvDownsampledState *) state;
  const gboolean borrows = conv_downsampled_borrows (
      state, self->parent.n_pieces, self->grid_floats);
  const gsize floats = borrows ? self->filtered_floats : self->grid_floats;

  if (!conv_cuda_buffer_reserve (
          job->scratch, state->device, floats * sizeof (gfloat), error) ||
      !upload (self, error) || !conv_strip_bind (&self->parent, job, error))
    return FALSE;
  for (gint i = 0; i < self->parent.n_pieces; i += MAX_PIECES) {
    Batch batch = { self, job, i, MIN (self->parent.n_pieces - i, MAX_PIECES),
      &self->blurs[i], &self->parent.pieces[i] };

    lay_out_grids (&batch, borrows);
    if (!reduce (&batch, error) || !filter_cells (&batch, error) ||
        !expand (&batch, error))
      return FALSE;
  }
  return TRUE;
}
