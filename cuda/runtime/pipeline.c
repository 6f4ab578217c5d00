/* SPDX-License-Identifier: MIT */

#include "cuda/runtime/pipeline.h"

#include "core/base/workers.h"
#include "cuda/runtime/bands.h"
#include "cuda/runtime/staging.h"

/* Smaller bands cost more in calls than they gain in overlap. */
#define BAND_BYTES ((gsize) 2 << 20)
#define USUAL_MAX_BANDS 16
#define BAND_ALIGNMENT 16 /* the rows of the kernels' tiles */

/* A smaller copy is not worth handing to another thread. */
#define PART_BYTES ((gsize) 256 << 10)
#define AUTO_THREADS 8
#define MAX_THREADS 64

struct ConvTransferPipeline {
  const ConvCudaDevice *device;
  CUstream up, down;
  /* Orders one stream after another. A wait takes the event's state at that
   * moment, so one event serves all streams. */
  CUevent link;
  CUevent downloaded[CONV_MAX_BANDS];
  ConvCudaBuffer in_copy, out_copy;
  ConvStaging in_staging, out_staging;
  gint n_threads;
  ConvWorkers *workers; /* NULL until a frame needs them */
};

/* The transfer of one frame. It takes up to four copies: from pageable memory
 * to a staging buffer, to the device, back to a staging buffer, and to pageable
 * memory. */
typedef struct {
  ConvTransferPipeline *pipeline;
  const ConvTransferPipelineJob *job;
  ConvCopy stage, upload, download, unstage;
  gboolean stages, unstages;
  CUstream up, down;
  gint n_bands, n_parts; /* threads stage each band in `n_parts` parts */
  ConvBand bands[CONV_MAX_BANDS];

  GMutex lock;
  gint parts_staged[CONV_MAX_BANDS];
  gint bands_queued;
  gboolean is_queuing; /* whether some thread is queuing a band */
} Transfer;

ConvTransferPipeline *
conv_transfer_pipeline_new (
    const ConvCudaDevice *device, guint n_threads, GError **error)
{
  ConvTransferPipeline *pipeline = g_new0 (ConvTransferPipeline, 1);

  pipeline->device = device;
  pipeline->n_threads =
      (gint) (n_threads > 0 ? MIN (n_threads, MAX_THREADS)
                            : MIN (g_get_num_processors (), AUTO_THREADS));
  if (conv_cuda_device_new_stream (pipeline->device, &pipeline->up, error) &&
      conv_cuda_device_new_stream (pipeline->device, &pipeline->down, error) &&
      conv_cuda_device_new_event (pipeline->device, &pipeline->link, error))
    return pipeline;
  conv_transfer_pipeline_free (pipeline);
  return NULL;
}

void
conv_transfer_pipeline_free (ConvTransferPipeline *pipeline)
{
  const ConvCudaDriver *driver = pipeline->device->driver;

  g_clear_pointer (&pipeline->workers, conv_workers_free);
  conv_staging_clear (&pipeline->in_staging);
  conv_staging_clear (&pipeline->out_staging);
  conv_cuda_buffer_clear (&pipeline->in_copy, pipeline->device);
  conv_cuda_buffer_clear (&pipeline->out_copy, pipeline->device);
  for (gint i = 0; i < CONV_MAX_BANDS; i++)
    g_clear_pointer (&pipeline->downloaded[i], driver->cuEventDestroy_v2);
  g_clear_pointer (&pipeline->link, driver->cuEventDestroy_v2);
  g_clear_pointer (&pipeline->up, driver->cuStreamDestroy_v2);
  g_clear_pointer (&pipeline->down, driver->cuStreamDestroy_v2);
  g_free (pipeline);
}

static gboolean
link_streams (const ConvTransferPipeline *pipeline, CUstream earlier,
    CUstream later, GError **error)
{
  return conv_cuda_device_link (
      pipeline->device, pipeline->link, earlier, later, error);
}

static gboolean
queue_upload (const Transfer *transfer, const ConvBand *band, GError **error)
{
  const ConvCudaDevice *device = transfer->pipeline->device;

  for (gint i = 0; i < band->n_inputs; i++) {
    if (!conv_cuda_frame_copy (
            device, &transfer->upload, band->inputs[i], transfer->up, error))
      return FALSE;
  }
  return link_streams (transfer->pipeline, transfer->up, device->stream, error);
}

static gboolean
queue_download (const Transfer *transfer, gint band, GError **error)
{
  ConvTransferPipeline *pipeline = transfer->pipeline;
  CUevent *done = &pipeline->downloaded[band];

  if (!link_streams (
          pipeline, pipeline->device->stream, transfer->down, error) ||
      !conv_cuda_frame_copy (pipeline->device, &transfer->download,
          transfer->bands[band].window, transfer->down, error))
    return FALSE;
  return !transfer->unstages ||
      ((*done || conv_cuda_device_new_event (pipeline->device, done, error)) &&
          CONV_CUDA_CALL (pipeline->device->driver, error, cuEventRecord, *done,
              transfer->down));
}

static gboolean
queue_band (const Transfer *transfer, gint band, GError **error)
{
  const ConvTransferPipelineJob *job = transfer->job;

  return (!job->copies_in ||
             queue_upload (transfer, &transfer->bands[band], error)) &&
      job->func (job->data, &transfer->upload.to, &transfer->download.from,
          transfer->bands[band].window, error) &&
      (!job->copies_out || queue_download (transfer, band, error));
}

static gboolean
queue_band_from_any_thread (const Transfer *transfer, gint band, GError **error)
{
  if (!conv_cuda_device_enter (transfer->pipeline->device, error))
    return FALSE;

  const gboolean ok = queue_band (transfer, band, error);

  conv_cuda_device_leave (transfer->pipeline->device);
  return ok;
}

/* Copies one part of a band to the staging buffer. The thread that completes
 * the next band queues it, while the others go on copying. After a failure
 * `is_queuing` stays set, so that no more bands are queued. */
static gboolean
stage_part (gpointer data, gint task, gint thread, GError **error)
{
  Transfer *transfer = data;
  const gint index = task / transfer->n_parts;
  const ConvBand *band = &transfer->bands[index];
  gboolean ok = TRUE;

  for (gint i = 0; i < band->n_inputs; i++)
    conv_staging_copy (&transfer->stage, band->inputs[i],
        task % transfer->n_parts, transfer->n_parts);

  g_mutex_lock (&transfer->lock);
  transfer->parts_staged[index]++;
  while (!transfer->is_queuing && transfer->bands_queued < transfer->n_bands &&
      transfer->parts_staged[transfer->bands_queued] == transfer->n_parts) {
    const gint next = transfer->bands_queued++;

    transfer->is_queuing = TRUE;
    g_mutex_unlock (&transfer->lock);
    ok = queue_band_from_any_thread (transfer, next, error);
    g_mutex_lock (&transfer->lock);
    transfer->is_queuing = !ok;
  }
  g_mutex_unlock (&transfer->lock);
  return ok;
}

static gboolean
unstage_part (gpointer data, gint task, gint thread, GError **error)
{
  const Transfer *transfer = data;
  const ConvCudaDevice *device = transfer->pipeline->device;
  const gint band = task / transfer->n_parts;

  if (!conv_cuda_device_enter (device, error))
    return FALSE;

  const gboolean ok = CONV_CUDA_CALL (device->driver, error, cuEventSynchronize,
      transfer->pipeline->downloaded[band]);

  conv_cuda_device_leave (device);
  if (ok)
    conv_staging_copy (&transfer->unstage, transfer->bands[band].window,
        task % transfer->n_parts, transfer->n_parts);
  return ok;
}

static gboolean
run_parts (Transfer *transfer, ConvTaskFunc func, GError **error)
{
  ConvTransferPipeline *pipeline = transfer->pipeline;
  const gint n_tasks = transfer->n_bands * transfer->n_parts;

  if (n_tasks == 1)
    return func (transfer, 0, 0, error);
  if (!pipeline->workers)
    pipeline->workers = conv_workers_new (pipeline->n_threads, error);
  return pipeline->workers &&
      conv_workers_run (pipeline->workers, n_tasks, func, transfer, error);
}

/* What it changes is downloaded a second time. */
static gboolean
mend_bands (const Transfer *transfer, GError **error)
{
  const ConvTransferPipelineJob *job = transfer->job;
  ConvRect changed = job->window;
  gboolean ok = job->mend (job->data, &transfer->upload.to,
      &transfer->download.from, &changed, error);

  for (gint i = 0; ok && job->copies_out && i < transfer->n_bands; i++) {
    if (!conv_rect_is_empty (
            conv_rect_intersect (changed, transfer->bands[i].window)))
      ok = queue_download (transfer, i, error);
  }
  return ok;
}

static gboolean
run_bands (Transfer *transfer, GError **error)
{
  /* The stream may still be making the input, or using our copy of an earlier
   * one. */
  if (!link_streams (transfer->pipeline, transfer->pipeline->device->stream,
          transfer->up, error))
    return FALSE;
  if (transfer->stages && !run_parts (transfer, stage_part, error))
    return FALSE;
  for (gint i = transfer->bands_queued; i < transfer->n_bands; i++) {
    if (!queue_band (transfer, i, error))
      return FALSE;
  }
  if (transfer->job->mend && !mend_bands (transfer, error))
    return FALSE;
  return !transfer->unstages || run_parts (transfer, unstage_part, error);
}

/* Finds the frames that each copy goes between. */
static gboolean
find_frames (Transfer *transfer, GError **error)
{
  ConvTransferPipeline *pipeline = transfer->pipeline;
  const ConvTransferPipelineJob *job = transfer->job;
  const ConvLayout *in = &job->plan->in;
  const ConvLayout *out = &job->plan->out;

  transfer->stage = transfer->upload =
      (ConvCopy) { .layout = in, .from = *job->in, .to = *job->in };
  transfer->download = transfer->unstage =
      (ConvCopy) { .layout = out, .from = *job->out, .to = *job->out };
  transfer->stages = conv_staging_reserve (&pipeline->in_staging,
      pipeline->device, in, job->in, &transfer->stage.to);
  transfer->unstages = conv_staging_reserve (&pipeline->out_staging,
      pipeline->device, out, job->out, &transfer->unstage.from);
  if (transfer->stages)
    transfer->upload.from = transfer->stage.to;
  if (transfer->unstages)
    transfer->download.to = transfer->unstage.from;
  return (!job->copies_in ||
             conv_cuda_frame_reserve (pipeline->device, &pipeline->in_copy, in,
                 &transfer->upload.to, error)) &&
      (!job->copies_out ||
          conv_cuda_frame_reserve (pipeline->device, &pipeline->out_copy, out,
              &transfer->download.from, error));
}

/* The bytes in the window's rows, for the larger of the frames in host
 * memory. */
static gsize
count_host_bytes (const ConvTransferPipelineJob *job)
{
  const ConvPlan *plan = job->plan;
  ConvFrame unused;
  const gsize in = job->in->memory == CONV_MEMORY_HOST
      ? conv_cuda_frame_lay_out (&plan->in, NULL, &unused)
      : 0;
  const gsize out = job->out->memory == CONV_MEMORY_HOST
      ? conv_cuda_frame_lay_out (&plan->out, NULL, &unused)
      : 0;

  return MAX (in, out) / plan->out.height * job->window.height;
}

/* Each band repeats the row pass for the rows within the radius above and below
 * it, so tall filters get tall bands. */
static gint
choose_band_rows (const ConvTransferPipelineJob *job, gsize bytes)
{
  const gchar *forced = g_getenv ("CUDACONV_BAND_ROWS");
  const gint count =
      (gint) CLAMP ((bytes + BAND_BYTES / 2) / BAND_BYTES, 1, USUAL_MAX_BANDS);
  guint64 rows = 0;

  if (forced &&
      g_ascii_string_to_unsigned (forced, 10, 1, G_MAXINT16, &rows, NULL))
    return (gint) rows;
  return conv_round_up (MAX (conv_divide_up (job->window.height, count),
                            conv_bands_input_rows (job->plan)),
      BAND_ALIGNMENT);
}

static void
cut_bands (Transfer *transfer, gboolean crosses_bus)
{
  const ConvTransferPipeline *pipeline = transfer->pipeline;
  const ConvTransferPipelineJob *job = transfer->job;
  const gsize bytes = count_host_bytes (job);
  const gint rows =
      crosses_bus ? choose_band_rows (job, bytes) : job->window.height;

  transfer->n_bands =
      conv_bands_cut (job->plan, job->window, rows, job->halo, transfer->bands);
  transfer->n_parts = (gint) CLAMP (
      bytes / transfer->n_bands / PART_BYTES, 1, (gsize) pipeline->n_threads);
  transfer->up = transfer->n_bands > 1 && job->copies_in
      ? pipeline->up
      : pipeline->device->stream;
  transfer->down = transfer->n_bands > 1 && job->copies_out
      ? pipeline->down
      : pipeline->device->stream;
}

/* It must wait after a failure too: a queued copy must not outlive the caller's
 * memory. */
static gboolean
wait_for_streams (const Transfer *transfer, gboolean ok, GError **error)
{
  const ConvCudaDevice *device = transfer->pipeline->device;
  const CUstream streams[] = { transfer->down, device->stream, transfer->up };

  /* Unless something has failed, the last band's download comes after all else.
   */
  for (gsize i = 0; i < G_N_ELEMENTS (streams) && (i == 0 || !ok); i++)
    ok = CONV_CUDA_CALL (device->driver, ok ? error : NULL, cuStreamSynchronize,
             streams[i]) &&
        ok;
  return ok;
}

gboolean
conv_transfer_pipeline_run (ConvTransferPipeline *pipeline,
    const ConvTransferPipelineJob *job, GError **error)
{
  const gboolean crosses_bus = job->in->memory == CONV_MEMORY_HOST ||
      job->out->memory == CONV_MEMORY_HOST;
  Transfer transfer = { .pipeline = pipeline, .job = job };

  if (!find_frames (&transfer, error))
    return FALSE;
  cut_bands (&transfer, crosses_bus);
  g_mutex_init (&transfer.lock);

  const gboolean ok = run_bands (&transfer, error);

  g_mutex_clear (&transfer.lock);
  return crosses_bus ? wait_for_streams (&transfer, ok, error) : ok;
}
