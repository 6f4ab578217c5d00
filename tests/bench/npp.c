/* SPDX-License-Identifier: MIT */

#include "tests/bench/npp.h"

#include <nppi_filtering_functions.h>

#include "core/taps.h"
#include "tests/support/gpu.h"

typedef struct {
  __typeof__ (nppiFilterRowBorder32f_8u_C1R_Ctx) *row, *column;
  __typeof__ (nppiFilterGaussAdvancedBorder_8u_C1R_Ctx) *gauss;
} Functions;

static const Functions by_channels[] = {
  [1] = { nppiFilterRowBorder32f_8u_C1R_Ctx,
      nppiFilterColumnBorder32f_8u_C1R_Ctx,
      nppiFilterGaussAdvancedBorder_8u_C1R_Ctx },
  [3] = { nppiFilterRowBorder32f_8u_C3R_Ctx,
      nppiFilterColumnBorder32f_8u_C3R_Ctx,
      nppiFilterGaussAdvancedBorder_8u_C3R_Ctx },
  [4] = { nppiFilterRowBorder32f_8u_C4R_Ctx,
      nppiFilterColumnBorder32f_8u_C4R_Ctx,
      nppiFilterGaussAdvancedBorder_8u_C4R_Ctx },
};

struct NppBlur {
  const ConvCudaDevice *gpu;
  const Functions *functions;
  NppStreamContext context;
  NppiSize size;
  gint stride, n_taps;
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
upload_taps (NppBlur *blur, gdouble sigma)
{
  g_autoptr (ConvTaps) taps = conv_taps_new_gaussian (sigma, -1);
  g_autofree gfloat *floats = g_new (gfloat, taps->length);
  const gsize bytes = taps->length * sizeof (gfloat);

  for (gint i = 0; i < taps->length; i++)
    floats[i] = (gfloat) taps->weights[i];
  blur->n_taps = taps->length;
  blur->taps = gpu_buffer_new (blur->gpu, floats, bytes);
}

NppBlur *
npp_blur_new (const ConvCudaDevice *gpu, const BenchCase *work)
{
  const GstVideoInfo *info = &work->info;

  if (GST_VIDEO_INFO_N_PLANES (info) > 1 || work->blur.sigma <= 0 ||
      !g_str_equal (work->blur.border, "replicate"))
    return NULL;

  NppBlur *blur = g_new0 (NppBlur, 1);

  blur->gpu = gpu;
  blur->functions = &by_channels[GST_VIDEO_INFO_COMP_PSTRIDE (info, 0)];
  blur->context = stream_context (gpu);
  blur->size = (NppiSize) { info->width, info->height };
  blur->stride = info->stride[0];
  upload_taps (blur, work->blur.sigma);
  blur->between = gpu_buffer_new (gpu, NULL, info->size);
  return blur;
}

void
npp_blur_free (NppBlur *blur)
{
  conv_cuda_buffer_clear (&blur->taps, blur->gpu);
  conv_cuda_buffer_clear (&blur->between, blur->gpu);
  g_free (blur);
}

static void
run_pass (NppBlur *blur, __typeof__ (by_channels[0].row) pass, const guint8 *in,
    guint8 *out)
{
  const NppStatus status = pass (in, blur->stride, blur->size, origin, out,
      blur->stride, blur->size, (gpointer) blur->taps.data, blur->n_taps,
      blur->n_taps / 2, NPP_BORDER_REPLICATE, blur->context);

  g_assert_cmpint (status, ==, NPP_SUCCESS);
}

void
npp_blur_in_two_passes (
    NppBlur *blur, const ConvFrame *in, const ConvFrame *out)
{
  run_pass (blur, blur->functions->row, in->data[0], blur->between.data);
  run_pass (blur, blur->functions->column, blur->between.data, out->data[0]);
}

void
npp_blur_in_one_call (NppBlur *blur, const ConvFrame *in, const ConvFrame *out)
{
  const NppStatus status = blur->functions->gauss (in->data[0], blur->stride,
      blur->size, origin, out->data[0], blur->stride, blur->size, blur->n_taps,
      (gpointer) blur->taps.data, NPP_BORDER_REPLICATE, blur->context);

  g_assert_cmpint (status, ==, NPP_SUCCESS);
}
