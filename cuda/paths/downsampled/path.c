/* SPDX-License-Identifier: MIT */

#include "cuda/paths/downsampled/path.h"

#include "cuda/paths/downsampled/picture.h"

/* Shorter taps leave too few cells, and other kernels are faster at them. */
#define MIN_REACH 25

/* The grids may take this many frames, or that many bytes. Filters that need
 * more have cells of one sample, and are declined. */
#define MAX_SCRATCH_FRAMES 3
#define SMALL_SCRATCH_BYTES ((gsize) 64 << 20)

G_STATIC_ASSERT (sizeof (ConvDownsampledParams) <= CONV_CUDA_MAX_PARAM_BYTES);
G_STATIC_ASSERT (sizeof (ConvPassParams) <= CONV_CUDA_MAX_PARAM_BYTES);

extern const unsigned long long conv_downsampled_fatbin[];

typedef enum {
  REDUCE_BYTES,
  REDUCE_WORDS,
  PASS_ROWS,
  PASS_COLUMNS,
  EXPAND_BYTES,
  EXPAND_WORDS,
  N_KERNELS,
} Kernel;

static const gchar *const kernel_names[N_KERNELS] = { "reduce_bytes",
  "reduce_words", "pass_rows", "pass_columns", "expand_bytes", "expand_words" };

struct ConvDownsampled {
  const ConvCudaDevice *device;
  CUmodule module;
  ConvCudaKernel kernels[N_KERNELS];
  ConvCudaBuffer scratch; /* the pictures take turns in it */
  const ConvLayout *out;
  ConvDownsampledPicture pictures[CONV_MAX_FIELDS];
};

ConvDownsampled *
conv_downsampled_new (const ConvCudaDevice *device, GError **error)
{
  g_autofree ConvDownsampled *coarse = g_new0 (ConvDownsampled, 1);

  coarse->device = device;
  if (!conv_cuda_device_load (
          device, conv_downsampled_fatbin, &coarse->module, error))
    return NULL;
  return g_steal_pointer (&coarse);
}

void
conv_downsampled_free (ConvDownsampled *coarse)
{
  conv_cuda_buffer_clear (&coarse->scratch, coarse->device);
  conv_cuda_device_unload (coarse->device, coarse->module);
  g_free (coarse);
}

void
conv_downsampled_reset (ConvDownsampled *coarse, const ConvPlan *plan)
{
  coarse->out = &plan->out;
  for (gint i = 0; i < CONV_MAX_FIELDS; i++)
    conv_downsampled_picture_reset (&coarse->pictures[i]);
}

/* Returns the bytes of scratch that the window needs. */
static gsize
bind_planes (ConvDownsampledPicture *picture, const ConvFrame *in,
    const ConvFrame *out, ConvRect pixels)
{
  for (gint i = 0; i < picture->n_planes; i++) {
    const ConvPlaneOperation *fusion = &picture->fusions[i];
    ConvDownsampledPlane *plane = &picture->params.planes[i];

    plane->frames = conv_cuda_bind (fusion, in, out, pixels);
    plane->to_residual = out->to_residual[fusion->geometry.plane];
  }
  return conv_downsampled_picture_lay_out (picture, NULL) * sizeof (gfloat);
}

static gboolean
scratch_fits (const ConvDownsampled *coarse, ConvDownsampledPicture *picture)
{
  const ConvRect whole = conv_layout_rect (coarse->out);
  guint8 byte = 0;
  const ConvFrame nowhere = { .data = { &byte, &byte, &byte } };
  gdouble frame_bytes = 0;

  for (gint i = 0; i < coarse->out->n_planes; i++)
    frame_bytes +=
        conv_rect_area (conv_layout_plane_window (coarse->out, i, whole));
  return bind_planes (picture, &nowhere, &nowhere, whole) <=
      MAX ((gsize) (MAX_SCRATCH_FRAMES * frame_bytes), SMALL_SCRATCH_BYTES);
}

static gboolean
can_run (const ConvPlaneOperation *fusion)
{
  const ConvSum *sum = &fusion->sum;
  const ConvStencil extent = conv_sum_extent (sum);

  return conv_sum_is_separable (sum) && conv_plane_is_linear (fusion) &&
      conv_plane_keeps_in_place (fusion) && !fusion->gray_channels &&
      conv_stencil_reach (&extent) >= MIN_REACH;
}

gboolean
conv_downsampled_take (
    ConvDownsampled *coarse, const ConvPlaneOperation *fusion)
{
  ConvDownsampledPicture *picture =
      &coarse->pictures[fusion->geometry.grid.field];

  if (picture->n_planes == CONV_DOWNSAMPLED_MAX_PLANES || !can_run (fusion) ||
      !conv_downsampled_picture_add (picture, fusion))
    return FALSE;
  if (scratch_fits (coarse, picture))
    return TRUE;
  picture->n_planes--;
  return FALSE;
}

gboolean
conv_downsampled_is_idle (const ConvDownsampled *coarse)
{
  return coarse->pictures[0].n_planes + coarse->pictures[1].n_planes == 0;
}

gint
conv_downsampled_slack (const ConvDownsampled *coarse)
{
  gint slack = 0;

  for (gint field = 0; field < CONV_MAX_FIELDS; field++) {
    const ConvDownsampledPicture *picture = &coarse->pictures[field];

    for (gint i = 0; i < picture->n_planes; i++) {
      const ConvGrid *grid = &picture->fusions[i].geometry.grid;

      slack = MAX (slack,
          CONV_DOWNSAMPLED_SLACK_CELLS << (picture->params.planes[i].row_shift +
              grid->y_shift + grid->field_shift));
    }
  }
  return slack;
}

/* `launch` lacks only its kernel. */
static gboolean
start (ConvDownsampled *coarse, Kernel index, ConvCudaLaunch launch,
    gpointer params, GError **error)
{
  ConvCudaKernel *kernel = &coarse->kernels[index];

  if (!kernel->function &&
      !conv_cuda_device_find_kernel (coarse->device, coarse->module,
          kernel_names[index], 0, kernel, error))
    return FALSE;
  launch.kernel = *kernel;
  return conv_cuda_device_launch (coarse->device, &launch, params, error);
}

/* The launch has at least one block, even if the window holds no sample. */
static ConvCudaLaunch
new_launch (gint threads, gint depth)
{
  return (ConvCudaLaunch) { .grid = { 1, 1, depth }, .threads = threads };
}

static void
cover (ConvCudaLaunch *launch, gint columns, gint rows)
{
  launch->grid[0] = MAX (launch->grid[0], columns);
  launch->grid[1] = MAX (launch->grid[1], rows);
}

static ConvCudaLaunch
size_reduce (const ConvDownsampledPicture *picture)
{
  ConvCudaLaunch launch = new_launch (CONV_REDUCE_THREADS, picture->n_planes);

  for (gint i = 0; i < picture->n_planes; i++) {
    const ConvDownsampledPlane *plane = &picture->params.planes[i];

    cover (&launch, conv_divide_up (plane->end - plane->begin, plane->advance),
        conv_divide_up (
            plane->channels[0].reduced.cells.height, CONV_REDUCE_ROWS));
  }
  return launch;
}

static ConvCudaLaunch
size_pass (const ConvDownsampledPicture *picture, const ConvPassParams *params)
{
  ConvCudaLaunch launch = new_launch (32 * CONV_PASS_WARPS, picture->n_passes);

  for (gint i = 0; i < picture->n_passes; i++) {
    cover (&launch, conv_divide_up (params->passes[i].lines, 32),
        conv_divide_up (
            params->passes[i].outputs, CONV_PASS_WARPS * CONV_PASS_RUN));
  }
  return launch;
}

static ConvCudaLaunch
size_expand (const ConvDownsampledPicture *picture)
{
  ConvCudaLaunch launch = new_launch (CONV_EXPAND_THREADS, picture->n_planes);

  for (gint i = 0; i < picture->n_planes; i++) {
    const ConvDownsampledPlane *plane = &picture->params.planes[i];
    const ConvPlaneFrames *frames = &plane->frames;

    cover (&launch,
        conv_cells_touched (frames->left, frames->right,
            CONV_EXPAND_SAMPLES * conv_sample_bytes (&plane->coding)),
        conv_divide_up (frames->bottom - frames->top, CONV_EXPAND_ROWS));
  }
  return launch;
}

static gboolean
run_picture (
    ConvDownsampled *coarse, ConvDownsampledPicture *picture, GError **error)
{
  ConvDownsampledParams *params = &picture->params;
  const gboolean has_words = params->planes[0].coding.type == CONV_SAMPLE_U16;

  conv_downsampled_picture_lay_out (picture, (gpointer) coarse->scratch.data);
  return start (coarse, has_words ? REDUCE_WORDS : REDUCE_BYTES,
             size_reduce (picture), params, error) &&
      start (coarse, PASS_ROWS, size_pass (picture, &picture->rows),
          &picture->rows, error) &&
      start (coarse, PASS_COLUMNS, size_pass (picture, &picture->columns),
          &picture->columns, error) &&
      start (coarse, has_words ? EXPAND_WORDS : EXPAND_BYTES,
          size_expand (picture), params, error);
}

gboolean
conv_downsampled_run (ConvDownsampled *coarse, const ConvFrame *in,
    const ConvFrame *out, ConvRect pixels, GError **error)
{
  for (gint i = 0; i < CONV_MAX_FIELDS; i++) {
    ConvDownsampledPicture *picture = &coarse->pictures[i];

    if (picture->n_planes > 0 &&
        (!conv_cuda_buffer_reserve (&coarse->scratch, coarse->device,
             bind_planes (picture, in, out, pixels), error) ||
            !run_picture (coarse, picture, error)))
      return FALSE;
  }
  return TRUE;
}
