/* SPDX-License-Identifier: MIT */

#include "tests/bench/npp.h"

#include <nppi_color_conversion.h>
#include <nppi_filtering_functions.h>

#include "core/filter/taps.h"
#include "tests/support/gpu.h"

/* Past this, timing it takes minutes. */
#define MAX_DENSE_SIDE 63

typedef struct {
  __typeof__ (nppiFilterRowBorder32f_8u_C1R_Ctx) *row, *column;
  __typeof__ (nppiFilterGaussAdvancedBorder_8u_C1R_Ctx) *gauss;
  __typeof__ (nppiFilterBorder32f_8u_C1R_Ctx) *dense;
} Functions;

static const Functions by_channels[] = {
  [1] = { nppiFilterRowBorder32f_8u_C1R_Ctx,
      nppiFilterColumnBorder32f_8u_C1R_Ctx,
      nppiFilterGaussAdvancedBorder_8u_C1R_Ctx,
      nppiFilterBorder32f_8u_C1R_Ctx },
  [3] = { nppiFilterRowBorder32f_8u_C3R_Ctx,
      nppiFilterColumnBorder32f_8u_C3R_Ctx,
      nppiFilterGaussAdvancedBorder_8u_C3R_Ctx,
      nppiFilterBorder32f_8u_C3R_Ctx },
  [4] = { nppiFilterRowBorder32f_8u_C4R_Ctx,
      nppiFilterColumnBorder32f_8u_C4R_Ctx,
      nppiFilterGaussAdvancedBorder_8u_C4R_Ctx,
      nppiFilterBorder32f_8u_C4R_Ctx },
};

struct NppFilter {
  const ConvCudaDevice *gpu;
  const Functions *functions;
  NppStreamContext context;
  NppiSize size;
  gboolean is_dense, makes_gray;
  gint stride, n_taps; /* on each axis */
  ConvCudaBuffer taps, between;
};

static const NppiPoint origin = { 0, 0 };

static gint
attribute (const ConvCudaDevice *gpu, CUdevice_attribute name)
{
  gint value = 0;

  gpu_check (gpu, gpu->driver->cuDeviceGetAttribute (&value, name, gpu->id));
  return value;
}

static NppStreamContext
stream_context (const ConvCudaDevice *gpu)
{
  return (NppStreamContext) {
    .hStream = gpu->stream,
    .nCudaDeviceId = gpu->id,
    .nMultiProcessorCount = gpu->multiprocessors,
    .nMaxThreadsPerMultiProcessor =
        attribute (gpu, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
    .nMaxThreadsPerBlock =
        attribute (gpu, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
    .nSharedMemPerBlock =
        attribute (gpu, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
    .nCudaDevAttrComputeCapabilityMajor = gpu->capability / 10,
    .nCudaDevAttrComputeCapabilityMinor = gpu->capability % 10,
    .nStreamFlags = CU_STREAM_NON_BLOCKING,
  };
}

static void
upload_taps (NppFilter *filter, const Effect *effect)
{
  g_autoptr (ConvTaps) gaussian = conv_taps_new_gaussian (effect->sigma, -1);
  const Kernel *kernel = effect->kernel;
  const gdouble *weights = kernel ? kernel->taps : gaussian->weights;
  const gint count =
      kernel ? kernel->columns * kernel->rows : gaussian->columns;
  g_autofree gfloat *floats = g_new (gfloat, count);

  for (gint i = 0; i < count; i++)
    floats[i] = (gfloat) weights[i];
  filter->is_dense = kernel != NULL;
  filter->n_taps = kernel ? kernel->columns : count;
  filter->taps = gpu_buffer_new (filter->gpu, floats, count * sizeof (gfloat));
}

static gboolean
can_filter (const Effect *effect)
{
  const Kernel *kernel = effect->kernel;

  if (effect->color)
    return FALSE;
  if (!kernel)
    return effect->sigma > 0;
  return kernel->taps && kernel->columns <= MAX_DENSE_SIDE &&
      g_str_equal (effect->alpha_mode, "filter");
}

static gboolean
makes_gray (const BenchCase *work)
{
  const Effect *effect = &work->effect;

  return effect->color && g_str_has_prefix (effect->color, "luminance") &&
      effect->sigma == 0 && !effect->kernel &&
      GST_VIDEO_INFO_FORMAT (&work->info) == GST_VIDEO_FORMAT_RGBA &&
      GST_VIDEO_INFO_FORMAT (&work->out_info) == GST_VIDEO_FORMAT_GRAY8;
}

static gboolean
has_plain_pixels (const GstVideoInfo *info)
{
  return GST_VIDEO_INFO_N_PLANES (info) == 1 && !GST_VIDEO_INFO_IS_YUV (info) &&
      GST_VIDEO_INFO_COMP_DEPTH (info, 0) == 8 &&
      !GST_VIDEO_INFO_IS_INTERLACED (info);
}

NppFilter *
npp_filter_new (const ConvCudaDevice *gpu, const BenchCase *work)
{
  const GstVideoInfo *info = &work->info;

  if (!has_plain_pixels (info) ||
      !(makes_gray (work) || can_filter (&work->effect)) ||
      !g_str_equal (work->effect.border, "replicate"))
    return NULL;

  NppFilter *filter = g_new0 (NppFilter, 1);

  filter->gpu = gpu;
  filter->makes_gray = makes_gray (work);
  filter->functions = &by_channels[GST_VIDEO_INFO_COMP_PSTRIDE (info, 0)];
  filter->context = stream_context (gpu);
  filter->size = (NppiSize) { info->width, info->height };
  filter->stride = info->stride[0];
  upload_taps (filter, &work->effect);
  filter->between = gpu_buffer_new (gpu, NULL, info->size);
  return filter;
}

void
npp_filter_free (NppFilter *filter)
{
  conv_cuda_buffer_clear (&filter->taps, filter->gpu);
  conv_cuda_buffer_clear (&filter->between, filter->gpu);
  g_free (filter);
}

static void
run_pass (NppFilter *filter, __typeof__ (by_channels[0].row) pass,
    const guint8 *in, guint8 *out)
{
  const NppStatus status =
      pass (in, filter->stride, filter->size, origin, out, filter->stride,
          filter->size, (gpointer) filter->taps.data, filter->n_taps,
          filter->n_taps / 2, NPP_BORDER_REPLICATE, filter->context);

  g_assert_cmpint (status, ==, NPP_SUCCESS);
}

void
npp_filter_in_two_passes (
    NppFilter *filter, const ConvFrame *in, const ConvFrame *out)
{
  run_pass (filter, filter->functions->row, in->data[0], filter->between.data);
  run_pass (
      filter, filter->functions->column, filter->between.data, out->data[0]);
}

static NppStatus
filter_whole (NppFilter *filter, const ConvFrame *in, const ConvFrame *out)
{
  const gfloat *taps = (gpointer) filter->taps.data;
  const NppiSize side = { filter->n_taps, filter->n_taps };
  const NppiPoint anchor = { side.width / 2, side.height / 2 };

  return filter->is_dense
      ? filter->functions->dense (in->data[0], filter->stride, filter->size,
            origin, out->data[0], filter->stride, filter->size, taps, side,
            anchor, NPP_BORDER_REPLICATE, filter->context)
      : filter->functions->gauss (in->data[0], filter->stride, filter->size,
            origin, out->data[0], filter->stride, filter->size, filter->n_taps,
            taps, NPP_BORDER_REPLICATE, filter->context);
}

void
npp_filter_in_one_call (
    NppFilter *filter, const ConvFrame *in, const ConvFrame *out)
{
  const NppStatus status = filter->makes_gray
      ? nppiRGBToGray_8u_AC4C1R_Ctx (in->data[0], filter->stride, out->data[0],
            (gint) out->stride[0], filter->size, filter->context)
      : filter_whole (filter, in, out);

  g_assert_cmpint (status, ==, NPP_SUCCESS);
}

gboolean
npp_is_present (void)
{
  return TRUE;
}

void
npp_floats_run (const NppFloats *filter, gconstpointer in, gpointer out)
{
  static NppStreamContext context; /* asked for once, outside the timing */
  const NppiSize size = { filter->size.width, filter->size.height };
  const gint step = size.width * (gint) sizeof (gfloat);
  const gint taps = filter->n_taps;
  const gint anchor = taps / 2;
  NppStatus status = NPP_SUCCESS;

  if (!context.hStream)
    context = stream_context (filter->gpu);
  if (filter->way == NPP_WAY_DENSE) {
    status = nppiFilterBorder_32f_C1R_Ctx (in, step, size, origin, out, step,
        size, filter->taps, (NppiSize) { taps, taps },
        (NppiPoint) { anchor, anchor }, NPP_BORDER_REPLICATE, context);
  } else if (filter->way == NPP_WAY_GAUSSIAN) {
    status = nppiFilterGaussAdvancedBorder_32f_C1R_Ctx (in, step, size, origin,
        out, step, size, taps, filter->taps, NPP_BORDER_REPLICATE, context);
  } else {
    status = nppiFilterRowBorder_32f_C1R_Ctx (in, step, size, origin,
        filter->between, step, size, filter->taps, taps, anchor,
        NPP_BORDER_REPLICATE, context);
    g_assert_cmpint (status, ==, NPP_SUCCESS);
    status = nppiFilterColumnBorder_32f_C1R_Ctx (filter->between, step, size,
        origin, out, step, size, filter->taps, taps, anchor,
        NPP_BORDER_REPLICATE, context);
  }
  g_assert_cmpint (status, ==, NPP_SUCCESS);
}
