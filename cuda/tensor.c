/* SPDX-License-Identifier: MIT */

#include "cuda/tensor.h"

#include "core/half.h"
#include "cuda/kernels/tensor_params.h"

#define MIN_CAPABILITY 80
#define MAX_BANDS 7
/* An upper bound on the kernels' shared memory besides the ring. */
#define STATIC_SHARED_BYTES 8192

extern const unsigned long long conv_tensor_fatbin[];

/* Found on first use, since the driver loads each kernel when asked for it. */
typedef struct {
  CUfunction function;
  gint resident_blocks[2]; /* on the whole GPU, without and with mixing */
} Instance;

/* All planes that the path takes go in one launch. */
struct ConvTensor {
  const ConvCudaDevice *device;
  CUmodule module;
  Instance instances[CONV_MAX_COMPONENTS + 1][MAX_BANDS + 1];

  gint channels, bands;
  gint n_planes;
  ConvSeparable separables[CONV_TENSOR_MAX_PLANES];
  ConvTensorParams params;
};

ConvTensor *
conv_tensor_new (const ConvCudaDevice *device, GError **error)
{
  g_autofree ConvTensor *tensor = g_new0 (ConvTensor, 1);

  tensor->device = device;
  if (device->capability >= MIN_CAPABILITY &&
      !conv_cuda_device_load (
          device, conv_tensor_fatbin, &tensor->module, error))
    return NULL;
  return g_steal_pointer (&tensor);
}

void
conv_tensor_free (ConvTensor *tensor)
{
  if (tensor->module)
    tensor->device->driver->cuModuleUnload (tensor->module);
  g_free (tensor);
}

/* The distance between the row pass's taps, in the kernel's samples. */
static gint
tap_spacing (const ConvSeparable *separable)
{
  return separable->channels == 2 ? 2 : 1;
}

/* The smallest instance whose halo holds the taps, or 0. */
static gint
bands_needed (const ConvSeparable *separable)
{
  static const gint built[] = { 2, 3, 4, 5, MAX_BANDS };
  const gint reach =
      MAX (conv_axis_reach (&separable->across) * tap_spacing (separable),
          conv_axis_reach (&separable->down));

  for (gsize i = 0; i < G_N_ELEMENTS (built); i++) {
    if (reach <= conv_tensor_halo (built[i]))
      return built[i];
  }
  return 0;
}

static gboolean
mixes (const ConvSeparable *separable)
{
  for (gint i = 0; i < separable->channels; i++) {
    if (separable->kept[i])
      return TRUE;
  }
  return separable->source_gain != 0;
}

static void
place_taps (guint16 *table, const ConvAxis *axis, gint spacing)
{
  for (gint i = 0; i < axis->length; i++) {
    table[CONV_TENSOR_TAPS / 2 + (axis->first + i) * spacing] =
        conv_half_bits (axis->weights[i]);
  }
}

static void
tabulate_border (gint16 *table, ConvBorder border, gint length)
{
  for (gint i = -CONV_TENSOR_MAX_REACH; i < CONV_TENSOR_MAX_REACH; i++) {
    table[CONV_TENSOR_MAX_REACH + i] =
        (gint16) conv_border_position (border, i < 0 ? i : length + i, length);
  }
}

/* Everything but the frames and the window. */
static ConvTensorPlane
describe_filter (const ConvSeparable *separable)
{
  const ConvAxis *across = &separable->across;
  const ConvAxis *down = &separable->down;
  const gdouble row_sum = conv_half_sum (across);
  const gdouble gain = separable->gain * conv_axis_sum (across) / row_sum *
      conv_axis_sum (down) / conv_half_sum (down);
  ConvTensorPlane plane = {
    .width = separable->width,
    .height = separable->height,
    .pixel_bytes = separable->channels,
    .reach_pixels = conv_axis_reach (across),
    .reach_rows = conv_axis_reach (down),
    .border = separable->border,
    .wraps_by_words = separable->border == CONV_BORDER_WRAP &&
        separable->width * separable->channels % 4 == 0 &&
        separable->width >= conv_axis_reach (across),
    .row_start = (gfloat) (-(1024 + 128) * row_sum),
  };

  for (gint i = 0; i < separable->channels; i++) {
    plane.zero_pixel |= (guint32) separable->zero[i] << 8 * i;
    plane.gain[i] = separable->kept[i] ? 0 : (gfloat) gain;
    plane.source_gain[i] = separable->kept[i] ? 1 : separable->source_gain;
  }
  place_taps (plane.tables.row_taps, across, tap_spacing (separable));
  place_taps (plane.tables.column_taps, down, 1);
  tabulate_border (
      plane.tables.border_columns, separable->border, separable->width);
  tabulate_border (plane.border_rows, separable->border, separable->height);
  return plane;
}

/* Adds the plane to the launch, or declines it. */
static gboolean
take_plane (ConvTensor *tensor, const ConvSeparable *separable)
{
  const gint channels = separable->channels / tap_spacing (separable);
  const gint own_bands = bands_needed (separable);
  const gint bands = MAX (own_bands, tensor->bands);
  const gboolean mixing = mixes (separable) || tensor->params.mixes;
  const gint most_planes = channels == 1 ? CONV_TENSOR_MAX_PLANES : 1;

  if (own_bands == 0 || !conv_half_suffices (separable) ||
      MAX (separable->width, separable->height) > G_MAXINT16)
    return FALSE;
  /* Channels that run as one cannot be treated differently. */
  if (separable->channels == 2 && separable->kept[0] != separable->kept[1])
    return FALSE;
  if (tensor->n_planes >= most_planes ||
      (tensor->n_planes > 0 && channels != tensor->channels))
    return FALSE;
  if (conv_tensor_ring_bytes (channels, bands, mixing) + STATIC_SHARED_BYTES >
      tensor->device->max_shared_bytes)
    return FALSE;

  tensor->channels = channels;
  tensor->bands = bands;
  tensor->params.mixes = mixing;
  tensor->params.planes[tensor->n_planes] = describe_filter (separable);
  tensor->separables[tensor->n_planes++] = *separable;
  return TRUE;
}

guint
conv_tensor_prepare (ConvTensor *tensor, const ConvPlan *plan)
{
  guint taken = 0;

  tensor->n_planes = 0;
  tensor->bands = 0;
  tensor->params.mixes = FALSE;
  if (!plan || !tensor->module)
    return 0;

  for (gint plane = 0; plane < plan->out.n_planes; plane++) {
    ConvSeparable separable;

    if (conv_separable_match (plan, plane, &separable) &&
        take_plane (tensor, &separable))
      taken |= 1U << plane;
  }
  return taken;
}

static gboolean
load_instance (const ConvTensor *tensor, Instance *instance, GError **error)
{
  const ConvCudaDevice *device = tensor->device;
  g_autofree gchar *name = g_strdup_printf (
      "tensor_channels%d_bands%d", tensor->channels, tensor->bands);
  CUfunction function = NULL;

  if (!CONV_CUDA_CALL (device->driver, error, cuModuleGetFunction, &function,
          tensor->module, name) ||
      !CONV_CUDA_CALL (device->driver, error, cuFuncSetAttribute, function,
          CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
          device->max_shared_bytes - STATIC_SHARED_BYTES))
    return FALSE;

  for (gint mixing = 0; mixing < 2; mixing++) {
    gint blocks = 0;

    if (!CONV_CUDA_CALL (device->driver, error,
            cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, function,
            CONV_TENSOR_THREADS,
            conv_tensor_ring_bytes (tensor->channels, tensor->bands, mixing)))
      return FALSE;
    instance->resident_blocks[mixing] = blocks * device->multiprocessors;
  }
  instance->function = function;
  return TRUE;
}

static gboolean
rows_are_aligned (const ConvFrame *frame, gint plane, guint alignment)
{
  return ((guintptr) frame->data[plane] | frame->stride[plane]) % alignment ==
      0;
}

gboolean
conv_tensor_can_address (const ConvTensor *tensor, const ConvFrame *frame)
{
  for (gint i = 0; i < tensor->n_planes; i++) {
    const gint plane = tensor->separables[i].plane;

    if (!rows_are_aligned (frame, plane, 4) ||
        ABS (frame->stride[plane]) > G_MAXINT)
      return FALSE;
  }
  return TRUE;
}

static void
bind_frames (ConvTensorPlane *plane, const ConvSeparable *separable,
    const ConvFrame *in, const ConvFrame *out, ConvRect pixels)
{
  const gint index = separable->plane;
  const ConvRect window = conv_component_window (&separable->geometry, pixels);

  plane->in = in->data[index];
  plane->in_stride = (gint) in->stride[index];
  plane->in_aligned = rows_are_aligned (in, index, 16);
  plane->out = out->data[index];
  plane->out_stride = (gint) out->stride[index];
  plane->out_aligned = rows_are_aligned (out, index, 16);
  plane->left = window.x * separable->channels;
  plane->right = (window.x + window.width) * separable->channels;
  plane->top = window.y;
  plane->bottom = window.y + window.height;
}

/* How many cells of a grid that starts at 0 the span begin..end-1 touches. */
static gint
cells_touched (gint begin, gint end, gint cell)
{
  return conv_divide_up (end, cell) - begin / cell;
}

/* Sizes the grid for segments of `steps`. Returns the blocks that have work. */
static gint
size_grid (const ConvTensor *tensor, gint steps, gint *grid)
{
  const gint strip = conv_tensor_strip_bytes (tensor->channels);
  gint blocks = 0;

  grid[0] = grid[1] = 1;
  grid[2] = tensor->n_planes;
  for (gint i = 0; i < tensor->n_planes; i++) {
    const ConvTensorPlane *plane = &tensor->params.planes[i];
    const gint strips = cells_touched (plane->left, plane->right, strip) +
        CONV_TENSOR_EXTRA_STRIPS;
    const gint segments = conv_divide_up (
        cells_touched (plane->top, plane->bottom, CONV_TENSOR_STEP), steps);

    grid[0] = MAX (grid[0], strips);
    grid[1] = MAX (grid[1], segments);
    blocks += strips * segments;
  }
  return blocks;
}

/* The shortest segments with which all blocks are resident at once. Shorter
 * ones would add a second wave, and each repeats the halo's work. */
static gint
choose_steps (const ConvTensor *tensor, gint resident_blocks)
{
  gint grid[3];
  gint steps = MAX (size_grid (tensor, 1, grid) / MAX (resident_blocks, 1), 1);

  while (size_grid (tensor, steps, grid) > resident_blocks && grid[1] > 1)
    steps++;
  return steps;
}

gboolean
conv_tensor_run (ConvTensor *tensor, const ConvFrame *in, const ConvFrame *out,
    ConvRect pixels, GError **error)
{
  ConvTensorParams *params = &tensor->params;
  Instance *instance = &tensor->instances[tensor->channels][tensor->bands];

  if (tensor->n_planes == 0)
    return TRUE;
  if (!instance->function && !load_instance (tensor, instance, error))
    return FALSE;
  for (gint i = 0; i < tensor->n_planes; i++)
    bind_frames (&params->planes[i], &tensor->separables[i], in, out, pixels);

  const gint steps =
      choose_steps (tensor, instance->resident_blocks[params->mixes]);
  ConvCudaLaunch launch = {
    .function = instance->function,
    .threads = CONV_TENSOR_THREADS,
    .shared_bytes =
        conv_tensor_ring_bytes (tensor->channels, tensor->bands, params->mixes),
  };

  size_grid (tensor, steps, launch.grid);
  params->segment_rows = steps * CONV_TENSOR_STEP;
  return conv_cuda_device_launch (tensor->device, &launch, params, error);
}
