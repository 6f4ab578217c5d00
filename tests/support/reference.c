/* SPDX-License-Identifier: MIT */

#include "tests/support/reference.h"

#include <math.h>

#include "tests/support/exact.h"

#define ALPHA 3

typedef struct {
  gdouble worst, from_exact, from_rounded;
  gint64 count, nearest;
} Tally;

/* The steps for one component. What the settings do not call for is NULL. */
typedef struct {
  Blurred *blurred;
  Convolved *value, *cross;
} Steps;

static void
steps_clear (Steps *steps)
{
  g_clear_pointer (&steps->value, convolved_free);
  g_clear_pointer (&steps->cross, convolved_free);
  g_clear_pointer (&steps->blurred, blurred_free);
}

static Steps
alpha_steps (const Effect *effect, const Component *alpha, gint width)
{
  const gboolean keeps = g_str_equal (effect->alpha_mode, "keep");
  const gboolean only_blurs = g_str_equal (effect->alpha_mode, "blur");
  const Effect no_blur = blur_with_sigma (0);
  Steps steps = { blurred_new (keeps ? &no_blur : effect, alpha, NULL) };

  steps.value = convolved_new (effect, steps.blurred,
      keeps || only_blurs ? KEEP_FROM_KERNEL : USE_KERNEL, width);
  return steps;
}

static Steps
color_steps (const Effect *effect, const Component *in, const Component *alpha,
    gint width)
{
  Steps steps = { blurred_new (effect, in, alpha) };

  steps.value = convolved_new (effect, steps.blurred, USE_KERNEL, width);
  if (g_str_equal (effect_kernel (effect)->response, "magnitude"))
    steps.cross =
        convolved_new (effect, steps.blurred, USE_TRANSPOSED_KERNEL, width);
  return steps;
}

static void
tally_sample (Tally *tally, gdouble code, gdouble unclamped)
{
  const gdouble exact = CLAMP (unclamped, 0, 255);

  tally->worst = MAX (tally->worst, fabs (code - exact));
  tally->nearest += fabs (code - exact) <= 0.5 + 1e-9;
  tally->from_exact += code - exact;
  tally->from_rounded += code - nearbyint (exact);
  tally->count++;
}

/* Response, gain and bias as they apply to a component. */
typedef struct {
  gboolean is_linear;
  gdouble gain, bias;
} Finish;

static Finish
find_finish (const Kernel *kernel, const GstVideoInfo *info, gint index)
{
  const gboolean is_linear = g_str_equal (kernel->response, "linear");

  if (index == ALPHA)
    return (Finish) { TRUE, 1, 0 };
  if (GST_VIDEO_INFO_IS_YUV (info) && index > 0)
    return (Finish) { TRUE, is_linear ? kernel->gain : 0, 0 };
  return (Finish) { is_linear, kernel->gain, kernel->bias };
}

static void
tally_row (Tally *tally, const Component *out, gint y, Finish finish,
    const Steps *steps, const Steps *divisor)
{
  const gdouble *values = convolved_row (steps->value, y);
  const gdouble *cross = steps->cross ? convolved_row (steps->cross, y) : NULL;
  const gdouble *alphas =
      divisor->value ? convolved_row (divisor->value, y) : NULL;

  for (gint x = 0; x < out->width; x++) {
    const gdouble alpha = alphas ? alphas[x] : 1;
    const gdouble response =
        finish.is_linear ? values[x] : hypot (values[x], cross ? cross[x] : 0);
    const gdouble signal =
        (alpha > 0 ? response / alpha : 0) * finish.gain + finish.bias;

    /* Near 0, rounding decides which side alpha is on. */
    if (alpha >= 1.0 / 16 || alpha < -1e-3)
      tally_sample (
          tally, component_code (out, x, y), out->black + signal * out->range);
  }
}

static void
compare_component (const Effect *effect, const GstVideoFrame *in_frame,
    const GstVideoFrame *out_frame, gint index, gint row_step, Tally *tally)
{
  const Component in = component_of (in_frame, index);
  const Component out = component_of (out_frame, index);
  const gboolean premultiplies = index != ALPHA &&
      GST_VIDEO_INFO_HAS_ALPHA (&in_frame->info) &&
      g_str_equal (effect->alpha_mode, "premultiply");
  const Component alpha = premultiplies ? component_of (in_frame, ALPHA) : in;
  Steps steps = index == ALPHA
      ? alpha_steps (effect, &in, out.width)
      : color_steps (effect, &in, premultiplies ? &alpha : NULL, out.width);
  Steps divisor =
      premultiplies ? alpha_steps (effect, &alpha, out.width) : (Steps) { 0 };
  const Finish finish =
      find_finish (effect_kernel (effect), &in_frame->info, index);

  for (gint y = 0; y < out.height; y++) {
    if (y % row_step == 0 || y == out.height - 1)
      tally_row (tally, &out, y, finish, &steps, &divisor);
  }
  steps_clear (&steps);
  steps_clear (&divisor);
}

Accuracy
reference_compare (const Effect *effect, const GstVideoFrame *in,
    const GstVideoFrame *out, gint row_step)
{
  const Kernel *kernel = effect_kernel (effect);
  Tally tally = { 0 };

  if (out->info.width !=
          kernel_output_length (kernel, in->info.width, kernel->columns) ||
      out->info.height !=
          kernel_output_length (kernel, in->info.height, kernel->rows))
    return (Accuracy) { .worst = INFINITY };
  for (gint i = 0; i < (gint) GST_VIDEO_FRAME_N_COMPONENTS (in); i++)
    compare_component (effect, in, out, i, row_step, &tally);

  const gdouble count = (gdouble) tally.count;

  return (Accuracy) { tally.worst, (gdouble) tally.nearest / count,
    MIN (fabs (tally.from_exact), fabs (tally.from_rounded)) / count };
}

gboolean
accuracy_is_within_a_code (Accuracy accuracy)
{
  /* The margin is the reference's own rounding: a flat 200 must not pass as 199
   * because it came out as 199.999999999. */
  return accuracy.worst < 1 - 1e-6;
}

gboolean
accuracy_holds_on_noise (Accuracy accuracy)
{
  return accuracy_is_within_a_code (accuracy) &&
      accuracy.nearest_share >= 0.9 && accuracy.drift < 0.05;
}
