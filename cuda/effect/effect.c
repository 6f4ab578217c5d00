/* SPDX-License-Identifier: MIT */

#include "cuda/effect/effect.h"

#include "core/base/error.h"

/* About this many pixels, but at least one row. */
#define SLICE_PIXELS 2048

/* So that an int can number the means, and the warps of a launch. */
#define MAX_SLICES (G_MAXINT / 2 / CONV_MAX_CHANNELS)

G_STATIC_ASSERT (sizeof (ConvPaintParams) <= CONV_CUDA_MAX_PARAM_BYTES);

extern const ConvCudaImage conv_effect_images[];

void
conv_cuda_effect_init (ConvCudaEffect *effect, const ConvCudaDevice *device)
{
  *effect = (ConvCudaEffect) { .module = { .device = device,
                                   .images = conv_effect_images } };
}

void
conv_cuda_effect_clear (ConvCudaEffect *effect)
{
  const ConvCudaDevice *device = effect->module.device;

  g_clear_pointer (&effect->cells, conv_cells_unref);
  conv_cuda_parts_clear (&effect->parts, device);
  conv_cuda_upload_clear (&effect->grids, device);
  conv_cuda_buffer_clear (&effect->means, device);
  conv_cuda_buffer_clear (&effect->sums, device);
  conv_cuda_module_clear (&effect->module);
}

/* The table of all shapes, as far as it is made. */
typedef struct {
  GByteArray *bytes;
  gint n_cells, n_slices, n_sums;
} Grids;

static gboolean
add_grid (Grids *grids, ConvBox box, gint cells, GError **error)
{
  const ConvCellAxis across = conv_cell_axis (box.left, box.right, 0, cells);
  const ConvCellAxis down = conv_cell_axis (box.top, box.bottom, 0, cells);
  const gint width = conv_divide_up (across.length, across.cells);
  const gint count = across.cells * down.cells;
  const ConvSlicedGrid grid = {
    .cells = { box, grids->n_cells, across.cells },
    .slices = conv_divide_up (conv_divide_up (down.length, down.cells),
        MAX (SLICE_PIXELS / width, 1)),
    .first_slice = grids->n_slices,
    .first_sum = grids->n_sums,
  };

  g_byte_array_append (grids->bytes, (const guint8 *) &grid, sizeof grid);
  grids->n_cells += count;
  grids->n_slices += count * grid.slices;
  grids->n_sums += grid.slices > 1 ? count : 0;
  if (grids->n_slices <= MAX_SLICES)
    return TRUE;
  g_set_error_literal (error, CONV_ERROR, CONV_ERROR_NO_MEMORY,
      "the shapes have too many cells for the GPU: lower region-cells");
  return FALSE;
}

/* Rounded up, so that a growing number of shapes seldom waits for the stream.
 */
static gboolean
reserve (ConvCudaBuffer *buffer, const ConvCudaDevice *device, gsize size,
    GError **error)
{
  return conv_cuda_buffer_reserve (buffer, device,
      (gsize) 1 << g_bit_storage (MAX (size, 1 << 14) - 1), error);
}

/* The kernel leaves them at 0, so only new memory needs clearing. */
static gboolean
reserve_sums (ConvCudaEffect *effect, gint count, GError **error)
{
  const ConvCudaDevice *device = effect->module.device;
  const gsize size =
      (gsize) count * CONV_MAX_CHANNELS * sizeof *effect->params.sums;
  ConvCudaBuffer *sums = &effect->sums;

  if (size == 0 || (effect->params.sums && size <= sums->size))
    return TRUE;
  effect->params.sums = NULL;
  if (!reserve (sums, device, size, error) ||
      !CONV_CUDA_CALL (device->driver, error, cuMemsetD8Async,
          (CUdeviceptr) sums->data, 0, sums->size, device->stream))
    return FALSE;
  effect->params.sums = (gpointer) sums->data;
  return TRUE;
}

static gboolean
prepare (ConvCudaEffect *effect, ConvCells *cells, GError **error)
{
  const ConvCudaDevice *device = effect->module.device;
  ConvMeansParams *params = &effect->params;
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  const GArray *boxes = cells->boxes;
  Grids grids = { bytes };

  g_clear_pointer (&effect->cells, conv_cells_unref);
  for (guint i = 0; cells->effect.kind != CONV_EFFECT_FILL && i < boxes->len;
      i++) {
    if (!add_grid (&grids, g_array_index (boxes, ConvBox, i),
            cells->effect.cells, error))
      return FALSE;
  }
  if (!conv_cuda_parts_update (&effect->parts, device, cells->mask, error) ||
      !conv_cuda_upload_table (&effect->grids, device, bytes->data, bytes->len,
          &params->effect.grids, error) ||
      !reserve (&effect->means, device,
          (gsize) grids.n_cells * CONV_MAX_CHANNELS * sizeof (gfloat), error) ||
      !reserve_sums (effect, grids.n_sums, error))
    return FALSE;
  params->effect.means = (gpointer) effect->means.data;
  params->n_grids = (gint) boxes->len;
  params->n_slices = grids.n_slices;
  effect->cells = conv_cells_ref (cells);
  return TRUE;
}

static gboolean
launch_means (ConvCudaEffect *effect, ConvRect pixels, GError **error)
{
  ConvMeansParams *params = &effect->params;
  const ConvCudaLaunch launch = {
    .kernel = "find_means",
    .grid = { conv_divide_up (
        params->n_slices * params->effect.paint.n_channels, CONV_MEANS_WARPS) },
    .threads = CONV_MEANS_THREADS,
  };

  params->surroundings = conv_cells_surroundings (effect->cells, pixels);
  return params->n_slices == 0 ||
      conv_cuda_module_launch (&effect->module, &launch, params, error);
}

static gboolean
launch_paint (ConvCudaEffect *effect, ConvRect pixels, GError **error)
{
  static const ConvCudaLaunch kernels[][2] = {
    [CONV_EFFECT_OBSCURE] = { { "obscure_1" }, { "obscure_2" } },
    [CONV_EFFECT_PIXELATE] = { { "pixelate_1" }, { "pixelate_2" } },
    [CONV_EFFECT_FILL] = { { "fill_1" }, { "fill_2" } },
  };
  const ConvPaint *paint = &effect->params.effect.paint;
  ConvCudaLaunch launch =
      kernels[paint->effect.kind]
             [conv_sample_bytes (&paint->blend.planes[0].coding) - 1];
  ConvPaintParams params = {
    .effect = effect->params.effect,
    .parts = effect->parts.list,
    .order = *conv_cuda_parts_order (
        &effect->parts, pixels, CONV_PAINT_SHARERS, &launch),
    .follows_means = effect->params.n_slices > 0,
  };

  return conv_cuda_module_launch (&effect->module, &launch, &params, error);
}

gboolean
conv_cuda_effect_run (ConvCudaEffect *effect, ConvCells *cells,
    const ConvPaint *paint, ConvRect pixels, GError **error)
{
  effect->params.effect.paint = *paint;
  return (cells == effect->cells || prepare (effect, cells, error)) &&
      launch_means (effect, pixels, error) &&
      launch_paint (effect, pixels, error);
}
