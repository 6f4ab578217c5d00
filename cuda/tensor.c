/* SPDX-License-Identifier: MIT */

#include "cuda/tensor.h"

#include "core/half.h"
#include "cuda/kernels/tensor_params.h"
#include "cuda/segments.h"

#define MAX_BANDS 7
#define MIN_NARROW_BANDS 5
/* An upper bound on the kernels' shared memory besides the ring. */
#define STATIC_SHARED_BYTES 8192

G_STATIC_ASSERT (2 * CONV_TENSOR_MAX_REACH < CONV_HALF_MAX_TAPS);
G_STATIC_ASSERT (sizeof (ConvTensorParams) <= CONV_CUDA_MAX_PARAM_BYTES);

extern const unsigned long long conv_tensor_fatbin[];

/* Found on first use, since the driver loads each kernel when asked for it. */
typedef struct {
  CUfunction function;
  gint resident_blocks[2]; /* on the whole GPU, without and with mixing */
} Instance;

/* All planes of a picture that the path takes go in one launch. */
typedef struct {
  ConvTensorShape shape; /* never narrow */
  gint n_planes;
  ConvFusion fusions[CONV_TENSOR_MAX_PLANES];
  ConvTensorParams params;
} Batch;

struct ConvTensor {
  const ConvCudaDevice *device;
  CUmodule module;
  Instance instances[CONV_MAX_CHANNELS + 1][MAX_BANDS + 1][2]; /* narrow last */
  Batch batches[CONV_MAX_FIELDS];
};

ConvTensor *
conv_tensor_new (const ConvCudaDevice *device, GError **error)
{
  g_autofree ConvTensor *tensor = g_new0 (ConvTensor, 1);

  tensor->device = device;
  if (device->capability >= CONV_CUDA_TENSOR_CAPABILITY &&
      !conv_cuda_device_load (
          device, conv_tensor_fatbin, &tensor->module, error))
    return NULL;
  return g_steal_pointer (&tensor);
}

void
conv_tensor_free (ConvTensor *tensor)
{
  conv_cuda_device_unload (tensor->device, tensor->module);
  g_free (tensor);
}

/* The distance between the row pass's taps, in the kernel's samples. */
static gint
tap_spacing (const ConvFusion *fusion)
{
  return fusion->channels == 2 ? 2 : 1;
}

/* How far the kernel extends the input on an axis that grows by `growth`. */
static gint
axis_reach (const ConvStencil *taps, gint growth)
{
  const gint last = taps->left + taps->top + conv_stencil_count (taps) - 1;

  return MAX (conv_stencil_reach (taps), growth + MAX (last, 0));
}

static ConvSize
find_reach (const ConvFusion *fusion)
{
  return (ConvSize) {
    axis_reach (&fusion->sum.across, fusion->out.width - fusion->in.width),
    axis_reach (&fusion->sum.down, fusion->out.height - fusion->in.height),
  };
}

/* The smallest instance whose halo holds the taps, or 0. */
static gint
bands_needed (const ConvFusion *fusion, ConvSize reach)
{
  static const gint built[] = { 2, 3, 4, 5, MAX_BANDS };

  for (gsize i = 0; i < G_N_ELEMENTS (built); i++) {
    if (MAX (reach.width * tap_spacing (fusion), reach.height) <=
        conv_tensor_halo (built[i]))
      return built[i];
  }
  return 0;
}

static gboolean
channels_differ (const ConvFusion *fusion)
{
  for (gint i = 1; i < CONV_CHANNEL_PERIOD; i++) {
    if (!conv_channel_equal (&fusion->bytes[i], &fusion->bytes[0]))
      return TRUE;
  }
  return fusion->kept != CONV_NO_CHANNEL;
}

static gboolean
can_run (const ConvFusion *fusion)
{
  /* Two channels that run as one cannot be treated differently. */
  return conv_sum_is_separable (&fusion->sum) &&
      conv_fusion_is_linear (fusion) && conv_fusion_keeps_in_place (fusion) &&
      (fusion->channels != 2 || !channels_differ (fusion)) &&
      MAX (fusion->in.width, fusion->in.height) <= G_MAXINT16;
}

static void
place_taps (guint16 *table, const ConvStencil *taps, const ConvHalfAxis *axis,
    gint spacing)
{
  const gint first = CONV_TENSOR_TAPS / 2 + (taps->left + taps->top) * spacing;

  for (gint i = 0; i < conv_stencil_count (taps); i++)
    table[first + i * spacing] = axis->bits[i];
}

static void
tabulate_border (gint16 *table, ConvBorder border, gint length, gint reach)
{
  for (gint i = -reach; i < reach; i++) {
    table[CONV_TENSOR_MAX_REACH + i] =
        (gint16) conv_border_position (border, i < 0 ? i : length + i, length);
  }
}

/* The kernel's sums count from the code 128, and not from black. */
static void
describe_channels (
    ConvTensorPlane *plane, const ConvFusion *fusion, gdouble correction)
{
  const ConvSum *sum = &fusion->sum;
  const gdouble flat_gain = conv_sum_flat_gain (sum);

  for (gint i = 0; i < CONV_CHANNEL_PERIOD; i++) {
    const ConvChannel *channel = &fusion->bytes[i];
    const gdouble middle = (128 - channel->zero) * flat_gain;

    if (i == fusion->kept) {
      plane->offset[i] = 128;
      plane->source_gain[i] = 1;
    } else {
      plane->offset[i] = (gfloat) (channel->offset + channel->gain * middle);
      plane->gain[i] = (gfloat) (correction * sum->gain * channel->gain);
      plane->source_gain[i] = sum->source_gain * channel->gain;
    }
  }
}

/* Everything but the frames and the window. */
static void
describe_filter (ConvTensorPlane *plane, const ConvFusion *fusion,
    const ConvHalfTaps *taps, ConvSize reach)
{
  const ConvSize size = fusion->in;

  *plane = (ConvTensorPlane) {
    .width = size.width,
    .height = size.height,
    .pixel_bytes = fusion->channels,
    .reach_pixels = reach.width,
    .reach_rows = reach.height,
    .border = fusion->border,
    .wraps_by_words = fusion->border == CONV_BORDER_WRAP &&
        size.width * fusion->channels % 4 == 0 && size.width >= reach.width,
    .zero_pixel = conv_fusion_zero_word (fusion),
    .row_start = (gfloat) (-(1024 + 128) * taps->across.sum),
  };
  describe_channels (
      plane, fusion, taps->across.correction * taps->down.correction);
  place_taps (plane->tables.row_taps, &fusion->sum.across, &taps->across,
      tap_spacing (fusion));
  place_taps (plane->tables.column_taps, &fusion->sum.down, &taps->down, 1);
  tabulate_border (
      plane->tables.border_columns, fusion->border, size.width, reach.width);
  tabulate_border (
      plane->border_rows, fusion->border, size.height, reach.height);
}

void
conv_tensor_reset (ConvTensor *tensor, gboolean writes_fractions)
{
  for (gint i = 0; i < CONV_MAX_FIELDS; i++) {
    tensor->batches[i].n_planes = 0;
    tensor->batches[i].shape.bands = 0;
    tensor->batches[i].params.mixes = writes_fractions;
  }
}

gboolean
conv_tensor_take (ConvTensor *tensor, const ConvFusion *fusion)
{
  const ConvSize reach = find_reach (fusion);
  const gint bands = bands_needed (fusion, reach);
  ConvHalfTaps taps;

  if (!tensor->module || !can_run (fusion) || bands == 0 ||
      !conv_half_round_taps (fusion, &taps))
    return FALSE;

  Batch *batch = &tensor->batches[fusion->geometry.grid.field];
  const gint channels = fusion->channels / tap_spacing (fusion);
  const ConvTensorShape shape = { channels, MAX (bands, batch->shape.bands) };
  const gboolean mixing = batch->params.mixes || channels_differ (fusion) ||
      fusion->sum.source_gain != 0;
  const gint most_planes = channels == 1 ? CONV_TENSOR_MAX_PLANES : 1;

  if (batch->n_planes >= most_planes ||
      (batch->n_planes > 0 && channels != batch->shape.channels))
    return FALSE;
  if (conv_tensor_ring_bytes (shape, mixing) + STATIC_SHARED_BYTES >
      tensor->device->max_shared_bytes)
    return FALSE;

  batch->shape = shape;
  batch->params.mixes = mixing;
  describe_filter (
      &batch->params.planes[batch->n_planes], fusion, &taps, reach);
  batch->fusions[batch->n_planes++] = *fusion;
  return TRUE;
}

static gboolean
load_instance (const ConvTensor *tensor, ConvTensorShape shape,
    Instance *instance, GError **error)
{
  const ConvCudaDevice *device = tensor->device;
  g_autofree gchar *name = g_strdup_printf ("tensor_channels%d_bands%d%s",
      shape.channels, shape.bands, shape.is_narrow ? "_narrow" : "");
  CUfunction function = NULL;

  if (!conv_cuda_device_find_kernel (device, tensor->module, name,
          device->max_shared_bytes - STATIC_SHARED_BYTES, &function, error))
    return FALSE;
  for (gint mixing = 0; mixing < 2; mixing++) {
    if (!conv_cuda_device_count_blocks (device, function, CONV_TENSOR_THREADS,
            conv_tensor_ring_bytes (shape, mixing),
            &instance->resident_blocks[mixing], error))
      return FALSE;
  }
  instance->function = function;
  return TRUE;
}

static const Instance *
find_instance (ConvTensor *tensor, ConvTensorShape shape, GError **error)
{
  Instance *instance =
      &tensor->instances[shape.channels][shape.bands][shape.is_narrow];

  return instance->function || load_instance (tensor, shape, instance, error)
      ? instance
      : NULL;
}

/* Sizes the grid for segments of `steps`. Returns the blocks that have work. */
static gint
size_grid (const Batch *batch, gint steps, gint *grid)
{
  const gint strip = conv_tensor_strip_bytes (batch->shape);
  gint blocks = 0;

  grid[0] = grid[1] = 1;
  grid[2] = batch->n_planes;
  for (gint i = 0; i < batch->n_planes; i++) {
    const ConvPlaneFrames *plane = &batch->params.planes[i].frames;
    const gint strips = conv_cells_touched (plane->left, plane->right, strip) +
        CONV_TENSOR_EXTRA_STRIPS;
    const gint segments = conv_divide_up (
        conv_cells_touched (plane->top, plane->bottom, CONV_TENSOR_STEP),
        steps);

    grid[0] = MAX (grid[0], strips);
    grid[1] = MAX (grid[1], segments);
    blocks += strips * segments;
  }
  return blocks;
}

/* The shortest segments with which all blocks are resident at once. Shorter
 * ones would add a second wave, and each repeats the halo's work. */
static gint
choose_steps (const Batch *batch, gint resident_blocks)
{
  gint grid[3];
  gint steps = MAX (size_grid (batch, 1, grid) / MAX (resident_blocks, 1), 1);

  while (size_grid (batch, steps, grid) > resident_blocks && grid[1] > 1)
    steps++;
  return steps;
}

/* Returns whether there is a list of segments of up to that many steps. */
static gboolean
list_segments (Batch *batch, const ConvCudaJob *job, ConvTensorShape shape,
    gint resident_blocks, gint steps)
{
  ConvStrips planes[CONV_TENSOR_MAX_PLANES];
  const ConvSegmentWish wish = { job->mask, job->pixels, planes,
    batch->n_planes, MIN (resident_blocks, CONV_TENSOR_MAX_LISTED), steps };

  for (gint i = 0; i < batch->n_planes; i++) {
    const ConvFusion *fusion = &batch->fusions[i];

    planes[i] = (ConvStrips) { fusion->geometry.grid,
      conv_tensor_strip_bytes (shape) / fusion->channels,
      2 * conv_tensor_halo (shape.bands) };
  }
  batch->params.n_listed = conv_segments_list (&wish, batch->params.listed);
  return batch->params.n_listed > 0;
}

/* A few boxes leave most of the GPU idle, and then the time is that of one
 * block's steps, most of them for the halo. Narrow strips take them faster. */
static ConvTensorShape
choose_segments (Batch *batch, const ConvCudaJob *job, gint resident_blocks)
{
  const ConvTensorShape narrow = { 1, batch->shape.bands, TRUE };
  const gint steps = choose_steps (batch, resident_blocks);

  batch->params.segment_rows = steps * CONV_TENSOR_STEP;
  if (batch->shape.channels == 1 && narrow.bands >= MIN_NARROW_BANDS &&
      list_segments (batch, job, narrow, resident_blocks, steps + narrow.bands))
    return narrow;
  list_segments (batch, job, batch->shape, resident_blocks, steps - 1);
  return batch->shape;
}

static void
bind_planes (Batch *batch, const ConvCudaJob *job)
{
  for (gint i = 0; i < batch->n_planes; i++) {
    const ConvFusion *fusion = &batch->fusions[i];
    ConvTensorPlane *plane = &batch->params.planes[i];

    plane->frames = conv_cuda_bind (fusion, job->in, job->out, job->pixels);
    plane->to_fraction = job->out->to_fraction[fusion->geometry.plane];
  }
}

static gboolean
start (ConvTensor *tensor, Batch *batch, ConvTensorShape shape, GError **error)
{
  ConvTensorParams *params = &batch->params;
  const Instance *instance = find_instance (tensor, shape, error);

  if (!instance)
    return FALSE;

  ConvCudaLaunch launch = {
    .function = instance->function,
    .grid = { params->n_listed, 1, 1 },
    .threads = CONV_TENSOR_THREADS,
    .shared_bytes = conv_tensor_ring_bytes (shape, params->mixes),
  };

  if (params->n_listed == 0)
    size_grid (batch, params->segment_rows / CONV_TENSOR_STEP, launch.grid);
  return conv_cuda_device_launch (tensor->device, &launch, params, error);
}

static gboolean
run_batch (
    ConvTensor *tensor, Batch *batch, const ConvCudaJob *job, GError **error)
{
  const Instance *wide = find_instance (tensor, batch->shape, error);

  if (!wide)
    return FALSE;
  bind_planes (batch, job);
  return start (tensor, batch,
      choose_segments (batch, job, wide->resident_blocks[batch->params.mixes]),
      error);
}

gboolean
conv_tensor_run (ConvTensor *tensor, const ConvCudaJob *job, GError **error)
{
  for (gint i = 0; i < CONV_MAX_FIELDS; i++) {
    if (tensor->batches[i].n_planes > 0 &&
        !run_batch (tensor, &tensor->batches[i], job, error))
      return FALSE;
  }
  return TRUE;
}
