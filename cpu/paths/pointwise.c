/* SPDX-License-Identifier: MIT */

/* Any format and color step without a filter, and constants. */

#include "cpu/paths/channels.h"

typedef struct {
  const ConvPlan *plan;
  const ConvOperation *op;
} Work;

static gboolean
accept (ConvCpuPrepared *prepared, const ConvPlan *plan,
    const ConvOperation *op, const gchar **reason)
{
  for (gint i = 0; i < op->n_computed; i++) {
    if (op->channels[i].filters.count > 0)
      return conv_decline (reason, "it takes no filter");
  }
  prepared->data = g_memdup2 (&(Work) { plan, op }, sizeof (Work));
  prepared->max_tile = (ConvSize) { 1 << 16, 1 << 16 };
  return TRUE;
}

static gboolean
run (gconstpointer data, const ConvCpuJob *job, GError **error)
{
  const Work *work = data;
  const ConvRect window = conv_channels_window (work->op, job->pixels);
  const gint length = conv_channels_run (work->op->n_computed);
  const gint end = window.x + window.width;
  gfloat room[CONV_RUN_SAMPLES + CONV_ROW_OVERRUN]
      __attribute__ ((aligned (CONV_CACHE_LINE))) = { 0 };
  ConvStoreValues values[CONV_MAX_CHANNELS] = { 0 };
  ConvChannels channels;
  ConvLoadRow row = { channels.loads, work->op->n_computed };

  conv_channels_bind (&channels, work->plan, work->op, job);
  for (gint64 i = 0; i < row.n_loads; i++)
    values[i].in = row.out[i] = room + i * length;
  for (row.y = window.y; row.y < window.y + window.height; row.y++) {
    if (!conv_stop_check (job->stop, error))
      return FALSE;
    for (row.x = window.x; row.x < end; row.x += length) {
      job->dsp->load (&row, MIN (length, end - row.x));
      conv_channels_store (
          &channels, row.x, row.y, MIN (length, end - row.x), values);
    }
  }
  return TRUE;
}

const ConvCpuPath conv_cpu_path_pointwise = {
  .parent = {
    .name = "pointwise",
    .handles = CONV_CHANNEL_FEATURES | CONV_FEATURE_HUGE_GAIN,
    /* The region weighs only in a filter. */
    .weighs_cheaply = CONV_WEIGHT_REGION,
  },
  .accept = accept,
  .run = run,
  .free = g_free,
};
