/* SPDX-License-Identifier: MIT */

#include "tests/support/reference.h"

#include <math.h>

#include "tests/support/exact.h"
#include "tests/support/painted.h"

#define ALPHA 3

typedef struct {
  gdouble worst, from_exact, from_rounded;
  gint64 count, nearest;
  gboolean has_unused_bits, has_touched_a_clear_sample;
  gboolean ties_are_free; /* else they drift unless they go to even */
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

static gboolean
alpha_is_weight (const Effect *effect)
{
  return g_str_equal (effect->alpha_mode, "premultiply") ||
      (g_str_equal (effect->alpha_mode, "auto") && effect_smooths (effect));
}

/* Takes the signals through the filter that alpha gets. */
static Steps
alpha_steps (const Effect *effect, const Signals *in, gint width)
{
  const gboolean keeps = g_str_equal (effect->alpha_mode, "keep");
  const gboolean takes_kernel =
      g_str_equal (effect->alpha_mode, "filter") || alpha_is_weight (effect);
  const Effect no_blur = blur_with_sigma (0);
  Steps steps = { blurred_new (keeps ? &no_blur : effect, in) };

  steps.value = convolved_new (effect, steps.blurred,
      takes_kernel ? USE_KERNEL : KEEP_FROM_KERNEL, width);
  return steps;
}

static Steps
color_steps (const Effect *effect, const Signals *in, gint width)
{
  Steps steps = { blurred_new (effect, in) };

  steps.value = convolved_new (effect, steps.blurred, USE_KERNEL, width);
  if (g_str_equal (effect_kernel (effect)->response, "magnitude"))
    steps.cross =
        convolved_new (effect, steps.blurred, USE_TRANSPOSED_KERNEL, width);
  return steps;
}

/* A component of the output. */
typedef struct {
  Component out;
  const Coverage *coverage; /* NULL for the whole frame; else with these two */
  Field field;
  Component in;
} Target;

static gsize
pixel_of (const Target *target, gint x, gint y)
{
  return coverage_find_pixel (
      target->coverage, target->field, &target->out, x, y);
}

/* `signal` is NAN where nothing is promised of the filter. */
static void
tally_sample (
    Tally *tally, const Target *target, gint x, gint y, gdouble signal)
{
  const Component *out = &target->out;
  const gdouble weight =
      target->coverage ? target->coverage->weights[pixel_of (target, x, y)] : 1;

  if (weight == 0)
    tally->has_touched_a_clear_sample |=
        component_word (out, x, y) != component_word (&target->in, x, y);
  if (weight == 0 || isnan (signal))
    return;

  const gdouble from = weight < 1 ? component_code (&target->in, x, y) : 0;
  const gdouble exact = from +
      weight * (CLAMP (out->black + signal * out->range, 0, out->max) - from);
  /* A tie must not be lost to the reference's own rounding. */
  const gdouble snapped = ldexp (round (ldexp (exact, 30)), -30);
  const gint code = component_code (out, x, y);

  tally->has_unused_bits |= component_word (out, x, y) != code << out->shift;
  tally->worst = MAX (tally->worst, fabs (code - exact));
  tally->nearest += fabs (code - exact) <= 0.5 + 1e-9;
  tally->from_exact += code - exact;
  if (!tally->ties_are_free || fabs (code - snapped) != 0.5)
    tally->from_rounded += code - nearbyint (snapped);
  tally->count++;
}

/* Response, gain and bias as they apply to a component. */
typedef struct {
  gboolean is_linear;
  gdouble gain, bias;
} Finish;

/* NULL if the color step does not make this component. */
static const gchar *
find_color_channel (const Effect *effect, gint index)
{
  static const gchar *const three[] = { "luminance", "rg", "by" };

  if (!effect->color || index == ALPHA)
    return NULL;
  return g_str_equal (effect->color, "rgby") ? three[index] : effect->color;
}

static Finish
find_finish (
    const Effect *effect, gint index, const Component *out, gboolean is_chroma)
{
  const Kernel *kernel = effect_kernel (effect);
  const gchar *map = find_color_channel (effect, index);
  const gboolean is_linear = g_str_equal (kernel->response, "linear");

  if (index == ALPHA)
    return (Finish) { .is_linear = TRUE, .gain = 1, .bias = 0 };
  if (is_chroma)
    return (Finish) { .is_linear = TRUE, .gain = kernel->gain, .bias = 0 };
  if (is_linear && (g_strcmp0 (map, "rg") == 0 || g_strcmp0 (map, "by") == 0))
    return (Finish) {
      .is_linear = TRUE,
      .gain = kernel->gain / 2,
      .bias = (out->max + 1.0) / 2 / out->max + kernel->bias,
    };
  return (Finish) {
    .is_linear = is_linear,
    .gain = kernel->gain,
    .bias = kernel->bias,
  };
}

/* F (u x) / F (u), for one component. */
typedef struct {
  Steps value;
  Steps weight;         /* not filled in if there is none */
  gdouble weight_start; /* is added to its result */
  /* Where the weight is exactly 0, the result is that of these steps if they
   * are filled in, and else black if that is promised. */
  Steps unweighted;
  gboolean promises_black;
} Quotient;

/* NAN where nothing is promised. */
static gdouble
divide (const Quotient *quotient, gdouble value, gdouble weight,
    const gdouble *unweighted)
{
  if (weight >= 1.0 / 16)
    return value / weight;
  if (weight == 0 && unweighted)
    return *unweighted;
  /* Near 0, rounding decides which side a signed weight is on. */
  return weight < -1e-3 || (weight == 0 && quotient->promises_black) ? 0 : NAN;
}

static const gdouble *
row_of (Convolved *convolved, gint y)
{
  return convolved ? convolved_row (convolved, y) : NULL;
}

static void
tally_row (Tally *tally, const Target *target, gint y, Finish finish,
    const Quotient *quotient)
{
  const gdouble *values = convolved_row (quotient->value.value, y);
  const gdouble *cross = row_of (quotient->value.cross, y);
  const gdouble *weights = row_of (quotient->weight.value, y);
  const gdouble *unweighted = row_of (quotient->unweighted.value, y);

  for (gint x = 0; x < target->out.width; x++) {
    const gdouble response =
        finish.is_linear ? values[x] : hypot (values[x], cross ? cross[x] : 0);
    const gdouble signal = divide (quotient, response,
        weights ? weights[x] + quotient->weight_start : 1,
        unweighted ? &unweighted[x] : NULL);

    tally_sample (tally, target, x, y, signal * finish.gain + finish.bias);
  }
}

static void
compare_constant (const Target *target, gdouble signal, Tally *tally)
{
  Tally own = { 0 };

  for (gint y = 0; y < target->out.height; y++) {
    for (gint x = 0; x < target->out.width; x++)
      tally_sample (&own, target, x, y, signal);
  }
  /* They must not dilute the share of nearest codes. */
  tally->worst = MAX (tally->worst, own.worst);
  tally->has_unused_bits |= own.has_unused_bits;
  tally->has_touched_a_clear_sample |= own.has_touched_a_clear_sample;
}

/* One picture of a frame and what became of it. */
typedef struct {
  const Effect *effect;
  Field in, out;
  gint row_step;
  const Coverage *coverage;
} Comparison;

static Target
find_target (const Comparison *comparison, gint index)
{
  Target target = {
    .out = component_of (comparison->out, index),
    .coverage = comparison->coverage,
    .field = comparison->in,
  };

  if (comparison->coverage)
    target.in = component_of (comparison->in, index);
  return target;
}

/* The weight of each sample, or NULL if the region is no weight. */
static gdouble *
find_region (const Effect *effect, const Target *target)
{
  const Component *out = &target->out;

  if (!effect->boxes || !g_str_equal (effect->boxes->region, "outside") ||
      !effect_smooths (effect))
    return NULL;

  gdouble *region = g_new (gdouble, (gsize) out->width * out->height);

  for (gint y = 0; y < out->height; y++) {
    for (gint x = 0; x < out->width; x++)
      region[(gsize) y * out->width + x] =
          target->coverage->weights[pixel_of (target, x, y)];
  }
  return region;
}

static Quotient
quotient_new (const Comparison *comparison, gint index, Signals in, gint width)
{
  const Effect *effect = comparison->effect;
  Steps (*filter) (const Effect *, const Signals *, gint) =
      index == ALPHA ? alpha_steps : color_steps;
  const gboolean by_alpha = index != ALPHA && alpha_is_weight (effect) &&
      GST_VIDEO_INFO_HAS_ALPHA (&comparison->in.frame->info) &&
      GST_VIDEO_INFO_HAS_ALPHA (&comparison->out.frame->info);
  Quotient quotient = { .promises_black =
                            !in.region && effect_smooths (effect) };

  if (by_alpha && !in.region && g_str_equal (effect->alpha_mode, "auto"))
    quotient.unweighted = filter (effect, &in, width);
  if (by_alpha)
    in.alpha = component_of (comparison->in, ALPHA);
  quotient.value = filter (effect, &in, width);
  /* The zero border holds a region weight of 1, so 1 less is filtered. */
  quotient.weight_start = by_alpha ? 0 : 1;
  in.offset = -quotient.weight_start;
  in.is_one = TRUE;
  if (by_alpha || in.region)
    quotient.weight = (by_alpha ? alpha_steps : filter) (effect, &in, width);
  return quotient;
}

static void
compare_filtered (
    const Comparison *comparison, gint index, gboolean is_chroma, Tally *tally)
{
  const Effect *effect = comparison->effect;
  const gchar *map = find_color_channel (effect, index);
  const Target target = find_target (comparison, index);
  const Component out = target.out;
  const Finish finish = find_finish (effect, index, &out, is_chroma);
  Signals in = map ? signals_of_map (comparison->in, map, effect->threshold)
                   : signals_of_component (comparison->in, index);
  g_autofree gdouble *region = find_region (effect, &target);

  in.region = region;

  Quotient quotient = quotient_new (comparison, index, in, out.width);

  for (gint y = 0; y < out.height; y++) {
    if (y % comparison->row_step == 0 || y == out.height - 1)
      tally_row (tally, &target, y, finish, &quotient);
  }
  steps_clear (&quotient.value);
  steps_clear (&quotient.weight);
  steps_clear (&quotient.unweighted);
}

static void
compare_painted (const Comparison *comparison, gint index, Tally *tally)
{
  const Target target = find_target (comparison, index);
  const Coverage *coverage = comparison->coverage;
  const Field field = comparison->in;
  g_autoptr (Painted) painted =
      painted_new (comparison->effect, coverage, field.frame, index);

  for (gint y = 0; y < target.out.height; y += comparison->row_step) {
    for (gint x = 0; x < target.out.width; x++) {
      const gsize pixel = pixel_of (&target, x, y);

      tally_sample (tally, &target, x, y,
          coverage->weights[pixel] > 0
              ? painted_signal (painted, coverage->owners[pixel], x,
                    field.first + field.count * y)
              : NAN);
    }
  }
}

static void
compare_component (const Comparison *comparison, gint index, Tally *tally)
{
  const Effect *effect = comparison->effect;
  const Target target = find_target (comparison, index);
  const gboolean is_chroma =
      GST_VIDEO_INFO_IS_YUV (&comparison->out.frame->info) && index > 0 &&
      index != ALPHA;

  if (effect->region_effect)
    compare_painted (comparison, index, tally);
  else if (is_chroma &&
      (effect->color ||
          !g_str_equal (effect_kernel (effect)->response, "linear")))
    compare_constant (&target, 0, tally);
  else if (index == ALPHA &&
      !GST_VIDEO_INFO_HAS_ALPHA (&comparison->in.frame->info))
    compare_constant (&target, 1, tally);
  else if (target.out.height > 0)
    compare_filtered (comparison, index, is_chroma, tally);
}

static gboolean
passes_through (const Effect *effect)
{
  const Kernel *kernel = effect_kernel (effect);

  return !effect_blurs (effect) && !effect->color && !effect->region_effect &&
      kernel->columns == 0 && kernel->gain == 1 && kernel->bias == 0 &&
      g_str_equal (kernel->response, "linear");
}

const gchar *
reference_format (const Effect *effect, const GstVideoInfo *in)
{
  if (effect->format)
    return effect->format;
  if (g_strcmp0 (effect->color, "rgby") == 0 && !GST_VIDEO_INFO_IS_RGB (in))
    return "RGBA";
  return GST_VIDEO_INFO_NAME (in);
}

Accuracy
reference_compare (const Effect *effect, const GstVideoFrame *in,
    const GstVideoFrame *out, gint row_step)
{
  const Kernel *kernel = effect_kernel (effect);
  /* An area of pure color has an opponency of -1 throughout, which is a tie
   * that no blur keeps exactly. */
  Tally tally = { .ties_are_free = effect->color != NULL };

  if (!g_str_equal (GST_VIDEO_INFO_NAME (&out->info),
          reference_format (effect, &in->info)) ||
      out->info.width !=
          kernel_output_length (kernel, in->info.width, kernel->columns) ||
      out->info.height !=
          kernel_output_length (kernel, in->info.height, kernel->rows))
    return (Accuracy) { .worst = INFINITY };

  g_autoptr (Coverage) coverage = effect->boxes || effect->region_effect
      ? coverage_new (effect->boxes, &in->info)
      : NULL;

  for (gint i = 0, fields = frame_count_fields (in); i < fields; i++) {
    const Comparison comparison = {
      .effect = effect,
      .in = { in, i, fields },
      .out = { out, i, fields },
      .row_step = row_step,
      .coverage = coverage,
    };

    for (gint j = 0; j < (gint) GST_VIDEO_FRAME_N_COMPONENTS (out); j++)
      compare_component (&comparison, j, &tally);
  }
  if (tally.has_touched_a_clear_sample ||
      (tally.has_unused_bits && !passes_through (effect)))
    return (Accuracy) { .worst = INFINITY };

  const gdouble count = (gdouble) tally.count;

  return (Accuracy) {
    .worst = tally.worst,
    .nearest_share = (gdouble) tally.nearest / count,
    .drift = MIN (fabs (tally.from_exact), fabs (tally.from_rounded)) / count,
  };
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
