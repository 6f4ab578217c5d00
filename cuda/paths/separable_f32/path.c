/* SPDX-License-Identifier: MIT */

/* Both passes of a short separable filter in float32, on every card. */

#include "core/weights/plane.h"
#include "cuda/common/tiled.h"
#include "cuda/paths/separable_f32/params.h"

#define LAST_TERM 3

/* Small enough to leave an opaque pixel's weight a power of two. */
#define ALPHA_FLOOR (CONV_SEPARABLE_F32_OPAQUE * CONV_WEIGHT_FLOOR / 4)

/* Every sum starts with black at this weight, so that 0 / 0 gives black. */
#define BLACK_WEIGHT (CONV_SEPARABLE_F32_OPAQUE * 0x1p-70)

extern const unsigned long long conv_separable_f32_fatbin[];

/* The least that separable_f32.cu has a kernel for, or 0. */
static gint
find_radius (const ConvPlaneOperation *op)
{
  static const gint radii[] = { 3, 6, 9, 12, 16,
    CONV_SEPARABLE_F32_MAX_RADIUS };
  const gint needed = conv_tiled_find_radius (op);

  for (gsize i = 0; i < G_N_ELEMENTS (radii); i++) {
    if (needed <= radii[i])
      return radii[i];
  }
  return 0;
}

static void
place_axis (gfloat *centre, const ConvTaps *axis, gdouble gain)
{
  for (gint i = 0; i < conv_taps_count (axis); i++)
    centre[conv_taps_first_offset (axis) + i] =
        (gfloat) (gain * axis->weights[i]);
}

static ConvSeparableF32Params *
make_params (const ConvPlaneOperation *op, gint radius)
{
  const ConvFilter *filter = &op->filter;
  const gint exponent =
      conv_tiled_find_exponent (conv_filter_whole_gain (filter));
  const gint down_exponent =
      conv_tiled_find_exponent (conv_taps_absolute_sum (filter->down));
  ConvSeparableF32Params *params = g_new0 (ConvSeparableF32Params, 1);

  params->plane = conv_tiled_describe_plane (op, conv_tiled_square (radius),
      conv_filter_flat_gain (filter), exponent + CONV_SUBNORMAL_EXPONENT);
  params->source_gain = ldexpf (filter->source_gain, exponent);
  place_axis (params->down + radius, filter->down, ldexp (1, down_exponent));
  place_axis (params->across + radius, filter->across,
      ldexp (filter->gain, exponent - down_exponent));
  return params;
}

static void
describe_terms (ConvTiledPlane *plane, const ConvPlaneOperation *op)
{
  for (gint term = 0; term <= LAST_TERM; term++) {
    const ConvLevels *levels =
        &op->levels[(op->alpha + 1 + term) % CONV_CHANNEL_PERIOD];

    plane->start[term] =
        (gfloat) ldexp (BLACK_WEIGHT * levels->zero, CONV_SUBNORMAL_EXPONENT);
    plane->gain[term] = levels->gain;
    plane->offset[term] = (gfloat) conv_levels_fold (levels, 0, 1).offset;
  }
  plane->start[LAST_TERM] = (gfloat) BLACK_WEIGHT;
  plane->gain[LAST_TERM] *= G_MAXUINT8 / CONV_SEPARABLE_F32_OPAQUE;
}

static ConvSeparableF32Params *
make_weighted_params (
    const ConvPlan *plan, const ConvPlaneOperation *op, gint radius)
{
  const ConvFilter *filter = &op->filter;
  const gdouble down_sum = conv_taps_sum (filter->down);
  ConvSeparableF32Params *params = g_new0 (ConvSeparableF32Params, 1);

  params->plane =
      conv_tiled_describe_plane (op, conv_tiled_square (radius), 1, 0);
  describe_terms (&params->plane, op);
  params->source_gain = filter->source_gain;
  params->alpha.rotation = 8 * ((op->alpha + 1) % CONV_CHANNEL_PERIOD);
  if (plan->has_alpha_floor)
    params->alpha.floor = ALPHA_FLOOR;
  place_axis (params->alpha.down + radius, filter->down, 1 / down_sum);
  place_axis (params->across + radius, filter->across, filter->gain * down_sum);
  for (gint i = 0; i <= 2 * radius; i++) {
    params->down[i] = params->alpha.down[i] * CONV_SEPARABLE_F32_OPAQUE;
    params->alpha.opaque_sum += params->down[i];
  }
  return params;
}

static gboolean
accept (
    ConvCudaState *state, const ConvOperation *operation, const gchar **reason)
{
  const ConvPlaneOperation *op = &operation->plane;
  const gint radius = find_radius (op);
  const gboolean has_weights = op->alpha != CONV_NO_CHANNEL;
  ConvTiledLaunch *own = conv_tiled_next_launch (state);

  if (radius == 0)
    return conv_decline (reason,
        "it takes a radius of up to " G_STRINGIFY (
            CONV_SEPARABLE_F32_MAX_RADIUS));

  *own = (ConvTiledLaunch) {
    .launch.threads = CONV_SEPARABLE_F32_THREADS,
    .tile = { conv_separable_f32_strip (op->channels, radius),
        CONV_SEPARABLE_F32_TILE_ROWS },
    .params = has_weights
        ? &make_weighted_params (state->plan, op, radius)->plane
        : &make_params (op, radius)->plane,
  };
  g_snprintf (own->launch.kernel, sizeof own->launch.kernel,
      "separable_%s%d_radius%d", has_weights ? "alpha" : "channels",
      op->channels, radius);
  return TRUE;
}

const ConvCudaPath conv_cuda_path_separable_f32 = {
  .parent = {
    .name = "separable_f32",
    .handles = CONV_FEATURE_ABSOLUTE | CONV_FEATURE_ALPHA_WEIGHTS,
    .weighs_cheaply = CONV_WEIGHT_ALPHA,
  },
  .fatbin = conv_separable_f32_fatbin,
  .accept = accept,
  CONV_TILED_PATH,
};
