/* SPDX-License-Identifier: MIT */

#include "core/plan/steps.h"

/* Half of the 2^18 of the promise, and room for codes beyond a limited range.
 */
#define MOST_PROMISED_CODES (0x1p17 * 1.17)

/* Each half has 11 bits, and a code from the middle needs one less. */
#define MOST_EXACT_CODE 4095

static const ConvFilter no_kernel = { &conv_taps_identity, &conv_taps_identity,
  .gain = 1 };

static gboolean
is_small (const ConvFilter *filter)
{
  return conv_extent_radius (conv_filter_extent (filter)) <=
      CONV_SMALL_KERNEL_RADIUS;
}

/* Whether the filters start with `blur`, which may be NULL. */
static gboolean
starts_with (const ConvFilters *filters, const ConvFilter *blur)
{
  return blur && filters->count > 0 &&
      conv_filter_equal (&filters->at[0], blur);
}

/* What is left of the filters after the blur, or NULL if that is too much. */
static const ConvFilter *
find_kernel (const ConvSteps *steps, const ConvFilters *filters)
{
  const gint first = starts_with (filters, steps->blur);
  const ConvFilter *kernel = &filters->at[first];

  if (filters->count == first)
    return &no_kernel;
  return filters->count == first + 1 && is_small (kernel) &&
          kernel->border == steps->border &&
          conv_size_equal (steps->op->in, steps->op->out)
      ? kernel
      : NULL;
}

static gboolean
share (const ConvFilter **shared, const ConvFilter *own)
{
  if (!*shared)
    *shared = own;
  return conv_filter_equal (*shared, own);
}

static gboolean
add_channel (ConvSteps *steps, gint index)
{
  const ConvChannel *channel = &steps->op->channels[index];
  const gboolean blurs = starts_with (&channel->filters, steps->blur);
  const gboolean has_cross =
      channel->finish.response == CONV_RESPONSE_MAGNITUDE;
  const ConvFilter *kernel = find_kernel (steps, &channel->filters);
  const ConvFilter *cross = find_kernel (steps, &channel->cross);

  if (!kernel || !cross || blurs != starts_with (&channel->cross, steps->blur))
    return FALSE;
  steps->blurred |= (guint) blurs << index;
  if (kernel == &no_kernel && !has_cross)
    return TRUE;
  steps->convolved |= 1U << index;
  return share (&steps->kernel, kernel) &&
      (!has_cross || share (&steps->cross, cross));
}

gboolean
conv_steps_find (
    ConvSteps *steps, const ConvPlan *plan, const ConvOperation *op)
{
  const ConvFilters *first = &op->channels[0].filters;

  *steps = (ConvSteps) { plan, op };
  if (op->n_computed > 0 && first->count > 0) {
    steps->border = first->at[0].border;
    if (first->count > 1 || !is_small (&first->at[0]))
      steps->blur = &first->at[0];
  }
  if (steps->blur && !conv_filter_is_separable (steps->blur))
    return FALSE;
  for (gint i = 0; i < op->n_computed; i++) {
    if (!add_channel (steps, i))
      return FALSE;
  }
  return TRUE;
}

gint
conv_steps_kernel_radius (const ConvSteps *steps)
{
  if (!steps->kernel)
    return 0;

  const ConvRect extent = conv_rect_union (conv_filter_extent (steps->kernel),
      conv_filter_extent (steps->cross ? steps->cross : steps->kernel));

  return MAX (conv_extent_radius (extent), 1);
}

ConvValueRange
conv_steps_value_range (const ConvSteps *steps, gint channel)
{
  const ConvSource *source = &steps->op->channels[channel].source;
  const ConvCoding *coding =
      &steps->plan->in.components[source->components[0]].coding;
  const gdouble half = (coding->max + 1) / 2.0;

  if (conv_source_is_signed (source))
    return (ConvValueRange) { 0, 1 };
  if (source->map.is_yuv)
    return (ConvValueRange) { 0.5, 0.5 };
  return (ConvValueRange) { half - coding->zero, half };
}

gdouble
conv_steps_blurred_codes (const ConvSteps *steps)
{
  gdouble codes = 0;

  for (gint i = 0; i < steps->op->n_computed; i++)
    codes = MAX (codes,
        conv_steps_value_range (steps, i).amplitude *
            fabsf (steps->op->channels[i].finish.gain));
  return steps->blur ? codes * fabsf (steps->blur->gain) : codes;
}

gdouble
conv_steps_kernel_gain (const ConvSteps *steps)
{
  const gdouble gain =
      hypot (steps->kernel ? conv_filter_whole_gain (steps->kernel) : 1,
          steps->cross ? conv_filter_whole_gain (steps->cross) : 0);

  /* Alpha may go round the kernel. */
  return steps->blurred & ~steps->convolved ? MAX (gain, 1) : gain;
}

gdouble
conv_steps_promised_codes (const ConvSteps *steps)
{
  return MIN (conv_steps_blurred_codes (steps) * conv_steps_kernel_gain (steps),
      MOST_PROMISED_CODES);
}

guint
conv_steps_find_inexact (const ConvSteps *steps)
{
  const gboolean is_deep =
      steps->plan->in.components[0].coding.max > MOST_EXACT_CODE;
  guint channels = 0;

  for (gint i = 0; i < steps->op->n_computed; i++) {
    const ConvChannel *channel = &steps->op->channels[i];

    if (is_deep || channel->source.map.kind != CONV_MAP_NONE ||
        (conv_steps_have_weights (steps) && channel->filters.count > 0))
      channels |= 1U << i;
  }
  return channels;
}
