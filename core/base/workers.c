/* SPDX-License-Identifier: MIT */

/* GThreadPool is of no use here: it keeps idle threads for the whole process,
 * and in a child after fork it hands work to those, which are gone. */

#include "core/base/workers.h"

#include <unistd.h>

/* The threads beside the caller's. */
typedef struct {
  pid_t process;
  /* Each entry is the number under which a thread should take tasks. A pointer
   * to the workers tells a thread to end. */
  GAsyncQueue *calls;
  GPtrArray *threads;
} Helpers;

struct ConvWorkers {
  gint n_threads;
  Helpers helpers;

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
take_tasks (ConvWorkers *workers, gint thread)
{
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

static gpointer
help (gpointer data)
{
  ConvWorkers *workers = data;

  for (gpointer call;
      (call = g_async_queue_pop (workers->helpers.calls)) != workers;)
    take_tasks (workers, GPOINTER_TO_INT (call));
  return NULL;
}

/* A child cannot join its parent's threads, or trust the queue that they were
 * waiting on. It leaves both alone. */
static void
stop_helpers (ConvWorkers *workers)
{
  const Helpers helpers = workers->helpers;

  if (helpers.process != getpid ())
    return;
  for (guint i = 0; i < helpers.threads->len; i++)
    g_async_queue_push (helpers.calls, workers);
  for (guint i = 0; i < helpers.threads->len; i++)
    g_thread_join (helpers.threads->pdata[i]);
  g_ptr_array_unref (helpers.threads);
  g_async_queue_unref (helpers.calls);
  workers->helpers = (Helpers) { 0 };
}

static gboolean
start_helpers (ConvWorkers *workers, GError **error)
{
  workers->helpers = (Helpers) {
    .process = getpid (),
    .calls = g_async_queue_new (),
    .threads = g_ptr_array_new (),
  };
  for (gint i = 1; i < workers->n_threads; i++) {
    GThread *thread = g_thread_try_new ("cudaconv", help, workers, error);

    if (!thread) {
      g_prefix_error (error, "cannot start %d threads: ", workers->n_threads);
      stop_helpers (workers);
      return FALSE;
    }
    g_ptr_array_add (workers->helpers.threads, thread);
  }
  return TRUE;
}

ConvWorkers *
conv_workers_new (gint n_threads, GError **error)
{
  ConvWorkers *workers = g_new0 (ConvWorkers, 1);

  workers->n_threads = n_threads;
  g_mutex_init (&workers->lock);
  g_cond_init (&workers->finished);
  /* Threads start here, so that no frame can fail for want of one. */
  if (!start_helpers (workers, error))
    g_clear_pointer (&workers, conv_workers_free);
  return workers;
}

void
conv_workers_free (ConvWorkers *workers)
{
  stop_helpers (workers);
  g_cond_clear (&workers->finished);
  g_mutex_clear (&workers->lock);
  g_free (workers);
}

gboolean
conv_workers_run_on (ConvWorkers *workers, gint most_threads, gint n_tasks,
    ConvTaskFunc func, gpointer data, GError **error)
{
  const gint n_threads =
      CLAMP (MIN (n_tasks, most_threads), 1, workers->n_threads);

  if (workers->helpers.process != getpid () && !start_helpers (workers, error))
    return FALSE;
  workers->func = func;
  workers->data = data;
  workers->n_tasks = n_tasks;
  workers->next_task = 0;
  workers->busy_threads = n_threads;
  for (gint thread = 1; thread < n_threads; thread++)
    g_async_queue_push (workers->helpers.calls, GINT_TO_POINTER (thread));
  take_tasks (workers, 0);

  g_mutex_lock (&workers->lock);
  while (workers->busy_threads > 0)
    g_cond_wait (&workers->finished, &workers->lock);
  g_mutex_unlock (&workers->lock);

  if (!workers->error)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&workers->error));
  return FALSE;
}

gboolean
conv_workers_run (ConvWorkers *workers, gint n_tasks, ConvTaskFunc func,
    gpointer data, GError **error)
{
  return conv_workers_run_on (
      workers, workers->n_threads, n_tasks, func, data, error);
}
