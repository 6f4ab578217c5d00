/* SPDX-License-Identifier: MIT */

#include "cuda/paths/downsampled/launch.h"

#include "cuda/common/scratch.h"
#include "cuda/paths/downsampled/direct.h"
#include "cuda/paths/downsampled/fragments.h"
#include "cuda/paths/downsampled/grid.h"
#include "cuda/paths/downsampled/tiles.h"

#define MAX_PIECES CONV_DOWNSAMPLED_MAX_PIECES

G_STATIC_ASSERT (sizeof (ConvReduceParams) <= CONV_CUDA_MAX_PARAM_BYTES);
G_STATIC_ASSERT (sizeof (ConvExpandParams) <= CONV_CUDA_MAX_PARAM_BYTES);
G_STATIC_ASSERT (sizeof (ConvDirectReduceParams) <= CONV_CUDA_MAX_PARAM_BYTES);
G_STATIC_ASSERT (sizeof (ConvDirectExpandParams) <= CONV_CUDA_MAX_PARAM_BYTES);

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
  return launch->grid[2] == 0 ||
      conv_cuda_module_launch (
          &batch->state->parent.parent.module, launch, params, error);
}

/* Reduces the pieces among `left` that have the kernel of the first, and takes
 * them out of it. */
static gboolean
reduce_alike (const Batch *batch, guint *left, GError **error)
{
  const ConvDownsampledBlur *first = &batch->blurs[conv_first_of (*left)];
  ConvCudaLaunch launch = first->reading;
  ConvReduceParams tiled = { batch->passes };
  ConvDirectReduceParams direct = { batch->passes,
    (gpointer) batch->state->fragments.buffer.data };

  for (gint i = conv_first_of (*left); i < batch->count; i++) {
    const ConvDownsampledGrid *grid = &batch->passes.grids[i];
    const ConvStripPiece *piece = &batch->pieces[i].params;

    if (!(*left >> i & 1) ||
        !g_str_equal (batch->blurs[i].reading.kernel, launch.kernel))
      continue;
    *left &= ~(1U << i);
    tiled.sources[i] = piece->source;
    tiled.tile_bytes[i] = piece->tile_bytes;
    direct.sources[i] = batch->blurs[i].direct_source;
    conv_direct_bind_source (&direct.sources[i], &piece->source);
    widen (&launch, i, (ConvSize) { grid->across.n_tiles, grid->down.n_tiles },
        batch->blurs[i].reading.shared_bytes);
  }
  return send (batch, &launch,
      first->direct_source.step > 0 ? (gpointer) &direct : &tiled, error);
}

static gboolean
reduce (const Batch *batch, GError **error)
{
  guint left = 0;

  for (gint i = 0; i < batch->count; i++)
    left |= (guint) is_blurred (batch, i) << i;
  while (left) {
    if (!reduce_alike (batch, &left, error))
      return FALSE;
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

static void
add_direct_target (const Batch *batch, gint index,
    ConvDirectExpandParams *params, ConvCudaLaunch *launch)
{
  const ConvStripHostPiece *piece = &batch->pieces[index];
  const gint slot = launch->grid[2];
  const ConvRect tiles = conv_rect_cells (piece->params.target.window,
      (ConvSize) { CONV_STRIP_WIDTH, CONV_DIRECT_EXPAND_ROWS });
  ConvDirectTarget *target = &params->targets[slot];

  *target = batch->blurs[index].direct_target;
  params->fill = piece->params.fill;
  conv_direct_bind_target (target, &piece->params, &batch->passes.grids[index]);
  target->skips_tiles = conv_tiles_can_skip (batch->job->mask) &&
      conv_tile_set_has_room (tiles.width, tiles.height);
  if (target->skips_tiles)
    conv_tiles_mark_written (
        &params->tiles[slot], batch->job->mask, &piece->op->grid, tiles);
  widen (launch, slot, (ConvSize) { tiles.width, tiles.height }, 0);
}

/* A frame's planes are all alike, and so have the same direct kernel. */
static gboolean
expand_directly (const Batch *batch, GError **error)
{
  ConvDirectExpandParams params = { (
      gpointer) batch->state->fragments.buffer.data };
  ConvCudaLaunch launch = { 0 };

  /* Chroma has smaller cells, and so takes longer. It should start first. */
  for (gint i = MAX_PIECES - 1; i >= 0; i--) {
    if (!is_blurred (batch, i) || batch->blurs[i].direct_target.step == 0)
      continue;
    if (launch.grid[2] == 0)
      launch = batch->blurs[i].writing;
    add_direct_target (batch, i, &params, &launch);
    if (conv_direct_count_slots (
            params.targets->step, params.targets->has_words) < 4)
      continue;
    if (!send (batch, &launch, &params, error))
      return FALSE;
    launch.grid[2] = 0;
    params.tiles[0] = (ConvTileSet) { 0 };
  }
  return send (batch, &launch, &params, error);
}

static gboolean
expand_by_tiles (const Batch *batch, GError **error)
{
  ConvStripState *state = &batch->state->parent;
  gboolean follows = FALSE;

  for (gint i = 0; i < batch->count; i++) {
    const ConvDownsampledBlur *blur = &batch->blurs[i];
    ConvCudaLaunch launch = blur->writing;
    ConvExpandParams params;

    if (blur->direct_target.step > 0) {
      follows |= is_blurred (batch, i);
      continue;
    }
    params.grid = batch->passes.grids[i];
    if (!conv_strip_size_walk (state, batch->first + i, blur->pace, batch->job,
            &params.walk, &launch, error) ||
        !conv_strip_launch_walk (state, &launch, &params.walk, &follows, error))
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
        conv_spline_fragments_get (), sizeof (ConvSplineFragments), error);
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
      conv_cuda_count_bytes (&state->plan->out);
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
        !expand_directly (&batch, error) || !expand_by_tiles (&batch, error))
      return FALSE;
  }
  return TRUE;
}
