/* SPDX-License-Identifier: MIT */

/* An operation as one blur and then one small kernel, which its channels share.
 * Each channel may leave out either. */
#pragma once

#include "core/plan/plan.h"

#define CONV_SMALL_KERNEL_RADIUS 2

typedef struct {
  const ConvPlan *plan;
  const ConvOperation *op;

  /* Each may be NULL. The blur is any separable filter. A magnitude has both
   * `kernel` and `cross`. */
  const ConvFilter *blur, *kernel, *cross;
  guint blurred, convolved; /* the channels, as bits */
  ConvBorder border;
} ConvSteps;

/* Returns FALSE if the operation has no such form. */
gboolean conv_steps_find (
    ConvSteps *steps, const ConvPlan *plan, const ConvOperation *op);

/* 0 without a kernel, and else at least 1. */
gint conv_steps_kernel_radius (const ConvSteps *steps);

/* The values of a channel's source lie within this of the middle one. */
typedef struct {
  gdouble middle, amplitude;
} ConvValueRange;

ConvValueRange conv_steps_value_range (const ConvSteps *steps, gint channel);

/* The most codes by which the source's amplitude moves a result through the
 * blur's taps, before any kernel. */
gdouble conv_steps_blurred_codes (const ConvSteps *steps);

/* The most that the kernel makes of a picture within -1..1. */
gdouble conv_steps_kernel_gain (const ConvSteps *steps);

/* The product of the two, up to the most for which accuracy is promised. */
gdouble conv_steps_promised_codes (const ConvSteps *steps);

/* The channels, as bits, whose weighted values half precision cannot hold. */
guint conv_steps_find_inexact (const ConvSteps *steps);

static inline gboolean
conv_steps_have_weights (const ConvSteps *steps)
{
  return (steps->op->features &
             (CONV_FEATURE_ALPHA_WEIGHTS | CONV_FEATURE_REGION_WEIGHTS)) != 0;
}
