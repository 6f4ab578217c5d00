/* SPDX-License-Identifier: MIT */

#include "cuda/runtime/pipeline.h"

#include "core/base/workers.h"
#include "cuda/runtime/bands.h"
#include "cuda/runtime/staging.h"

/* Smaller bands cost more in calls than they gain in overlap. */
#define BAND_BYTES ((gsize) 2 << 20)
#define USUAL_MAX_BANDS 16
#define BAND_ALIGNMENT 16 /* the rows of the kernels' tiles */

/* Less is not worth a thread's while. */
#define PART_BYTES ((gsize) 256 << 10)
#define AUTO_THREADS 8
#define MAX_THREADS 64

struct ConvTransferPipeline {
  const ConvCudaDevice *device;
  CUstream up, down;
  CUevent link; /* a wait takes its state at that moment, so one serves all */
  CUevent downloaded[CONV_MAX_BANDS];
  ConvCudaBuffer in_copy, out_copy;
  ConvStaging in_staging, out_staging;
  gint n_threads;
  ConvWorkers *workers; /* from the first frame that needs them */
};

/* One frame on its way. */
typedef struct {
  ConvTransferPipeline *relay;
  const ConvTransferPipelineJob *job;
  ConvCopy stage, upload, download, unstage;
  gboolean stages, unstages;
  CUstream up, down;
  gint n_bands, n_parts; /* the latter of each band, for staging */
  ConvBand bands[CONV_MAX_BANDS];

  GMutex lock;
  gint parts_staged[CONV_MAX_BANDS];
  gint bands_queued;
  gboolean is_queuing; /* some thread */
} Trip;

static gboolean
create_event (const ConvTransferPipeline *relay, CUevent *event, GError **error)
{
  CUevent made = NULL;

  if (!CONV_CUDA_CALL (relay->device->driver, error, cuEventCreate, &made,
          CU_EVENT_DISABLE_TIMING))
    return FALSE;
  *event = made;
  return TRUE;
}

static gboolean
create_stream (
    const ConvTransferPipeline *relay, CUstream *stream, GError **error)
{
  CUstream made = NULL;

  if (!CONV_CUDA_CALL (relay->device->driver, error, cuStreamCreate, &made,
          CU_STREAM_NON_BLOCKING))
    return FALSE;
  *stream = made;
  return TRUE;
}

ConvTransferPipeline *
conv_transfer_pipeline_new (
    const ConvCudaDevice *device, guint n_threads, GError **error)
{
  ConvTransferPipeline *relay = g_new0 (ConvTransferPipeline, 1);

  relay->device = device;
  relay->n_threads =
      (gint) (n_threads > 0 ? MIN (n_threads, MAX_THREADS)
                            : MIN (g_get_num_processors (), AUTO_THREADS));
  if (create_stream (relay, &relay->up, error) &&
      create_stream (relay, &relay->down, error) &&
      create_event (relay, &relay->link, error))
    return relay;
  conv_transfer_pipeline_free (relay);
  return NULL;
}

void
conv_transfer_pipeline_free (ConvTransferPipeline *relay)
{
  const ConvCudaDriver *driver = relay->device->driver;

  g_clear_pointer (&relay->workers, conv_workers_free);
  conv_staging_clear (&relay->in_staging);
  conv_staging_clear (&relay->out_staging);
  conv_cuda_buffer_clear (&relay->in_copy, relay->device);
  conv_cuda_buffer_clear (&relay->out_copy, relay->device);
  for (gint i = 0; i < CONV_MAX_BANDS; i++)
    g_clear_pointer (&relay->downloaded[i], driver->cuEventDestroy_v2);
  g_clear_pointer (&relay->link, driver->cuEventDestroy_v2);
  g_clear_pointer (&relay->up, driver->cuStreamDestroy_v2);
  g_clear_pointer (&relay->down, driver->cuStreamDestroy_v2);
  g_free (relay);
}

/* What is queued on `later` from now on follows what is on `earlier`. */
static gboolean
link_streams (const ConvTransferPipeline *relay, CUstream earlier,
    CUstream later, GError **error)
{
  const ConvCudaDriver *driver = relay->device->driver;

  return earlier == later ||
      (CONV_CUDA_CALL (driver, error, cuEventRecord, relay->link, earlier) &&
          CONV_CUDA_CALL (
              driver, error, cuStreamWaitEvent, later, relay->link, 0));
}

static gboolean
queue_upload (const Trip *trip, const ConvBand *band, GError **error)
{
  const ConvCudaDevice *device = trip->relay->device;

  for (gint i = 0; i < band->n_inputs; i++) {
    if (!conv_cuda_frame_copy (
            device, &trip->upload, band->inputs[i], trip->up, error))
      return FALSE;
  }
  return link_streams (trip->relay, trip->up, device->stream, error);
}

static gboolean
queue_download (const Trip *trip, gint band, GError **error)
{
  ConvTransferPipeline *relay = trip->relay;
  CUevent *done = &relay->downloaded[band];

  if (!link_streams (relay, relay->device->stream, trip->down, error) ||
      !conv_cuda_frame_copy (relay->device, &trip->download,
          trip->bands[band].window, trip->down, error))
    return FALSE;
  return !trip->unstages ||
      ((*done || create_event (relay, done, error)) &&
          CONV_CUDA_CALL (
              relay->device->driver, error, cuEventRecord, *done, trip->down));
}

static gboolean
queue_band (const Trip *trip, gint band, GError **error)
{
  const ConvTransferPipelineJob *job = trip->job;

  return (!job->copies_in || queue_upload (trip, &trip->bands[band], error)) &&
      job->func (job->data, &trip->upload.to, &trip->download.from,
          trip->bands[band].window, error) &&
      (!job->copies_out || queue_download (trip, band, error));
}

static gboolean
queue_band_from_any_thread (const Trip *trip, gint band, GError **error)
{
  if (!conv_cuda_device_enter (trip->relay->device, error))
    return FALSE;

  const gboolean ok = queue_band (trip, band, error);

  conv_cuda_device_leave (trip->relay->device);
  return ok;
}

/* Whoever completes the next band queues it, and the other threads go on
 * copying. After a failure `is_queuing` stays set. */
static gboolean
stage_part (gpointer data, gint task, gint thread, GError **error)
{
  Trip *trip = data;
  const gint index = task / trip->n_parts;
  const ConvBand *band = &trip->bands[index];
  gboolean ok = TRUE;

  for (gint i = 0; i < band->n_inputs; i++)
    conv_staging_copy (
        &trip->stage, band->inputs[i], task % trip->n_parts, trip->n_parts);

  g_mutex_lock (&trip->lock);
  trip->parts_staged[index]++;
  while (!trip->is_queuing && trip->bands_queued < trip->n_bands &&
      trip->parts_staged[trip->bands_queued] == trip->n_parts) {
    const gint next = trip->bands_queued++;

    trip->is_queuing = TRUE;
    g_mutex_unlock (&trip->lock);
    ok = queue_band_from_any_thread (trip, next, error);
    g_mutex_lock (&trip->lock);
    trip->is_queuing = !ok;
  }
  g_mutex_unlock (&trip->lock);
  return ok;
}

static gboolean
unstage_part (gpointer data, gint task, gint thread, GError **error)
{
  const Trip *trip = data;
  const ConvCudaDevice *device = trip->relay->device;
  const gint band = task / trip->n_parts;

  if (!conv_cuda_device_enter (device, error))
    return FALSE;

  const gboolean ok = CONV_CUDA_CALL (
      device->driver, error, cuEventSynchronize, trip->relay->downloaded[band]);

  conv_cuda_device_leave (device);
  if (ok)
    conv_staging_copy (&trip->unstage, trip->bands[band].window,
        task % trip->n_parts, trip->n_parts);
  return ok;
}

static gboolean
run_parts (Trip *trip, ConvTaskFunc func, GError **error)
{
  ConvTransferPipeline *relay = trip->relay;
  const gint n_tasks = trip->n_bands * trip->n_parts;

  if (n_tasks == 1)
    return func (trip, 0, 0, error);
  if (!relay->workers)
    relay->workers = conv_workers_new (relay->n_threads, error);
  return relay->workers &&
      conv_workers_run (relay->workers, n_tasks, func, trip, error);
}

static gboolean
travel (Trip *trip, GError **error)
{
  /* The stream may still be making the input, or using our copy of an earlier
   * one. */
  if (!link_streams (trip->relay, trip->relay->device->stream, trip->up, error))
    return FALSE;
  if (trip->stages && !run_parts (trip, stage_part, error))
    return FALSE;
  for (gint i = trip->bands_queued; i < trip->n_bands; i++) {
    if (!queue_band (trip, i, error))
      return FALSE;
  }
  return !trip->unstages || run_parts (trip, unstage_part, error);
}

/* Finds the frames that each copy goes between. */
static gboolean
find_frames (Trip *trip, GError **error)
{
  ConvTransferPipeline *relay = trip->relay;
  const ConvTransferPipelineJob *job = trip->job;
  const ConvLayout *in = &job->plan->in;
  const ConvLayout *out = &job->plan->out;

  trip->stage = trip->upload = (ConvCopy) { in, *job->in, *job->in };
  trip->download = trip->unstage = (ConvCopy) { out, *job->out, *job->out };
  trip->stages = conv_staging_stand_in (
      &relay->in_staging, relay->device, in, job->in, &trip->stage.to);
  trip->unstages = conv_staging_stand_in (
      &relay->out_staging, relay->device, out, job->out, &trip->unstage.from);
  if (trip->stages)
    trip->upload.from = trip->stage.to;
  if (trip->unstages)
    trip->download.to = trip->unstage.from;
  return (!job->copies_in ||
             conv_cuda_frame_reserve (relay->device, &relay->in_copy, in,
                 &trip->upload.to, error)) &&
      (!job->copies_out ||
          conv_cuda_frame_reserve (relay->device, &relay->out_copy, out,
              &trip->download.from, error));
}

/* Of the larger frame in host memory, as far as the window goes. */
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

/* Each band repeats the row pass for the rows that its taps reach, so tall
 * filters get tall bands. */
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
cut_bands (Trip *trip, gboolean crosses_bus)
{
  const ConvTransferPipeline *relay = trip->relay;
  const ConvTransferPipelineJob *job = trip->job;
  const gsize bytes = count_host_bytes (job);
  const gint rows =
      crosses_bus ? choose_band_rows (job, bytes) : job->window.height;

  trip->n_bands =
      conv_bands_cut (job->plan, job->window, rows, job->slack, trip->bands);
  trip->n_parts = (gint) CLAMP (
      bytes / trip->n_bands / PART_BYTES, 1, (gsize) relay->n_threads);
  trip->up =
      trip->n_bands > 1 && job->copies_in ? relay->up : relay->device->stream;
  trip->down = trip->n_bands > 1 && job->copies_out ? relay->down
                                                    : relay->device->stream;
}

/* After a failure too: a queued copy must not outlive the caller's memory. */
static gboolean
wait_for_streams (const Trip *trip, gboolean ok, GError **error)
{
  const ConvCudaDevice *device = trip->relay->device;
  const CUstream streams[] = { trip->down, device->stream, trip->up };

  /* Unless something has failed, the last band's download comes after all else.
   */
  for (gsize i = 0; i < G_N_ELEMENTS (streams) && (i == 0 || !ok); i++)
    ok = CONV_CUDA_CALL (device->driver, ok ? error : NULL, cuStreamSynchronize,
             streams[i]) &&
        ok;
  return ok;
}

gboolean
conv_transfer_pipeline_run (ConvTransferPipeline *relay,
    const ConvTransferPipelineJob *job, GError **error)
{
  const gboolean crosses_bus = job->in->memory == CONV_MEMORY_HOST ||
      job->out->memory == CONV_MEMORY_HOST;
  Trip trip = { relay, job };

  if (!find_frames (&trip, error))
    return FALSE;
  cut_bands (&trip, crosses_bus);
  g_mutex_init (&trip.lock);

  const gboolean ok = travel (&trip, error);

  g_mutex_clear (&trip.lock);
  return crosses_bus ? wait_for_streams (&trip, ok, error) : ok;
}
