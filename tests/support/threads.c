/* SPDX-License-Identifier: MIT */

/* Tells ThreadSanitizer what GLib and GStreamer do. They are built without it,
 * so it would miss their locks and reference counts, and report races that
 * those prevent. The functions here stand in front of theirs. */

#define _GNU_SOURCE /* NOLINT: RTLD_NEXT needs it */
#include <dlfcn.h>
#include <gst/gst.h>

void acquire (gconstpointer address) __asm__ ("__tsan_acquire");
void release (gconstpointer address) __asm__ ("__tsan_release");
void ignore (const gchar *file, gint line) __asm__ (
    "AnnotateIgnoreWritesBegin");
void heed (const gchar *file, gint line) __asm__ ("AnnotateIgnoreWritesEnd");

/* Looked up once, with no order between threads that would hide a race. */
#define THEIRS(function) \
  ({ \
    static _Thread_local __typeof__ (function) *found; \
    found ? found : (found = dlsym (RTLD_NEXT, #function)); \
  })

void
g_mutex_lock (GMutex *mutex)
{
  THEIRS (g_mutex_lock) (mutex);
  acquire (mutex);
}

void
g_mutex_unlock (GMutex *mutex)
{
  release (mutex);
  THEIRS (g_mutex_unlock) (mutex);
}

void
g_rec_mutex_lock (GRecMutex *mutex)
{
  THEIRS (g_rec_mutex_lock) (mutex);
  acquire (mutex);
}

void
g_rec_mutex_unlock (GRecMutex *mutex)
{
  release (mutex);
  THEIRS (g_rec_mutex_unlock) (mutex);
}

void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  release (mutex);
  THEIRS (g_cond_wait) (cond, mutex);
  acquire (mutex);
}

gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end_time)
{
  release (mutex);

  const gboolean was_signalled =
      THEIRS (g_cond_wait_until) (cond, mutex, end_time);

  acquire (mutex);
  return was_signalled;
}

/* Only the last holder frees, which these two know from their counts. */
void
g_atomic_rc_box_release_full (gpointer mem_block, GDestroyNotify clear_func)
{
  ignore (__FILE__, __LINE__);
  THEIRS (g_atomic_rc_box_release_full) (mem_block, clear_func);
  heed (__FILE__, __LINE__);
}

void
g_ref_string_release (char *str)
{
  ignore (__FILE__, __LINE__);
  THEIRS (g_ref_string_release) (str);
  heed (__FILE__, __LINE__);
}

typedef struct {
  GThreadFunc func;
  gpointer arg;
  GOnce *once;
} Once;

static gpointer
run_once (gpointer data)
{
  const Once *call = data;
  gpointer result = call->func (call->arg);

  release (call->once);
  return result;
}

gpointer
g_once_impl (GOnce *once, GThreadFunc func, gpointer arg)
{
  gpointer result = THEIRS (g_once_impl) (
      once, run_once, &(Once) { .func = func, .arg = arg, .once = once });

  acquire (once);
  return result;
}

void
g_async_queue_push (GAsyncQueue *queue, gpointer data)
{
  release (queue);
  THEIRS (g_async_queue_push) (queue, data);
}

gpointer
g_async_queue_pop (GAsyncQueue *queue)
{
  gpointer data = THEIRS (g_async_queue_pop) (queue);

  acquire (queue);
  return data;
}
