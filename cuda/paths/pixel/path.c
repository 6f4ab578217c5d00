/* SPDX-License-Identifier: MIT */

#include "cuda/paths/pixel/path.h"

#include "cuda/common/segments.h"
#include "cuda/paths/pixel/formats.h"
#include "cuda/paths/pixel/terms.h"

G_STATIC_ASSERT (sizeof (ConvPixelParams) <= CONV_CUDA_MAX_PARAM_BYTES);

extern const unsigned long long conv_pixel_pointwise_fatbin[];
extern const unsigned long long conv_pixel_filter_fatbin[];

typedef struct {
  ConvBundle bundle;
  ConvPixelParams params; /* a pointwise kernel takes only their ends */
  gint shared_bytes;
  ConvCudaKernel kernel; /* found when the launch is ready */
  gint resident_blocks;  /* on the whole GPU */
} Launch;

struct ConvBundles {
  const ConvCudaDevice *device;
  CUmodule pointwise, filter;
  const ConvPlan *plan;
  GArray *launches;
};

ConvBundles *
conv_bundles_new (const ConvCudaDevice *device, GError **error)
{
  ConvBundles *bundles = g_new0 (ConvBundles, 1);

  bundles->device = device;
  bundles->launches = g_array_new (FALSE, FALSE, sizeof (Launch));
  if (conv_cuda_device_load (
          device, conv_pixel_pointwise_fatbin, &bundles->pointwise, error) &&
      conv_cuda_device_load (
          device, conv_pixel_filter_fatbin, &bundles->filter, error))
    return bundles;
  conv_bundles_free (bundles);
  return NULL;
}

void
conv_bundles_free (ConvBundles *bundles)
{
  conv_cuda_device_unload (bundles->device, bundles->pointwise);
  conv_cuda_device_unload (bundles->device, bundles->filter);
  g_array_unref (bundles->launches);
  g_free (bundles);
}

void
conv_bundles_reset (ConvBundles *bundles, const ConvPlan *plan)
{
  bundles->plan = plan;
  g_array_set_size (bundles->launches, 0);
}

gboolean
conv_bundles_take (ConvBundles *bundles, const ConvBundle *bundle)
{
  Launch launch = { *bundle, { conv_pixel_ends (bundles->plan, bundle) } };

  if (!bundle->is_pointwise &&
      (!conv_pixel_terms (&launch.params, bundle, &launch.shared_bytes) ||
          launch.shared_bytes > bundles->device->max_shared_bytes))
    return FALSE;
  g_array_append_val (bundles->launches, launch);
  return TRUE;
}

static gboolean
make_ready (const ConvBundles *bundles, Launch *launch, GError **error)
{
  const ConvBundle *bundle = &launch->bundle;
  g_autofree gchar *name = g_strdup_printf ("%s_%s_channels%d",
      bundle->is_pointwise ? "pointwise" : "filter",
      conv_pixel_reader_name (bundles->plan, bundle), bundle->n_computed);
  ConvCudaKernel kernel;

  if (!conv_cuda_device_find_kernel (bundles->device,
          bundle->is_pointwise ? bundles->pointwise : bundles->filter, name,
          bundles->device->max_shared_bytes, &kernel, error) ||
      !conv_cuda_device_count_blocks (bundles->device, kernel,
          CONV_PIXEL_THREADS, launch->shared_bytes, &launch->resident_blocks,
          error))
    return FALSE;
  launch->kernel = kernel;
  return TRUE;
}

/* The shortest segments with which all blocks are resident at once. */
static gint
choose_segment_rows (const Launch *launch, gint strips)
{
  const gint segments = MAX (launch->resident_blocks / strips, 1);

  return conv_round_up (
      conv_divide_up (launch->params.ends.target.window.height, segments),
      CONV_PIXEL_STEP);
}

/* Returns their number, or 0 unless they are shorter than `rows`. */
static gint
list_segments (Launch *launch, const ConvCudaJob *job, gint rows)
{
  const ConvStrips plane = { launch->bundle.grid, CONV_PIXEL_STRIP,
    launch->params.extent.height - 1 };
  const ConvSegmentWish wish = { job->mask, job->pixels, &plane, 1,
    MIN (launch->resident_blocks, CONV_PIXEL_MAX_LISTED),
    rows / CONV_PIXEL_STEP - 1 };

  return conv_segments_list (&wish, launch->params.listed);
}

static ConvCudaLaunch
lay_out_grid (Launch *launch, const ConvCudaJob *job)
{
  ConvPixelParams *params = &launch->params;
  const gboolean is_pointwise = launch->bundle.is_pointwise;
  const ConvRect window = params->ends.target.window;
  const gint strips = conv_cells_touched (window.x, window.x + window.width,
      is_pointwise ? CONV_POINTWISE_WIDTH : CONV_PIXEL_STRIP);
  const gint rows =
      is_pointwise ? CONV_POINTWISE_ROWS : choose_segment_rows (launch, strips);
  const gint listed = is_pointwise ? 0 : list_segments (launch, job, rows);

  params->segment_rows = rows;
  params->n_listed = listed;
  return (ConvCudaLaunch) {
    .kernel = launch->kernel,
    .grid = { listed > 0 ? listed : strips,
        listed > 0 ? 1 : conv_divide_up (window.height, rows), 1 },
    .threads = CONV_PIXEL_THREADS,
    .shared_bytes = launch->shared_bytes,
  };
}

/* Residuals take a second launch, which spares the kernels a second way to
 * write. */
static gboolean
start (const ConvBundles *bundles, Launch *launch, const ConvCudaJob *job,
    GError **error)
{
  const ConvCudaLaunch shape = lay_out_grid (launch, job);

  if (conv_mask_is_soft (job->mask)) {
    ConvPixelParams params = launch->params;

    conv_pixel_aim_at_residuals (
        &params.ends.target, bundles->plan, &launch->bundle, job->out);
    if (!conv_cuda_device_launch (bundles->device, &shape, &params, error))
      return FALSE;
  }
  return conv_cuda_device_launch (
      bundles->device, &shape, &launch->params, error);
}

gboolean
conv_bundles_run (ConvBundles *bundles, const ConvCudaJob *job, GError **error)
{
  for (guint i = 0; i < bundles->launches->len; i++) {
    Launch *launch = &g_array_index (bundles->launches, Launch, i);
    ConvPixelEnds *ends = &launch->params.ends;

    conv_pixel_bind (ends, bundles->plan, &launch->bundle, job->in, job->out);
    ends->target.window = conv_grid_window (&launch->bundle.grid, job->pixels);
    if (conv_rect_is_empty (ends->target.window))
      continue;
    if ((!launch->kernel.function && !make_ready (bundles, launch, error)) ||
        !start (bundles, launch, job, error))
      return FALSE;
  }
  return TRUE;
}
