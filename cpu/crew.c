/* SPDX-License-Identifier: MIT */

#include "cpu/crew.h"

gboolean
conv_crew_init (ConvCrew *crew, gint n_threads, GError **error)
{
  *crew = (ConvCrew) { n_threads, conv_workers_new (n_threads, error) };
  if (!crew->workers)
    return FALSE;
  crew->own = g_new0 (ConvCpuScratch, n_threads);
  return TRUE;
}

static void
limit_own (ConvCpuScratch *scratch, gsize bytes)
{
  if (scratch->planes.size + scratch->line.size > bytes) {
    conv_scratch_clear (&scratch->planes);
    conv_scratch_clear (&scratch->line);
  }
}

void
conv_crew_clear (ConvCrew *crew)
{
  conv_workers_free (crew->workers);
  for (gint i = 0; i < crew->n_threads; i++)
    limit_own (&crew->own[i], 0);
  conv_scratch_clear (&crew->shared);
  conv_scratch_clear (&crew->residuals);
  g_free (crew->own);
}

typedef struct {
  ConvCrew *crew;
  ConvCrewFunc func;
  gconstpointer data;
} Tasks;

static gboolean
run_task (gpointer data, gint index, gint thread, GError **error)
{
  const Tasks *tasks = data;

  return tasks->func (tasks->data, index, &tasks->crew->own[thread], error);
}

/* Earlier tasks may have left a thread more than its share now is. */
gboolean
conv_crew_run (ConvCrew *crew, gint n_tasks, gsize own_bytes, ConvCrewFunc func,
    gconstpointer data, GError **error)
{
  const gint n_threads = (gint) CLAMP (
      CONV_CREW_OWN_BYTES / MAX (own_bytes, 1), 1, (gsize) crew->n_threads);
  Tasks tasks = { crew, func, data };

  for (gint i = 0; i < crew->n_threads; i++)
    limit_own (
        &crew->own[i], i < n_threads ? CONV_CREW_OWN_BYTES / n_threads : 0);
  return conv_workers_run_on (
      crew->workers, n_threads, n_tasks, run_task, &tasks, error);
}

static gsize
count_float_bytes (const ConvLayout *layout)
{
  gsize samples = 0;

  for (gint i = 0; i < layout->n_components; i++) {
    const ConvSize size = conv_layout_component_size (layout, i);

    samples += (gsize) size.width * size.height;
  }
  return samples * sizeof (gfloat);
}

/* Residuals lie in rows like the frame's, whose padding is never touched. */
void
conv_crew_limit_shared (ConvCrew *crew, const ConvPlan *plan)
{
  const gsize frame =
      MAX (count_float_bytes (&plan->in), count_float_bytes (&plan->out));

  crew->shared_cap =
      4 * frame + CONV_CREW_SPARE_BYTES - MIN (crew->residuals.size, frame / 2);
  if (crew->shared.size > crew->shared_cap)
    conv_scratch_clear (&crew->shared);
}
