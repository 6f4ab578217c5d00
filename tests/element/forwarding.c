/* SPDX-License-Identifier: MIT */

/* Frames that need no filtering. Downstream may hold any number of them, so
 * their owner must get them back unless it can make more. */

#include "tests/support/filter.h"

#define SIDE 8
#define BYTES ((gsize) SIDE * SIDE)

/* Each leaves a frame without a box as it is, out of passthrough. */
static Filter *
idle_filter (gint way)
{
  Filter *filter =
      filter_new_on_route_with (way ? "sigma=1 region=inside" : "sigma=1");
  const GstVideoInfo info = video_info ("GRAY8", SIDE, SIDE);

  filter_set_info (filter, &info);
  if (!way)
    g_object_set (filter->element, "sigma", 0.0, NULL);
  return filter;
}

static GstBufferPool *
pool_new (const Filter *filter, guint limit)
{
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&filter->info);
  GstBufferPool *pool = gst_buffer_pool_new ();
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (config, caps, BYTES, 0, limit);
  fail_unless (gst_buffer_pool_set_config (pool, config));
  fail_unless (gst_buffer_pool_set_active (pool, TRUE));
  return pool;
}

static void
assert_has_a_buffer_left (GstBufferPool *pool)
{
  GstBufferPoolAcquireParams at_once = {
    .flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT
  };
  g_autoptr (GstBuffer) buffer = NULL;

  assert_equals_int (
      gst_buffer_pool_acquire_buffer (pool, &buffer, &at_once), GST_FLOW_OK);
}

static GstBuffer *
as_it_is (GstBuffer *buffer)
{
  return buffer;
}

/* As a detector behind a tee gets it, to add its boxes. */
static GstBuffer *
as_shallow_copy (GstBuffer *buffer)
{
  g_autoptr (GstBuffer) original = buffer;

  return gst_buffer_copy (original);
}

static GstBuffer *
as_child (GstBuffer *buffer)
{
  g_autoptr (GstBuffer) parent = buffer;
  GstBuffer *child = gst_buffer_copy (parent);

  gst_buffer_add_parent_buffer_meta (child, parent);
  return child;
}

static GstBuffer *
as_empty_gap (GstBuffer *buffer)
{
  gst_buffer_set_size (buffer, 0);
  GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_GAP);
  return buffer;
}

static GstBuffer *(*const guises[]) (
    GstBuffer *) = { as_it_is, as_shallow_copy, as_child, as_empty_gap };

GST_START_TEST (a_limited_pool_never_runs_out)
{
  g_autoptr (Filter) filter = idle_filter (__i__ % 2);
  GstBufferPool *pool = pool_new (filter, 1);
  GstBuffer *held =
      filter_push (filter, guises[__i__ / 2](pool_get_buffer (pool)));

  assert_has_a_buffer_left (pool);
  gst_buffer_unref (held);
  pool_free (pool);
}
GST_END_TEST

static void
note_return (gpointer is_back)
{
  *(gboolean *) is_back = TRUE;
}

/* As from a capture card's ring, which no pool stands for. */
GST_START_TEST (lent_memory_goes_back_at_once)
{
  static guint8 ring[BYTES] = { 1, 2, 3 };
  g_autoptr (Filter) filter = idle_filter (__i__);
  gboolean is_back = FALSE;
  g_autoptr (GstBuffer) held = filter_push (filter,
      gst_buffer_new_wrapped_full (
          0, ring, BYTES, 0, BYTES, &is_back, note_return));

  fail_unless (is_back);
  assert_equals_int (gst_buffer_memcmp (held, 0, ring, SIDE), 0);
}
GST_END_TEST

static void
assert_forwarded (Filter *filter, GstBuffer *buffer)
{
  g_autoptr (GstBuffer) in = buffer;
  g_autoptr (GstBuffer) out = filter_push (filter, gst_buffer_ref (in));

  fail_unless (out == in);
}

GST_START_TEST (frames_that_never_run_out_are_not_copied)
{
  GstAllocationParams padded = { .align = 255, .prefix = 1000 };
  g_autoptr (Filter) filter = idle_filter (__i__);
  g_autoptr (GstBuffer) larger = gst_buffer_new_allocate (NULL, 9999, NULL);
  GstBufferPool *pool = pool_new (filter, 0);

  assert_forwarded (filter, pool_get_buffer (pool));
  assert_forwarded (filter, gst_buffer_new_allocate (NULL, BYTES, NULL));
  assert_forwarded (filter, gst_buffer_new_allocate (NULL, BYTES, &padded));
  assert_forwarded (filter,
      gst_buffer_copy_region (larger, GST_BUFFER_COPY_ALL, 5000, BYTES));
  pool_free (pool);
}
GST_END_TEST

static Suite *
forwarding_suite (void)
{
  Suite *suite = suite_create ("forwarding");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_loop_test (
      tcase, a_limited_pool_never_runs_out, 0, 2 * G_N_ELEMENTS (guises));
  tcase_add_loop_test (tcase, lent_memory_goes_back_at_once, 0, 2);
  tcase_add_loop_test (tcase, frames_that_never_run_out_are_not_copied, 0, 2);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, forwarding_suite);
}
