/* SPDX-License-Identifier: MIT */

/* The element's time and memory at ten times the pixels of 4K, against 4K.
 *
 *   bench-scale [cpu-tuned|cuda-tuned]
 */

#include <malloc.h>

#include "tests/bench/bench.h"
#include "tests/support/filter.h"
#include "tests/support/usage.h"

static const struct {
  const gchar *format, *work;
} cases[] = {
  { "RGBA", "2" },
  { "NV12", "16" },
  { "RGBA", "dense5" },
  { "RGBA64_LE", "2" },
};

typedef struct {
  gdouble milliseconds;
  gdouble host, device; /* in MiB, with the frames */
} Cost;

static gdouble
in_mib (gint64 bytes)
{
  return (gdouble) bytes / (1 << 20);
}

static gint64
device_bytes (void)
{
  return route_is_cuda () ? usage_of_device () : 0;
}

/* The input is pageable memory. */
static Cost
measure (const gchar *format, const Effect *effect, ConvSize size)
{
  malloc_trim (0);

  const gint64 device = device_bytes ();
  const gint64 host = usage_read ("VmRSS");
  const GstVideoInfo info = video_info (format, size.width, size.height);
  g_autoptr (Filter) filter = filter_new_on_route ();
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  g_autoptr (Picture) out = NULL;
  gdouble times[BENCH_REPEATS];

  picture_make_opaque (in);
  filter_set_effect (filter, effect);
  for (gint i = -1; i < BENCH_REPEATS; i++) {
    g_autoptr (GTimer) timer = g_timer_new ();

    g_clear_pointer (&out, picture_free);
    out =
        filter_apply_buffer (filter, &info, gst_buffer_ref (in->frame.buffer));
    times[MAX (i, 0)] = 1000 * g_timer_elapsed (timer, NULL);
  }

  const Cost cost = {
    .milliseconds = bench_median (times),
    .host = in_mib (usage_read ("VmRSS") - host),
    .device = in_mib (device_bytes () - device),
  };

  fail_unless (accuracy_holds_on_noise (
      reference_compare (effect, &in->frame, &out->frame, 499)));
  return cost;
}

static void
print_ratio (gdouble small, gdouble large)
{
  g_print (" %7.1f %7.1f", small, large);
  bench_print_number (5, 1, large / small);
}

GST_START_TEST (time_each_case)
{
  g_autoptr (Kernel) kernel = kernel_new_noise (5, 5);

  g_print ("%-16s %-21s %-21s %s\n", "4K, 10 x, ratio:", "     milliseconds",
      "     host MiB", "     device MiB");
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    const gdouble sigma = g_ascii_strtod (cases[i].work, NULL);
    const Effect effect =
        sigma > 0 ? blur_by_default (sigma) : effect_with_kernel (kernel);
    const Cost small =
        measure (cases[i].format, &effect, (ConvSize) { 3840, 2160 });
    const Cost large =
        measure (cases[i].format, &effect, (ConvSize) { 12144, 6830 });

    g_print ("%-9s %-6s", cases[i].format, cases[i].work);
    print_ratio (small.milliseconds, large.milliseconds);
    print_ratio (small.host, large.host);
    print_ratio (small.device, large.device);
    g_print ("\n");
  }
}
GST_END_TEST

static Suite *
scale_suite (void)
{
  Suite *suite = suite_create ("scale");

  tcase_add_test (suite_add_case (suite, "large"), time_each_case);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, scale_suite);
}
