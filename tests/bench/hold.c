/* SPDX-License-Identifier: MIT */

/* Times the holding of boxes, for ten times as many in each column. Linear time
 * keeps the cost of a box level. */

#include "core/region/hold.h"
#include "tests/bench/bench.h"

#define FRAMES 40 /* of which the first 13 fill the hold */

static const ConvSize frame_size = { 3840, 2160 };
static const gint counts[] = { 500, 5000, 50000 };

typedef struct {
  const gchar *name;
  gdouble spread;      /* the share of the frame's sides that boxes start in */
  gdouble least, most; /* of their sides */
  gboolean jumps;      /* anywhere in each frame, so that many are held */
  gboolean has_ids;
} Crowd;

static const Crowd crowds[] = {
  { "walking", 1, 8, 32 },
  { "tracked", 1, 8, 32, .has_ids = TRUE },
  { "jumping", 1, 8, 32, TRUE },
  { "all sizes", 1, 2, 2000, TRUE },
  { "in one pile", 0.01, 30, 60, TRUE },
};

static GArray *
detect (const Crowd *crowd, gint count, gint frame)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (crowd->jumps ? frame : 0);
  GArray *detections = g_array_new (FALSE, FALSE, sizeof (ConvDetection));

  for (gint i = 0; i < count; i++) {
    ConvDetection box = { .has_tracking_id = crowd->has_ids, .tracking_id = i };

    box.area.x =
        frame + g_rand_double (rand) * crowd->spread * frame_size.width;
    box.area.y = g_rand_double (rand) * crowd->spread * frame_size.height;
    box.area.width = g_rand_double_range (rand, crowd->least, crowd->most);
    box.area.height = g_rand_double_range (rand, crowd->least, crowd->most);
    g_array_append_val (detections, box);
  }
  return detections;
}

/* In microseconds a frame, over the second half of the frames. */
static gdouble
time_holding (const Crowd *crowd, gint count)
{
  ConvHold hold = { 0 };
  gint64 total = 0;

  for (gint i = 0; i < FRAMES; i++) {
    g_autoptr (GArray) detections = detect (crowd, count, i);
    const ConvHoldFrame frame = {
      .detections = detections,
      .size = frame_size,
      .elapsed = GST_SECOND / 25,
    };
    const gint64 start = g_get_monotonic_time ();

    conv_hold_update (&hold, &frame, CONV_DEFAULT_HOLD);
    total += i < FRAMES / 2 ? 0 : g_get_monotonic_time () - start;
  }
  conv_hold_clear (&hold);
  return 2.0 * (gdouble) total / FRAMES;
}

int
main (void)
{
  g_print ("Microseconds for each box of a frame\n%-12s", "boxes");
  for (gsize j = 0; j < G_N_ELEMENTS (counts); j++)
    g_print (" %7d", counts[j]);
  for (gsize i = 0; i < G_N_ELEMENTS (crowds); i++) {
    g_print ("\n%-12s", crowds[i].name);
    for (gsize j = 0; j < G_N_ELEMENTS (counts); j++)
      bench_print_number (
          7, 2, time_holding (&crowds[i], counts[j]) / counts[j]);
  }
  g_print ("\n");
  return 0;
}
