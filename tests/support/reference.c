/* SPDX-License-Identifier: MIT */

#include "tests/support/reference.h"

#include <math.h>

/* One axis of one component. */
typedef struct {
  gint radius;
  gdouble *taps; /* for -radius..radius */
  gint *sources; /* for -radius..length+radius-1: a position, or -1 for black */
} Axis;

typedef struct {
  const guint8 *data;
  gssize step, stride;
  gint width, height;
  gdouble black, range;
} Component;

typedef struct {
  gdouble worst, from_exact, from_rounded;
  gint64 count, nearest;
} Tally;

Blur
blur_with_sigma (gdouble sigma)
{
  return (Blur) { sigma, -1, -1, 1, "replicate", "blur" };
}

gchar *
blur_describe (const Blur *blur)
{
  return g_strdup_printf (
      "sigma=%g sigma-y=%g radius=%d amount=%g border=%s alpha-mode=%s",
      blur->sigma, blur->sigma_y, blur->radius, blur->amount, blur->border,
      blur->alpha_mode);
}

/* Steps back into the picture, one reflection or period at a time. */
static gint
find_source (const gchar *border, gint position, gint length)
{
  const gint last = length - 1;

  while (position < 0 || position > last) {
    if (g_str_equal (border, "zero"))
      return -1;
    if (g_str_equal (border, "replicate") || length == 1)
      position = CLAMP (position, 0, last);
    else if (g_str_equal (border, "wrap"))
      position += position < 0 ? length : -length;
    else if (g_str_equal (border, "mirror"))
      position = position < 0 ? -position : 2 * last - position;
    else
      position = position < 0 ? -1 - position : 2 * last + 1 - position;
  }
  return position;
}

static Axis
axis_new (const Blur *blur, gdouble sigma, gint length, gboolean half_size)
{
  const gint asked = blur->radius < 0 ? (gint) ceil (3 * sigma) : blur->radius;
  const gint radius = sigma == 0 ? 0 : asked;
  Axis axis = { radius, g_new0 (gdouble, 2 * radius + 1),
    g_new0 (gint, length + 2 * radius) };
  gdouble sum = 0;

  for (gint t = -radius; t <= radius; t++) {
    const gdouble tap = t == 0 ? 1 : exp (-0.5 * pow (t / sigma, 2));
    const gdouble offset = half_size ? t / 2.0 : t;

    axis.taps[radius + (gint) floor (offset)] += tap / 2;
    axis.taps[radius + (gint) ceil (offset)] += tap / 2;
    sum += tap;
  }
  for (gint i = 0; i <= 2 * radius; i++)
    axis.taps[i] /= sum;
  for (gint i = 0; i < length + 2 * radius; i++)
    axis.sources[i] = find_source (blur->border, i - radius, length);
  return axis;
}

static void
axis_clear (Axis *axis)
{
  g_free (axis->taps);
  g_free (axis->sources);
}

static Component
component_of (const GstVideoFrame *frame, gint index)
{
  const gboolean limited =
      frame->info.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235;
  Component component = { GST_VIDEO_FRAME_COMP_DATA (frame, index),
    GST_VIDEO_FRAME_COMP_PSTRIDE (frame, index),
    GST_VIDEO_FRAME_COMP_STRIDE (frame, index),
    GST_VIDEO_FRAME_COMP_WIDTH (frame, index),
    GST_VIDEO_FRAME_COMP_HEIGHT (frame, index), 0, 255 };

  if (GST_VIDEO_INFO_IS_YUV (&frame->info) && index > 0) {
    component.black = 128;
    component.range = limited ? 224 : 255;
  } else if (GST_VIDEO_INFO_IS_YUV (&frame->info) && limited) {
    component.black = 16;
    component.range = 219;
  }
  return component;
}

static gdouble
code_at (const Component *component, gint x, gint y)
{
  return component->data[y * component->stride + x * component->step];
}

static gdouble
signal_at (const Component *component, gint x, gint y)
{
  return (code_at (component, x, y) - component->black) / component->range;
}

static void
blur_down (const Component *in, const Axis *down, gint y, gdouble *line)
{
  gdouble signals[256];

  for (gint code = 0; code < 256; code++)
    signals[code] = (code - in->black) / in->range;
  for (gint x = 0; x < in->width; x++)
    line[x] = 0;
  for (gint i = 0; i <= 2 * down->radius; i++) {
    const gint source = down->sources[y + i];
    const gdouble tap = down->taps[i];

    for (gint x = 0; source >= 0 && x < in->width; x++)
      line[x] += tap * signals[in->data[source * in->stride + x * in->step]];
  }
}

static gdouble
blur_across (const gdouble *line, const Axis *across, gint x)
{
  gdouble sum = 0;

  for (gint i = 0; i <= 2 * across->radius; i++) {
    if (across->sources[x + i] >= 0)
      sum += across->taps[i] * line[across->sources[x + i]];
  }
  return sum;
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

static void
compare_component (const Blur *blur, const GstVideoFrame *in_frame,
    const GstVideoFrame *out_frame, gint index, gint row_step, Tally *tally)
{
  const GstVideoFormatInfo *format = in_frame->info.finfo;
  const Component in = component_of (in_frame, index);
  const Component out = component_of (out_frame, index);
  const gboolean kept = index == 3 && g_str_equal (blur->alpha_mode, "keep");
  const gdouble amount = kept ? 0 : blur->amount * (blur->sigma < 0 ? -1 : 1);
  const gdouble sigma_y =
      blur->sigma_y < 0 ? fabs (blur->sigma) : blur->sigma_y;
  Axis across =
      axis_new (blur, fabs (blur->sigma), in.width, format->w_sub[index] > 0);
  Axis down = axis_new (blur, sigma_y, in.height, format->h_sub[index] > 0);
  g_autofree gdouble *line = g_new0 (gdouble, in.width);

  for (gint y = 0; y < in.height; y++) {
    if (y % row_step != 0 && y != in.height - 1)
      continue;
    blur_down (&in, &down, y, line);
    for (gint x = 0; x < in.width; x++) {
      const gdouble before = signal_at (&in, x, y);
      const gdouble after =
          before + amount * (blur_across (line, &across, x) - before);

      tally_sample (tally, code_at (&out, x, y), in.black + after * in.range);
    }
  }
  axis_clear (&across);
  axis_clear (&down);
}

Accuracy
reference_compare (const Blur *blur, const GstVideoFrame *in,
    const GstVideoFrame *out, gint row_step)
{
  Tally tally = { 0 };

  for (gint i = 0; i < (gint) GST_VIDEO_FRAME_N_COMPONENTS (in); i++)
    compare_component (blur, in, out, i, row_step, &tally);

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
