/* SPDX-License-Identifier: MIT */

#include "core/planner.h"

#include "core/step.h"

typedef struct {
  ConvPlan *plan;
  const ConvSettings *settings;
  ConvStep blur, kernel, cross;
  ConvStep keep; /* takes what the kernel leaves alone to the output's size */
} Planner;

static gboolean
is_identity (const ConvTaps *taps)
{
  return conv_taps_is_column (taps) && taps->rows == 1 && taps->top == 0 &&
      taps->weights[0] == 1;
}

static gint
add_pass (ConvPlan *plan, gint component, gint input, const ConvTaps *taps,
    ConvBorder border, ConvSize size)
{
  const ConvComponent *info = &plan->in.components[component];
  g_autoptr (ConvTaps) folded =
      conv_taps_new_folded (taps, info->x_shift, info->y_shift);

  if (is_identity (folded) &&
      conv_size_equal (size, conv_plan_stage_size (plan, input)))
    return input;
  return conv_plan_add_convolve (plan, input, folded, border, size);
}

/* Here and below, the result is the work plane that holds the outcome. Each
 * pass changes the size only along its own taps, so that the wrap border of the
 * next finds the same period. */
static gint
add_step (ConvPlan *plan, gint component, gint input, const ConvStep *step,
    ConvBorder border, ConvSize size)
{
  ConvSize between = conv_plan_stage_size (plan, input);

  if (conv_taps_is_column (step->second))
    between.width = size.width;
  input = add_pass (plan, component, input, step->first, border, between);
  return add_pass (plan, component, input, step->second, border, size);
}

static gint
add_blur (const Planner *planner, gint component, gint source)
{
  const ConvSettings *settings = planner->settings;
  ConvPlan *plan = planner->plan;
  /* The result is x + strength * (blurred - x). */
  const gdouble strength =
      settings->sigma < 0 ? -settings->amount : settings->amount;

  if (strength == 0)
    return source;

  const gint blurred = add_step (plan, component, source, &planner->blur,
      settings->border, conv_plan_stage_size (plan, source));
  ConvStage *last = &plan->stages[blurred];

  if (blurred != source && strength != 1) {
    last->filter.gain = (gfloat) strength;
    last->filter.addend_gain = (gfloat) (1 - strength);
    last->addend = source;
  }
  return blurred;
}

static gint
add_kept (const Planner *planner, gint component, gint input)
{
  return add_step (planner->plan, component, input, &planner->keep,
      CONV_BORDER_REPLICATE,
      conv_layout_component_size (&planner->plan->out, component));
}

static gint
add_kernel (
    const Planner *planner, gint component, gint input, const ConvStep *step)
{
  if (!planner->settings->kernel)
    return input;
  return add_step (planner->plan, component, input, step,
      planner->settings->border,
      conv_layout_component_size (&planner->plan->out, component));
}

static gint
add_alpha (const Planner *planner, gint component)
{
  const ConvAlphaMode mode = planner->settings->alpha_mode;
  gint alpha = conv_plan_add_load (planner->plan, component, CONV_NO_COMPONENT);

  if (mode != CONV_ALPHA_KEEP)
    alpha = add_blur (planner, component, alpha);
  if (mode == CONV_ALPHA_KEEP || mode == CONV_ALPHA_BLUR)
    alpha = add_kept (planner, component, alpha);
  else
    alpha = add_kernel (planner, component, alpha, &planner->kernel);
  conv_plan_add_store (planner->plan, alpha, component);
  return alpha;
}

static void
add_neutral_chroma (const Planner *planner, gint component)
{
  ConvPlan *plan = planner->plan;
  const gint source = conv_plan_add_load (plan, component, CONV_NO_COMPONENT);
  const gint store = conv_plan_add_store (
      plan, add_kept (planner, component, source), component);

  plan->stages[store].finish.gain = 0;
}

/* For premultiplying, `alpha_component` is alpha as it comes in, and the work
 * plane `alpha` as it is filtered. */
static void
add_color (
    const Planner *planner, gint component, gint alpha_component, gint alpha)
{
  const ConvSettings *settings = planner->settings;
  ConvPlan *plan = planner->plan;
  const ConvComponent *info = &plan->out.components[component];
  const gint blurred = add_blur (planner, component,
      conv_plan_add_load (plan, component, alpha_component));
  const gint value = add_kernel (planner, component, blurred, &planner->kernel);
  const gint cross = settings->response == CONV_RESPONSE_MAGNITUDE
      ? add_kernel (planner, component, blurred, &planner->cross)
      : CONV_NO_STAGE;
  const gdouble bias = info->role == CONV_ROLE_CHROMA ? 0 : settings->bias;
  ConvStage *store =
      &plan->stages[conv_plan_add_store (plan, value, component)];

  store->cross = cross;
  store->alpha = alpha;
  store->finish = (ConvFinish) { settings->response, (gfloat) settings->gain,
    (gfloat) (bias * info->coding.range) };
}

static void
add_components (const Planner *planner)
{
  const ConvLayout *layout = &planner->plan->in;
  const ConvSettings *settings = planner->settings;
  gint alpha_component = CONV_NO_COMPONENT;
  gint alpha = CONV_NO_STAGE;

  for (gint i = 0; i < layout->n_components; i++) {
    if (layout->components[i].role != CONV_ROLE_ALPHA)
      continue;

    const gint filtered = add_alpha (planner, i);

    if (settings->alpha_mode == CONV_ALPHA_PREMULTIPLY) {
      alpha_component = i;
      alpha = filtered;
    }
  }
  for (gint i = 0; i < layout->n_components; i++) {
    const ConvRole role = layout->components[i].role;

    if (role == CONV_ROLE_CHROMA && settings->response != CONV_RESPONSE_LINEAR)
      add_neutral_chroma (planner, i);
    else if (role != CONV_ROLE_ALPHA)
      add_color (planner, i, alpha_component, alpha);
  }
}

ConvPlan *
conv_plan_new_for_settings (
    const ConvSettings *settings, const ConvLayout *layout)
{
  const ConvSize growth = conv_settings_growth (settings);
  ConvLayout out = *layout;

  out.width += growth.width;
  out.height += growth.height;

  Planner planner = {
    .plan = conv_plan_new (layout, &out),
    .settings = settings,
    .blur = conv_step_for_blur (settings),
    .keep = conv_step_for_shift (conv_settings_shift (settings)),
  };

  if (settings->kernel)
    planner.kernel =
        conv_step_for_kernel (settings, out.components[0].coding.max);
  if (settings->response == CONV_RESPONSE_MAGNITUDE)
    planner.cross = conv_step_transposed (&planner.kernel);
  add_components (&planner);

  conv_step_clear (&planner.blur);
  conv_step_clear (&planner.kernel);
  conv_step_clear (&planner.cross);
  conv_step_clear (&planner.keep);
  return planner.plan;
}
