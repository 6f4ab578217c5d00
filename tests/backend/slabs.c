/* SPDX-License-Identifier: MIT */

/* The general path with too little scratch, which a backend meets only with
 * frames and taps too large for a test. Plain stages stand in for its own. */

#include "core/general/run.h"
#include "core/plan/planner.h"
#include "tests/support/direct.h"
#include "tests/support/suite.h"

typedef struct {
  guint8 *memory;
  gsize most_bytes;
} Scratch;

/* Of the exact size and full of NaNs, so that a stray read shows. */
static guint8 *
reserve (gpointer data, gsize bytes, GError **error)
{
  Scratch *scratch = data;

  g_free (scratch->memory);
  scratch->memory = memset (g_malloc (bytes), G_MAXUINT8, bytes);
  scratch->most_bytes = MAX (scratch->most_bytes, bytes);
  return scratch->memory;
}

static ConvPoint
point_in (ConvRect window, gint index)
{
  return (ConvPoint) { window.x + index % window.width,
    window.y + index / window.width };
}

static gfloat *
value_in (gfloat *data, gint64 pitch, ConvRect window, gint index)
{
  return &data[index / window.width * pitch + index % window.width];
}

static gboolean
weigh (gpointer data, const ConvWeightPlane *out, GError **error)
{
  for (gint i = 0; i < out->window.width * out->window.height; i++) {
    const ConvPoint p = point_in (out->window, i);

    *value_in (out->data, out->pitch, out->window, i) =
        (gfloat) (1 + (p.x + 3 * p.y) % 7) / 8;
  }
  return TRUE;
}

static gboolean
load (gpointer data, const ConvLoad *stage, const ConvWorkPlane *out,
    GError **error)
{
  for (gint i = 0; i < out->window.width * out->window.height; i++) {
    const ConvPoint p = point_in (out->window, i);

    *value_in (out->data, out->pitch, out->window, i) =
        conv_load_value (stage, p.x, p.y);
  }
  return TRUE;
}

/* A box in place of the taps. */
static gfloat
take_mean (const ConvPass *pass, const ConvWorkPlane *in, ConvPoint first)
{
  gfloat sum = 0;

  for (gint i = 0; i < pass->columns * pass->rows; i++) {
    const gint x =
        conv_work_column (in, pass->border, first.x + i % pass->columns);
    const gint y =
        conv_work_row (in, pass->border, first.y + i / pass->columns);

    sum += x == CONV_OUTSIDE || y == CONV_OUTSIDE ? pass->beyond
                                                  : in->data[y * in->pitch + x];
  }
  return sum / (gfloat) (pass->columns * pass->rows);
}

static gboolean
convolve (gpointer data, const ConvPass *pass, const ConvWorkPlane *in,
    const ConvWorkPlane *addend, const ConvWorkPlane *out, GError **error)
{
  for (gint i = 0; i < out->window.width * out->window.height; i++) {
    const ConvPoint p = point_in (out->window, i);
    const gfloat mean =
        take_mean (pass, in, (ConvPoint) { p.x + pass->left, p.y + pass->top });

    *value_in (out->data, out->pitch, out->window, i) =
        conv_pass_finish (pass, mean, addend, p.x, p.y);
  }
  return TRUE;
}

static gboolean
store (gpointer data, const ConvStore *stage, ConvRect window, GError **error)
{
  for (gint i = 0; i < window.width * window.height; i++) {
    const ConvPoint p = point_in (window, i);

    conv_store_write (stage, p.x, p.y, conv_store_value (stage, p.x, p.y));
  }
  return TRUE;
}

/* Returns the most scratch that it took. */
static gsize
run_within (
    gsize cap, const ConvStages *stages, const Picture *in, Picture *out)
{
  static const ConvStageFuncs funcs = { reserve, weigh, load, convolve, store };
  const ConvFrame source = picture_as_frame (in);
  const ConvFrame target = picture_as_frame (out);
  Scratch scratch = { 0 };
  const ConvGeneralRun run = { &funcs, &scratch, cap, 0.05, stages, &source,
    &target };

  fail_unless (
      conv_general_run (&run, conv_layout_rect (&stages->plan->out), NULL));
  g_free (scratch.memory);
  return scratch.most_bytes;
}

/* The taps read whole rows, so without slabs a part would need about a plane.
 */
GST_START_TEST (slabs_save_scratch_and_change_no_byte)
{
  g_autoptr (ConvBackend) backend = route_backend_new (1);
  const GstVideoInfo info = video_info ("GRAY8", 300, 101);
  g_autoptr (Picture) in = picture_new_checkers (&info, 70, 17);
  g_autoptr (Picture) whole = picture_new (&info);
  g_autoptr (Picture) cut = picture_new (&info);
  Effect blur = blur_by_default (30);
  ConvStages stages = { 0 };

  blur.sigma_y = __i__ % 4 < 2 ? 30 : 8;
  blur.amount = 0.7;
  blur.border = borders[__i__ / 4];
  backend_set_effect (backend, &blur, &info);

  g_autoptr (ConvPlan) plan = conv_plan_new_with_weights (
      backend->plan, __i__ % 2 ? CONV_WEIGHT_REGION : 0);
  const gsize plane = sizeof (gfloat) * info.width * info.height;

  conv_stages_add (&stages, plan, plan->operations);
  fail_unless (run_within (G_MAXSIZE, &stages, in, whole) > 2 * plane);
  fail_unless (run_within (plane, &stages, in, cut) <= plane);
  fail_unless (pictures_equal (whole, cut));
  conv_stages_clear (&stages);
}
GST_END_TEST

static Suite *
slabs_suite (void)
{
  Suite *suite = suite_create ("slabs");

  tcase_add_loop_test (suite_add_case (suite, "small"),
      slabs_save_scratch_and_change_no_byte, 0, 4 * N_BORDERS);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, slabs_suite);
}
