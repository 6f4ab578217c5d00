/* SPDX-License-Identifier: MIT */

#include "cuda/survey/survey.h"

#include "core/region/tiles.h"

extern const ConvCudaImage conv_survey_images[];

static const ConvSize cell = { CONV_SURVEY_CELL_WIDTH,
  CONV_SURVEY_CELL_HEIGHT };

static gsize
count_cells (const ConvSurvey *survey)
{
  return (gsize) survey->count.width * survey->count.height;
}

static gboolean
open_stream (ConvCudaSurvey *self, const ConvCudaDevice *device, GError **error)
{
  CUstream stream = NULL;

  if (!conv_cuda_device_new_stream (device, &stream, error))
    return FALSE;
  self->device = *device;
  self->device.stream = stream;
  self->module = (ConvCudaModule) { .device = &self->device,
    .images = conv_survey_images };
  return TRUE;
}

static gboolean
follow_stream (
    ConvCudaSurvey *self, const ConvCudaDevice *device, GError **error)
{
  return (self->device.stream || open_stream (self, device, error)) &&
      (self->input_is_ready ||
          conv_cuda_device_new_event (device, &self->input_is_ready, error)) &&
      conv_cuda_device_link (device, self->input_is_ready, device->stream,
          self->device.stream, error);
}

gboolean
conv_cuda_survey_start (ConvCudaSurvey *self, const ConvCudaDevice *device,
    const ConvPlan *plan, const ConvFrame *in, ConvRect window, GError **error)
{
  const ConvSurvey *survey = &self->survey;

  self->survey = conv_survey_of (plan, cell);
  self->window = window;
  if (!follow_stream (self, device, error) ||
      !conv_cuda_buffer_reserve (
          &self->notes, &self->device, count_cells (survey), error))
    return FALSE;

  const ConvRect cells = conv_survey_cells (survey, window);
  const ConvCudaLaunch launch = { .kernel = "survey_cells",
    .grid = { cells.width, cells.height },
    .threads = cell.width };
  ConvSurveyParams params = {
    .in = in->data[survey->plane],
    .stride = in->stride[survey->plane],
    .width = plan->in.width,
    .height = plan->in.height,
    .pixel_words = survey->pixel_words,
    .bits = survey->bits,
    .left = cells.x,
    .top = cells.y,
    .notes = self->notes.data,
    .pitch = survey->count.width,
  };

  return conv_cuda_module_launch (&self->module, &launch, &params, error);
}

void
conv_cuda_survey_cancel (ConvCudaSurvey *self)
{
  conv_cuda_device_wait (&self->device, NULL);
}

GArray *
conv_cuda_survey_finish (ConvCudaSurvey *self, GError **error)
{
  const ConvRect window = self->window;
  ConvSurvey survey = self->survey;
  g_autofree guint8 *notes = survey.notes = g_malloc0 (count_cells (&survey));

  if (!CONV_CUDA_CALL (self->device.driver, error, cuMemcpyDtoHAsync_v2, notes,
          (CUdeviceptr) self->notes.data, count_cells (&survey),
          self->device.stream) ||
      !conv_cuda_device_wait (&self->device, error)) {
    conv_cuda_survey_cancel (self);
    return NULL;
  }

  g_autoptr (ConvMask) uneven = conv_mask_new_plain (&survey.plan->out);

  conv_survey_mark (&survey, window, uneven);
  return conv_region_windows (
      uneven, window, (ConvRegionTiles) { .cell = cell });
}

void
conv_cuda_survey_clear (ConvCudaSurvey *self)
{
  const ConvCudaDriver *driver = self->device.driver;

  if (!driver)
    return;
  conv_cuda_buffer_clear (&self->notes, &self->device);
  conv_cuda_module_clear (&self->module);
  g_clear_pointer (&self->input_is_ready, driver->cuEventDestroy_v2);
  g_clear_pointer (&self->device.stream, driver->cuStreamDestroy_v2);
}
