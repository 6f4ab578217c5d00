/* SPDX-License-Identifier: MIT */

/* Recognizes the stages that the tuned paths replace: a row pass and a column
 * pass, from a plane of interleaved bytes to the same plane of the output. */
#pragma once

#include "core/plan.h"

/* weights[i] applies to the sample at offset first + i. */
typedef struct {
  const gfloat *weights;
  gint first, length;
} ConvAxis;

/* out = gain * filtered + source_gain * in. The filter leaves a flat picture
 * as it is, so this holds for codes just as for signals. */
typedef struct {
  gint plane;
  gint channels;
  gint width, height;
  ConvComponent geometry; /* maps windows of frame pixels to this plane */
  ConvAxis across, down;
  ConvBorder border;
  gfloat gain, source_gain;
  guint8 zero[CONV_MAX_COMPONENTS];   /* by channel: the zero border's code */
  gboolean kept[CONV_MAX_COMPONENTS]; /* by channel: copied, not filtered */
} ConvSeparable;

/* Whether the stages behind a plane of the output have that form. The result
 * points into the plan. */
gboolean conv_separable_match (
    const ConvPlan *plan, gint plane, ConvSeparable *separable);

gdouble conv_axis_sum (const ConvAxis *axis);

/* The farthest offset that the axis reads, to either side. */
gint conv_axis_reach (const ConvAxis *axis);
