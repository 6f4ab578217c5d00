/* SPDX-License-Identifier: MIT */

#include "cuda/paths/downsampled/path.h"

#include "cuda/paths/downsampled/picture.h"

/* Shorter taps leave too few cells, and other kernels are faster at them. */
#define MIN_REACH 25

/* The grids may take this many frames, or that many bytes. Filters that need
 * more have cells of one sample, and are declined. */
#define MAX_SCRATCH_FRAMES 3
#define SMALL_SCRATCH_BYTES ((gsize) 64 << 20)

G_STATIC_ASSERT (sizeof (ConvCoarseParams) <= CONV_CUDA_MAX_PARAM_BYTES);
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

struct ConvCoarse {
  const ConvCudaDevice *device;
  CUmodule module;
  ConvCudaKernel kernels[N_KERNELS];
  ConvCudaBuffer scratch; /* the pictures take turns in it */
  const ConvLayout *out;
  ConvCoarsePicture pictures[CONV_MAX_FIELDS];
};

ConvCoarse *
conv_coarse_new (const ConvCudaDevice *device, GError **error)
{
  g_autofree ConvCoarse *coarse = g_new0 (ConvCoarse, 1);

  coarse->device = device;
  if (!conv_cuda_device_load (
          device, conv_downsampled_fatbin, &coarse->module, error))
    return NULL;
  return g_steal_pointer (&coarse);
}

void
conv_coarse_free (ConvCoarse *coarse)
{
  conv_cuda_buffer_clear (&coarse->scratch, coarse->device);
  conv_cuda_device_unload (coarse->device, coarse->module);
  g_free (coarse);
}

void
conv_coarse_reset (ConvCoarse *coarse, const ConvPlan *plan)
{
  coarse->out = &plan->out;
  for (gint i = 0; i < CONV_MAX_FIELDS; i++)
    conv_coarse_picture_reset (&coarse->pictures[i]);
}

/* Returns the bytes of scratch that the window needs. */
static gsize
bind_planes (ConvCoarsePicture *picture, const ConvFrame *in,
    const ConvFrame *out, ConvRect pixels)
{
  for (gint i = 0; i < picture->n_planes; i++) {
    const ConvFusion *fusion = &picture->fusions[i];
    ConvCoarsePlane *plane = &picture->params.planes[i];

    plane->frames = conv_cuda_bind (fusion, in, out, pixels);
    plane->to_fraction = out->to_fraction[fusion->geometry.plane];
  }
  return conv_coarse_picture_lay_out (picture, NULL) * sizeof (gfloat);
}

static gboolean
scratch_fits (const ConvCoarse *coarse, ConvCoarsePicture *picture)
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
can_run (const ConvFusion *fusion)
{
  const ConvSum *sum = &fusion->sum;
  const ConvStencil extent = conv_sum_extent (sum);

  return conv_sum_is_separable (sum) && conv_fusion_is_linear (fusion) &&
      conv_fusion_keeps_in_place (fusion) && !fusion->gray_channels &&
      conv_stencil_reach (&extent) >= MIN_REACH;
}

gboolean
conv_coarse_take (ConvCoarse *coarse, const ConvFusion *fusion)
{
  ConvCoarsePicture *picture = &coarse->pictures[fusion->geometry.grid.field];

  if (picture->n_planes == CONV_COARSE_MAX_PLANES || !can_run (fusion) ||
      !conv_coarse_picture_add (picture, fusion))
    return FALSE;
  if (scratch_fits (coarse, picture))
    return TRUE;
  picture->n_planes--;
  return FALSE;
}

gboolean
conv_coarse_is_idle (const ConvCoarse *coarse)
{
  return coarse->pictures[0].n_planes + coarse->pictures[1].n_planes == 0;
}

gint
conv_coarse_slack (const ConvCoarse *coarse)
{
  gint slack = 0;

  for (gint field = 0; field < CONV_MAX_FIELDS; field++) {
    const ConvCoarsePicture *picture = &coarse->pictures[field];

    for (gint i = 0; i < picture->n_planes; i++) {
      const ConvGrid *grid = &picture->fusions[i].geometry.grid;

      slack = MAX (slack,
          CONV_COARSE_SLACK_CELLS << (picture->params.planes[i].row_shift +
              grid->y_shift + grid->field_shift));
    }
  }
  return slack;
}

/* `launch` lacks only its kernel. */
static gboolean
start (ConvCoarse *coarse, Kernel index, ConvCudaLaunch launch, gpointer params,
    GError **error)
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
size_reduce (const ConvCoarsePicture *picture)
{
  ConvCudaLaunch launch = new_launch (CONV_REDUCE_THREADS, picture->n_planes);

  for (gint i = 0; i < picture->n_planes; i++) {
    const ConvCoarsePlane *plane = &picture->params.planes[i];

    cover (&launch, conv_divide_up (plane->end - plane->begin, plane->advance),
        conv_divide_up (
            plane->channels[0].reduced.cells.height, CONV_REDUCE_ROWS));
  }
  return launch;
}

static ConvCudaLaunch
size_pass (const ConvCoarsePicture *picture, const ConvPassParams *params)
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
size_expand (const ConvCoarsePicture *picture)
{
  ConvCudaLaunch launch = new_launch (CONV_EXPAND_THREADS, picture->n_planes);

  for (gint i = 0; i < picture->n_planes; i++) {
    const ConvCoarsePlane *plane = &picture->params.planes[i];
    const ConvPlaneFrames *frames = &plane->frames;

    cover (&launch,
        conv_cells_touched (frames->left, frames->right,
            CONV_EXPAND_SAMPLES * conv_sample_bytes (&plane->coding)),
        conv_divide_up (frames->bottom - frames->top, CONV_EXPAND_ROWS));
  }
  return launch;
}

static gboolean
run_picture (ConvCoarse *coarse, ConvCoarsePicture *picture, GError **error)
{
  ConvCoarseParams *params = &picture->params;
  const gboolean has_words = params->planes[0].coding.type == CONV_SAMPLE_U16;

  conv_coarse_picture_lay_out (picture, (gpointer) coarse->scratch.data);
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
conv_coarse_run (ConvCoarse *coarse, const ConvFrame *in, const ConvFrame *out,
    ConvRect pixels, GError **error)
{
  for (gint i = 0; i < CONV_MAX_FIELDS; i++) {
    ConvCoarsePicture *picture = &coarse->pictures[i];

    if (picture->n_planes > 0 &&
        (!conv_cuda_buffer_reserve (&coarse->scratch, coarse->device,
             bind_planes (picture, in, out, pixels), error) ||
            !run_picture (coarse, picture, error)))
      return FALSE;
  }
  return TRUE;
}
