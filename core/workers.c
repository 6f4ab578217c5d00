/* SPDX-License-Identifier: MIT */

#include "core/workers.h"

struct ConvWorkers {
  gint n_threads;
  GThreadPool *pool; /* NULL with one thread */

  ConvTaskFunc func;
  gpointer data;
  gint n_tasks;
  gint next_task; /* atomic */

  GMutex lock;
  GCond finished;
  gint busy_threads;
  GError *error;
};

static void
take_tasks (gpointer thread_plus_one, gpointer data)
{
  ConvWorkers *workers = data;
  const gint thread = GPOINTER_TO_INT (thread_plus_one) - 1;
  g_autoptr (GError) error = NULL;

  for (;;) {
    const gint task = g_atomic_int_add (&workers->next_task, 1);

    if (task >= workers->n_tasks)
      break;
    if (!workers->func (workers->data, task, thread, &error)) {
      g_atomic_int_set (&workers->next_task, workers->n_tasks);
      break;
    }
  }

  g_mutex_lock (&workers->lock);
  if (!workers->error)
    workers->error = g_steal_pointer (&error);
  if (--workers->busy_threads == 0)
    g_cond_signal (&workers->finished);
  g_mutex_unlock (&workers->lock);
}

ConvWorkers *
conv_workers_new (gint n_threads, GError **error)
{
  ConvWorkers *workers = g_new0 (ConvWorkers, 1);
  GError *pool_error = NULL;

  workers->n_threads = n_threads;
  g_mutex_init (&workers->lock);
  g_cond_init (&workers->finished);
  /* An exclusive pool starts its threads now, so no frame can fail for one. */
  if (n_threads > 1) {
    workers->pool = g_thread_pool_new (
        take_tasks, workers, n_threads - 1, TRUE, &pool_error);
  }
  if (pool_error) {
    g_propagate_prefixed_error (
        error, pool_error, "cannot start %d threads: ", n_threads);
    g_clear_pointer (&workers, conv_workers_free);
  }
  return workers;
}

void
conv_workers_free (ConvWorkers *workers)
{
  if (workers->pool)
    g_thread_pool_free (workers->pool, FALSE, TRUE);
  g_cond_clear (&workers->finished);
  g_mutex_clear (&workers->lock);
  g_free (workers);
}

gboolean
conv_workers_run (ConvWorkers *workers, gint n_tasks, ConvTaskFunc func,
    gpointer data, GError **error)
{
  const gint n_threads = CLAMP (n_tasks, 1, workers->n_threads);

  workers->func = func;
  workers->data = data;
  workers->n_tasks = n_tasks;
  workers->next_task = 0;
  workers->busy_threads = n_threads;
  for (gint thread = 1; thread < n_threads; thread++)
    g_thread_pool_push (workers->pool, GINT_TO_POINTER (thread + 1), NULL);
  take_tasks (GINT_TO_POINTER (1), workers);

  g_mutex_lock (&workers->lock);
  while (workers->busy_threads > 0)
    g_cond_wait (&workers->finished, &workers->lock);
  g_mutex_unlock (&workers->lock);

  if (!workers->error)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&workers->error));
  return FALSE;
}
