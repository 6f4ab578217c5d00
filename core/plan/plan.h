/* SPDX-License-Identifier: MIT */

/* A plan says how to make a frame, as a list of whole operations:
 *
 *   read (components, color step, weight) -> filters -> finish -> write
 *
 * Paths need no setting and no format to run it. Once built it does not change,
 * and any thread may use it. */
#pragma once

#include "core/plan/features.h"
#include "core/plan/plane.h"
#include "core/plan/source.h"

#define CONV_MAX_OPERATIONS (CONV_MAX_FIELDS * CONV_MAX_PLANES)
#define CONV_MAX_FILTERS 2 /* a blur and a kernel */

/* A channel's filters, in the order in which they run. If there is none, at[0]
 * changes nothing. */
typedef struct {
  gint count;
  ConvFilter at[CONV_MAX_FILTERS];
} ConvFilters;

typedef struct {
  guint targets; /* the output's components that get its codes, as bits */
  ConvSource source;
  ConvFilters filters;
  ConvFilters cross; /* for a magnitude's second value, or else `filters` */
  ConvFinish finish; /* a constant channel has only this, and is its bias */
} ConvChannel;

/* With a weight u for each sample, a channel's filters F give F (u x) / F (u).
 * u is the product of these. */
typedef enum {
  /* In the channels whose source names an alpha. */
  CONV_WEIGHT_ALPHA = 1 << 0,
  /* The weight in the backend's mask, which is 1 in the zero border. */
  CONV_WEIGHT_REGION = 1 << 1,
} ConvWeights;

/* Up to four channels on one grid, which are best read and written together:
 * those of a plane, the color maps of a pixel, or constants. */
typedef struct {
  ConvGrid grid;    /* of the output */
  ConvSize in, out; /* in samples of that grid */

  /* The computed channels come first, with alpha last among them. The others
   * are constants. */
  gint n_channels, n_computed;
  ConvChannel channels[CONV_MAX_CHANNELS];

  ConvFeatures features;
  /* The same work as a plane operation, if the features allow that. For the
   * luma of packed 4:2:2, it includes the next operation, which is chroma. */
  ConvPlaneOperation plane;
} ConvOperation;

typedef struct {
  ConvLayout in, out;
  gint n_operations;
  ConvOperation operations[CONV_MAX_OPERATIONS];
  GPtrArray *taps; /* owns the filters' ConvTaps */

  /* Unless its kind is `filter`, it makes the frame, and there is no operation,
   * weight, reach or border. */
  ConvEffect effect;

  ConvWeights weights;
  /* Whether alpha has a floor as a weight, which is too small to show beside
   * any other. Where all around is transparent, colors are then filtered as
   * without weights. Otherwise they are black. */
  gboolean has_alpha_floor;
  gboolean smooths; /* as in conv_settings_smooth */

  /* A sample of the output depends only on those of the input that lie within
   * this many pixels of its own place, once the border has extended them. */
  ConvSize reach;
  ConvBorder border;

  ConvSettings settings; /* for the planner alone */
} ConvPlan;

/* Without an operation yet. core/plan/planner.h makes whole plans. */
ConvPlan *conv_plan_new (const ConvLayout *in, const ConvLayout *out);
ConvPlan *conv_plan_ref (ConvPlan *plan);
void conv_plan_unref (ConvPlan *plan);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ConvPlan, conv_plan_unref)

static inline gboolean
conv_plan_is_effect (const ConvPlan *plan)
{
  return plan->effect.kind != CONV_EFFECT_FILTER;
}

/* The first component that the channel writes. */
const ConvComponent *conv_plan_target (
    const ConvPlan *plan, const ConvChannel *channel);

/* The planes of the output that the operation writes to, as bits. */
guint conv_plan_target_planes (const ConvPlan *plan, const ConvOperation *op);

/* The most rows of taps in any one filter. */
gint conv_plan_tap_rows (const ConvPlan *plan);

/* For a log, as in "plane 1, 960x540, separable 7x7". */
gchar *conv_plan_describe (const ConvPlan *plan, const ConvOperation *op);

/* The lowest of some bits, and the bits without it. */
static inline gint
conv_first_of (guint bits)
{
  return __builtin_ctz (bits);
}

static inline guint
conv_rest_of (guint bits)
{
  return bits & (bits - 1);
}
