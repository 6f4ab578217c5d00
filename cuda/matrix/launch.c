/* SPDX-License-Identifier: MIT */

#include "cuda/matrix/launch.h"

#include <string.h>

#include "core/picture/tiling.h"
#include "cuda/matrix/params.h"
#include "cuda/runtime/transfer.h"

/* More taps than this take far longer to apply than to upload again. */
#define MAX_REMEMBERED_BYTES (64 << 10)

/* With less, the separable kernel would mostly filter its neighbours' columns.
 */
#define MIN_TILE_WIDTH 32

/* Up to these, a thread for each output beats tiles that are mostly empty. */
#define MAX_THIN_WIDTH 8
#define MAX_THIN_HEIGHT 4

#define TALL_TILE_WIDTH 32

/* For each multiprocessor. Much more leaves the cache before it is used. */
#define PREFETCHED_BYTES (40 << 10)

/* A launch has a row of blocks for each plane, and CUDA allows so many rows. */
#define MAX_PLANES 65535

/* The result of a first pass is kept for so many bytes of a stack, or for one
 * plane. */
#define MAX_BETWEEN_BYTES (32 << 20)

G_STATIC_ASSERT (
    CONV_MATRIX_TILE_WIDTH - MIN_TILE_WIDTH < CONV_MATRIX_AXIS_TAPS);

extern const ConvCudaImage conv_matrix_images[];

gboolean
conv_matrix_kernels_init (
    ConvMatrixKernels *kernels, const ConvCudaDevice *device, GError **error)
{
  kernels->device = device;
  kernels->module =
      (ConvCudaModule) { .device = device, .images = conv_matrix_images };
  return conv_cuda_module_probe (&kernels->module, error) != 0;
}

void
conv_matrix_kernels_clear (ConvMatrixKernels *kernels)
{
  conv_cuda_buffer_clear (&kernels->between, kernels->device);
  conv_cuda_upload_clear (&kernels->taps, kernels->device);
  conv_cuda_module_clear (&kernels->module);
  g_bytes_unref (kernels->uploaded);
  *kernels = (ConvMatrixKernels) { 0 };
}

gboolean
conv_cuda_matrix_reserve (const ConvCudaDevice *device, ConvCudaBuffer *buffer,
    ConvMatrix *matrix, GError **error)
{
  const gint row = (gint) conv_matrix_row_bytes (matrix);
  const gsize size = conv_matrix_lay_out (matrix,
      row < CONV_CUDA_ROW_ALIGNMENT
          ? row
          : conv_round_up (row, CONV_CUDA_ROW_ALIGNMENT));

  matrix->is_on_device = TRUE;
  if (!conv_cuda_buffer_reserve (buffer, device, size, error))
    return FALSE;
  matrix->data = buffer->data;
  return TRUE;
}

static gboolean
upload_taps (
    ConvMatrixKernels *kernels, const guint8 *taps, gsize size, GError **error)
{
  g_autoptr (GBytes) wanted = g_bytes_new_static (taps, size);

  if (kernels->uploaded && g_bytes_equal (kernels->uploaded, wanted))
    return TRUE;
  g_clear_pointer (&kernels->uploaded, g_bytes_unref);
  if (!conv_cuda_upload_send (
          &kernels->taps, kernels->device, taps, size, error))
    return FALSE;
  if (size <= MAX_REMEMBERED_BYTES)
    kernels->uploaded = g_bytes_new (taps, size);
  return TRUE;
}

static gint
count_tiles (const ConvMatrix *matrix, gint width, gint height)
{
  const ConvTiling tiling = { { 0, 0, matrix->width, matrix->height }, width,
    height };

  return conv_tiling_count (&tiling);
}

/* How many numbers fit a block's shared memory. */
static gint
count_room (const ConvMatrixKernels *kernels, ConvNumber number)
{
  return kernels->device->max_shared_bytes / conv_number_bytes (number);
}

/* One block for each tile of the output. The kernel's name lacks its type. */
static gboolean
launch_tiles (ConvMatrixKernels *kernels, const gchar *kernel,
    ConvMatrixParams *params, gint tile_height, gint shared_numbers,
    GError **error)
{
  static const gchar *const numbers[CONV_N_NUMBERS] = { "_float32", "_float64",
    "_int32", "_int64" };
  ConvCudaLaunch launch = {
    .grid = { count_tiles (&params->out, params->tile_width, tile_height),
        params->out.planes },
    .threads = CONV_MATRIX_THREADS,
    .shared_bytes = shared_numbers * conv_number_bytes (params->in.number),
  };

  g_strlcpy (launch.kernel, kernel, sizeof launch.kernel);
  g_strlcat (launch.kernel, numbers[params->in.number], sizeof launch.kernel);
  return conv_cuda_module_launch (&kernels->module, &launch, params, error);
}

static gboolean
launch_dense (ConvMatrixKernels *kernels, ConvMatrixFilter filter,
    const ConvMatrix *in, const ConvMatrix *out, GError **error)
{
  const gboolean is_small =
      MAX (filter.columns, filter.rows) <= CONV_MATRIX_SMALL_SIDE;
  const gint side = is_small ? CONV_MATRIX_SMALL_SIDE : CONV_MATRIX_BLOCK_SIDE;
  const gint pitch = CONV_MATRIX_PITCH (side);
  const gint fixed = side * side + (CONV_MATRIX_TILE_HEIGHT - 1) * pitch;
  const gint fitting = (count_room (kernels, in->number) - fixed) / pitch;
  const gint most = MIN (fitting, side);
  ConvMatrixParams params = { filter, *in, *out, CONV_MATRIX_TILE_WIDTH,
    MIN (filter.rows, most),
    kernels->device->multiprocessors * PREFETCHED_BYTES /
        (CONV_MATRIX_TILE_WIDTH * CONV_MATRIX_TILE_HEIGHT *
            conv_number_bytes (in->number)) };

  return launch_tiles (kernels, is_small ? "matrix_small" : "matrix_dense",
      &params, CONV_MATRIX_TILE_HEIGHT, fixed + params.block_rows * pitch,
      error);
}

static gboolean
is_thin (const ConvMatrix *out)
{
  return out->width <= MAX_THIN_WIDTH || out->height <= MAX_THIN_HEIGHT;
}

/* Whether each output reads its own row alone, or its own column. */
static gboolean
stays_on_one_axis (
    const ConvMatrixFilter *filter, const ConvMatrix *in, const ConvMatrix *out)
{
  return filter->rows == 1
      ? filter->top == 0 && out->height == in->height
      : filter->columns == 1 && filter->left == 0 && out->width == in->width;
}

static gboolean
launch_thin (ConvMatrixKernels *kernels, ConvMatrixFilter filter,
    const ConvMatrix *in, const ConvMatrix *out, GError **error)
{
  /* Down the columns, only a tile of several rows finds them in its cache. */
  const gint most = filter.rows > 1 && out->height > MAX_THIN_HEIGHT
      ? TALL_TILE_WIDTH
      : CONV_MATRIX_THREADS;
  gint width = 1;

  while (width < MIN (out->width, most))
    width *= 2;

  ConvMatrixParams params = { filter, *in, *out, width };

  return launch_tiles (kernels,
      filter.pair_sign ? "matrix_pairs" : "matrix_thin", &params,
      CONV_MATRIX_THREADS / width, 0, error);
}

static gboolean
launch_one_pass (ConvMatrixKernels *kernels, ConvMatrixFilter filter,
    const ConvMatrix *in, const ConvMatrix *out, GError **error)
{
  return filter.pair_sign ||
          (is_thin (out) && stays_on_one_axis (&filter, in, out))
      ? launch_thin (kernels, filter, in, out, error)
      : launch_dense (kernels, filter, in, out, error);
}

static gboolean
launch_two_passes (ConvMatrixKernels *kernels, const ConvMatrixFilter *filter,
    const ConvMatrix *in, const ConvMatrix *out, GError **error)
{
  const ConvMatrixFilter column =
      conv_matrix_filter_column (filter, conv_number_bytes (in->number));
  ConvMatrix between = *in;

  between.height = out->height;
  return conv_cuda_matrix_reserve (
             kernels->device, &kernels->between, &between, error) &&
      launch_one_pass (kernels, column, in, &between, error) &&
      launch_one_pass (
          kernels, conv_matrix_filter_row (filter), &between, out, error);
}

/* Of the output, in matrix_separable. */
static gint
find_tile_width (const ConvMatrixFilter *filter)
{
  const gint width = CONV_MATRIX_TILE_WIDTH - (filter->columns - 1);

  return width - width % CONV_MATRIX_RUN;
}

static gint
count_shared_numbers (const ConvMatrixFilter *filter)
{
  return CONV_MATRIX_SEPARABLE_START +
      (CONV_MATRIX_TILE_HEIGHT + filter->rows - 1) * CONV_MATRIX_PITCH (0);
}

static gboolean
needs_two_passes (const ConvMatrixKernels *kernels,
    const ConvMatrixFilter *filter, const ConvMatrix *out)
{
  return filter->is_separable &&
      (is_thin (out) || find_tile_width (filter) < MIN_TILE_WIDTH ||
          filter->rows > CONV_MATRIX_AXIS_TAPS ||
          count_shared_numbers (filter) > count_room (kernels, out->number));
}

static gboolean
launch_planes (ConvMatrixKernels *kernels, const ConvMatrixFilter *filter,
    ConvMatrix in, ConvMatrix out, GError **error)
{
  if (!filter->is_separable)
    return launch_one_pass (kernels, *filter, &in, &out, error);
  if (needs_two_passes (kernels, filter, &out))
    return launch_two_passes (kernels, filter, &in, &out, error);

  ConvMatrixParams params = { *filter, in, out, find_tile_width (filter) };

  return launch_tiles (kernels, "matrix_separable", &params,
      CONV_MATRIX_TILE_HEIGHT, count_shared_numbers (filter), error);
}

static gint
count_planes_per_launch (const ConvMatrixKernels *kernels,
    const ConvMatrixFilter *filter, const ConvMatrix *in, const ConvMatrix *out)
{
  const gint64 fitting =
      MAX_BETWEEN_BYTES / (conv_matrix_row_bytes (in) * out->height);

  return needs_two_passes (kernels, filter, out)
      ? (gint) CLAMP (fitting, 1, MAX_PLANES)
      : MAX_PLANES;
}

gboolean
conv_matrix_kernels_convolve (ConvMatrixKernels *kernels,
    ConvMatrixFilter filter, const ConvMatrix *in, const ConvMatrix *out,
    GError **error)
{
  const gint count = count_planes_per_launch (kernels, &filter, in, out);

  if (!filter.has_device_taps) {
    if (!upload_taps (kernels, filter.taps,
            conv_matrix_filter_count_taps (&filter) *
                conv_number_bytes (in->number),
            error))
      return FALSE;
    filter.taps = kernels->taps.buffer.data;
  }
  for (gint z = 0; z < out->planes; z += count) {
    if (!launch_planes (kernels, &filter, conv_matrix_planes (in, z, count),
            conv_matrix_planes (out, z, count), error))
      return FALSE;
  }
  return TRUE;
}

gboolean
conv_matrix_kernels_map (
    ConvMatrixKernels *kernels, ConvMatrixMap map, GError **error)
{
  const ConvCudaLaunch launch = {
    .kernel = "matrix_map",
    .grid = { count_tiles (
        &map.in, CONV_MATRIX_THREADS, CONV_MATRIX_MAP_ROWS) },
    .threads = CONV_MATRIX_THREADS,
  };

  return conv_cuda_module_launch (&kernels->module, &launch, &map, error);
}
