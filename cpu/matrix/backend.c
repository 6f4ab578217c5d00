/* SPDX-License-Identifier: MIT */

#include "cpu/backend.h"
#include "core/base/error.h"
#include "core/base/workers.h"
#include "core/picture/tiling.h"
#include "cpu/matrix/tile.h"
#include "cpu/threads.h"

#define TILE_WIDTH 512
#define TILE_HEIGHT 32

/* Each tile repeats the row pass for the rows within the radius above and below
 * it. So tiles grow with the taps, as far as scratch memory allows. */
#define TILE_ROWS_PER_TAP 6
#define MAX_TILE_HEIGHT 2048

typedef struct {
  ConvMatrixBackend parent;
  gint n_threads;
  ConvWorkers *workers;
  ConvScratch *tiles; /* for each thread */
  ConvScratch input;  /* its copy, if an output overlaps it */
  ConvDsp dsp;
} CpuMatrices;

/* One call: a convolution or a color step. */
typedef struct {
  ConvScratch *tiles;
  ConvTiling tiling; /* of each plane */
  gint planes;
  ConvMatrixConvolution convolution;
  ConvMatrixMap map;
} Job;

static gboolean
check (ConvMatrixBackend *backend, const ConvMatrix *matrix, GError **error)
{
  if (!matrix->is_on_device)
    return TRUE;
  g_set_error_literal (error, CONV_ERROR, CONV_ERROR_INVALID,
      "the CPU backend cannot reach device memory");
  return FALSE;
}

static gboolean
fetch (ConvMatrixBackend *backend, const ConvMatrix *from, const ConvMatrix *to,
    GError **error)
{
  conv_matrix_copy (from, to);
  return TRUE;
}

/* Copies `in` to scratch memory if an output overlaps it. */
static gboolean
make_way (CpuMatrices *self, ConvMatrix *in, const ConvMatrix *outs,
    gint n_outs, GError **error)
{
  const ConvMatrix original = *in;

  if (!conv_matrix_overlaps (in, outs, n_outs))
    return TRUE;
  in->data = conv_scratch_reserve (&self->input,
      conv_matrix_lay_out (in, conv_matrix_row_bytes (in)), error);
  if (in->data)
    conv_matrix_copy (&original, in);
  return in->data != NULL;
}

static gboolean
run_tiles (CpuMatrices *self, Job *job, ConvTaskFunc func, GError **error)
{
  job->tiles = self->tiles;
  return conv_workers_run (self->workers,
      job->planes * conv_tiling_count (&job->tiling), func, job, error);
}

static gboolean
convolve_tile (gpointer data, gint index, gint thread, GError **error)
{
  const Job *job = data;
  const gint per_plane = conv_tiling_count (&job->tiling);
  ConvMatrixConvolution plane = job->convolution;

  plane.in.data += index / per_plane * plane.in.plane_stride;
  plane.out.data += index / per_plane * plane.out.plane_stride;
  return conv_matrix_convolve_tile (&plane,
      conv_tiling_tile (&job->tiling, index % per_plane), &job->tiles[thread],
      error);
}

static gboolean
convolve (ConvMatrixBackend *backend, const ConvMatrixFilter *filter,
    const ConvMatrix *in, const ConvMatrix *out, GError **error)
{
  CpuMatrices *self = (CpuMatrices *) backend;
  ConvMatrix source = *in;

  if (!make_way (self, &source, out, 1, error))
    return FALSE;

  Job job = {
    .planes = out->planes,
    .convolution = conv_matrix_convolution (&self->dsp, filter, &source, out),
  };
  const ConvLines *lines = &job.convolution.out;
  const gint height = TILE_HEIGHT +
      (filter->is_separable ? TILE_ROWS_PER_TAP * job.convolution.extent.height
                            : 0);

  job.tiling = (ConvTiling) {
    .window = { 0, 0, lines->length, lines->count },
    .tile_width = TILE_WIDTH,
    .tile_height = MIN (height, MAX_TILE_HEIGHT),
  };
  return run_tiles (self, &job, convolve_tile, error);
}

static gboolean
map_tile (gpointer data, gint index, gint thread, GError **error)
{
  const Job *job = data;
  const ConvMatrixMap map = job->map; /* a copy, which stores cannot alias */
  const ConvRect tile = conv_tiling_tile (&job->tiling, index);

  for (gint y = tile.y; y < tile.y + tile.height; y++) {
    for (gint x = tile.x; x < tile.x + tile.width; x++)
      conv_matrix_map_write (&map, x, y, conv_matrix_color (&map.in, x, y));
  }
  return TRUE;
}

static gboolean
map_colors (
    ConvMatrixBackend *backend, const ConvMatrixMap *map, GError **error)
{
  CpuMatrices *self = (CpuMatrices *) backend;
  Job job = {
    .tiling = { .window = { 0, 0, map->in.width, map->in.height },
        .tile_width = TILE_WIDTH,
        .tile_height = TILE_HEIGHT },
    .planes = 1,
    .map = *map,
  };

  return make_way (
             self, &job.map.in, map->outs, CONV_MAX_MATRIX_OUTPUTS, error) &&
      run_tiles (self, &job, map_tile, error);
}

static gboolean
set_stream (ConvMatrixBackend *backend, gpointer stream, GError **error)
{
  if (!stream)
    return TRUE;
  g_set_error_literal (error, CONV_ERROR, CONV_ERROR_INVALID,
      "the CPU backend cannot use a CUDA stream");
  return FALSE;
}

static void
free_backend (ConvMatrixBackend *backend)
{
  CpuMatrices *self = (CpuMatrices *) backend;

  conv_workers_free (self->workers);
  for (gint i = 0; i < self->n_threads; i++)
    conv_scratch_clear (&self->tiles[i]);
  conv_scratch_clear (&self->input);
  g_free (self->tiles);
  g_free (self);
}

ConvMatrixBackend *
conv_cpu_matrix_backend_new (guint n_threads, GError **error)
{
  static const ConvMatrixFuncs funcs = {
    .check = check,
    .fetch = fetch,
    .convolve = convolve,
    .map = map_colors,
    .set_stream = set_stream,
    .free = free_backend,
  };
  const gint count = conv_cpu_count_threads (n_threads);
  ConvWorkers *workers = conv_workers_new (count, error);

  if (!workers)
    return NULL;

  CpuMatrices *self = g_new (CpuMatrices, 1);

  *self =
      (CpuMatrices) { { &funcs }, count, workers, g_new0 (ConvScratch, count) };
  conv_dsp_init (&self->dsp, conv_isa_choose ());
  return &self->parent;
}
