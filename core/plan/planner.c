/* SPDX-License-Identifier: MIT */

#include "core/plan/planner.h"

#include "core/filter/step.h"

/* Two passes of four steps, for luma and for chroma. */
#define MAX_PASSES 16

/* A step's taps as they are in the plan. Components mostly share them. */
typedef struct {
  const ConvTaps *taps;
  gint x_shift, y_shift;
  gboolean is_identity;
  ConvFilter filter;
} Pass;

typedef struct {
  ConvPlan *plan;
  const ConvSettings *settings;
  ConvStep blur, kernel, cross;
  ConvStep keep; /* takes what the kernel leaves alone to the output's size */
  Pass passes[MAX_PASSES];
  gint n_passes;

  /* The picture at hand: its first components, and for premultiplying its alpha
   * as a component of the input and as a filtered work plane. */
  gint first_in, first_out;
  gint alpha_component, alpha;
} Planner;

static gboolean
is_identity (const ConvTaps *taps)
{
  return conv_taps_is_column (taps) && taps->rows == 1 && taps->top == 0 &&
      taps->weights[0] == 1;
}

/* NULL where the grid is the frame's. */
static ConvTaps *
fold_onto (const ConvTaps *taps, const ConvGrid *grid)
{
  if (!grid->x_shift && !grid->y_shift && !grid->field_shift)
    return NULL;

  g_autoptr (ConvTaps) subsampled =
      conv_taps_new_folded (taps, grid->x_shift, grid->y_shift);

  return grid->field_shift ? conv_taps_new_folded (subsampled, 0, 1)
                           : g_steal_pointer (&subsampled);
}

static const Pass *
find_pass (Planner *planner, const ConvTaps *taps, const ConvGrid *grid)
{
  Pass *pass = planner->passes;

  for (; pass < planner->passes + planner->n_passes; pass++) {
    if (pass->taps == taps && pass->x_shift == grid->x_shift &&
        pass->y_shift == grid->y_shift)
      return pass;
  }

  g_autoptr (ConvTaps) folded = fold_onto (taps, grid);
  const ConvTaps *laid = folded ? folded : taps;

  *pass = (Pass) { taps, grid->x_shift, grid->y_shift, is_identity (laid),
    conv_plan_add_taps (planner->plan, laid) };
  planner->n_passes++;
  return pass;
}

/* Here and below, `component` is the one of the output that the work is for. */
static gint
add_pass (Planner *planner, gint component, gint input, const ConvTaps *taps,
    ConvBorder border, ConvSize size)
{
  ConvPlan *plan = planner->plan;
  const Pass *pass =
      find_pass (planner, taps, &plan->out.components[component].grid);
  ConvFilter filter = pass->filter;

  if (pass->is_identity &&
      conv_size_equal (size, conv_plan_stage_size (plan, input)))
    return input;
  filter.border = border;
  return conv_plan_add_convolve (plan, input, &filter, size);
}

/* The result, as below, is the work plane that holds the outcome. Each
 * pass changes the size only along its own taps, so that the wrap border of the
 * next finds the same period. */
static gint
add_step (Planner *planner, gint component, gint input, const ConvStep *step,
    ConvBorder border, ConvSize size)
{
  ConvSize between = conv_plan_stage_size (planner->plan, input);

  if (conv_taps_is_column (step->second))
    between.width = size.width;
  input = add_pass (planner, component, input, step->first, border, between);
  return add_pass (planner, component, input, step->second, border, size);
}

static gint
add_blur (Planner *planner, gint component, gint source)
{
  const ConvSettings *settings = planner->settings;
  ConvPlan *plan = planner->plan;
  /* The result is x + strength * (blurred - x). */
  const gdouble strength =
      settings->sigma < 0 ? -settings->amount : settings->amount;

  if (strength == 0)
    return source;

  const gint blurred = add_step (planner, component, source, &planner->blur,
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
add_kept (Planner *planner, gint component, gint input)
{
  return add_step (planner, component, input, &planner->keep,
      CONV_BORDER_REPLICATE,
      conv_layout_component_size (&planner->plan->out, component));
}

static gint
add_kernel (Planner *planner, gint component, gint input, const ConvStep *step)
{
  if (!planner->settings->kernel)
    return input;
  return add_step (planner, component, input, step, planner->settings->border,
      conv_layout_component_size (&planner->plan->out, component));
}

/* `signal` is 0 for black or neutral, and 1 for white or opaque. */
static void
add_constant (ConvPlan *plan, gint component, gint signal)
{
  const gint store = conv_plan_add_store (plan, CONV_NO_STAGE, 1U << component);

  plan->stages[store].finish.bias =
      (gfloat) (signal * plan->out.components[component].coding.range);
}

static gint
add_filtered_alpha (Planner *planner, gint from, gint component)
{
  const ConvAlphaMode mode = planner->settings->alpha_mode;
  const ConvSource source =
      conv_source_for_component (&planner->plan->in, from);
  gint alpha = conv_plan_add_load (planner->plan, &source);

  if (mode != CONV_ALPHA_KEEP)
    alpha = add_blur (planner, component, alpha);
  if (mode == CONV_ALPHA_KEEP || mode == CONV_ALPHA_BLUR)
    alpha = add_kept (planner, component, alpha);
  else
    alpha = add_kernel (planner, component, alpha, &planner->kernel);

  const gint store =
      conv_plan_add_store (planner->plan, alpha, 1U << component);

  /* The output may be deeper than the input. */
  planner->plan->stages[store].finish.gain =
      (gfloat) ((gdouble) planner->plan->out.components[component]
                    .coding.range /
          source.white);
  return alpha;
}

/* The picture's components that have the role, as bits. In a second field, some
 * may have no rows. */
static guint
find_role (const ConvLayout *layout, gint first, ConvRole role)
{
  guint found = 0;

  for (gint i = first; i < first + conv_layout_channels (layout); i++) {
    if (layout->components[i].role == role &&
        (first == 0 || conv_layout_component_size (layout, i).height > 0))
      found |= 1U << i;
  }
  return found;
}

static void
add_alpha (Planner *planner)
{
  ConvPlan *plan = planner->plan;
  const guint from = find_role (&plan->in, planner->first_in, CONV_ROLE_ALPHA);
  const guint to = find_role (&plan->out, planner->first_out, CONV_ROLE_ALPHA);

  planner->alpha_component = CONV_NO_COMPONENT;
  planner->alpha = CONV_NO_STAGE;
  if (to && !from)
    add_constant (plan, conv_first_of (to), 1);
  if (!to || !from)
    return;

  const gint filtered =
      add_filtered_alpha (planner, conv_first_of (from), conv_first_of (to));

  if (planner->settings->alpha_mode == CONV_ALPHA_PREMULTIPLY) {
    planner->alpha_component = conv_first_of (from);
    planner->alpha = filtered;
  }
}

static ConvFinish
find_finish (const ConvSettings *settings, const ConvSource *source,
    const ConvComponent *target)
{
  const ConvCoding *coding = &target->coding;
  gdouble gain = settings->gain;
  gdouble bias = target->role == CONV_ROLE_CHROMA ? 0 : settings->bias;

  if (conv_source_is_signed (source) &&
      settings->response == CONV_RESPONSE_LINEAR) {
    gain /= 2;
    bias += (coding->max + 1) / 2.0 / coding->max;
  }
  return (ConvFinish) { settings->response,
    (gfloat) (gain * coding->range / source->white),
    (gfloat) (bias * coding->range) };
}

/* Filters the source once, for all of `targets`. */
static void
add_channel (Planner *planner, ConvSource source, guint targets)
{
  const ConvSettings *settings = planner->settings;
  const gint component = conv_first_of (targets);
  ConvPlan *plan = planner->plan;

  source.alpha = planner->alpha_component;

  const gint blurred =
      add_blur (planner, component, conv_plan_add_load (plan, &source));
  const gint value = add_kernel (planner, component, blurred, &planner->kernel);
  const gint cross = settings->response == CONV_RESPONSE_MAGNITUDE
      ? add_kernel (planner, component, blurred, &planner->cross)
      : CONV_NO_STAGE;
  ConvStage *store = &plan->stages[conv_plan_add_store (plan, value, targets)];

  store->cross = cross;
  store->alpha = planner->alpha;
  store->finish =
      find_finish (settings, &source, &plan->out.components[component]);
}

static void
add_own_components (Planner *planner, guint components)
{
  for (; components; components = conv_rest_of (components)) {
    const gint i = conv_first_of (components);

    add_channel (
        planner, conv_source_for_component (&planner->plan->in, i), 1U << i);
  }
}

static void
add_map (Planner *planner, ConvColor color, guint targets)
{
  add_channel (planner,
      conv_source_for_color (&planner->plan->in, planner->first_in, color,
          planner->settings->color_threshold),
      targets);
}

static void
add_lights (Planner *planner, guint lights)
{
  const ConvColor color = planner->settings->color;
  const guint green = 1U << (planner->first_out + 1);
  const guint blue = 1U << (planner->first_out + 2);

  if (color == CONV_COLOR_NONE) {
    add_own_components (planner, lights);
  } else if (color != CONV_COLOR_RGBY) {
    add_map (planner, color, lights);
  } else {
    add_map (planner, CONV_COLOR_LUMINANCE, lights & ~(green | blue));
    add_map (planner, CONV_COLOR_RG, green);
    add_map (planner, CONV_COLOR_BY, blue);
  }
}

static void
add_chromas (Planner *planner, guint chromas)
{
  if (planner->settings->color == CONV_COLOR_NONE &&
      planner->settings->response == CONV_RESPONSE_LINEAR) {
    add_own_components (planner, chromas);
    return;
  }
  for (; chromas; chromas = conv_rest_of (chromas))
    add_constant (planner->plan, conv_first_of (chromas), 0);
}

static void
add_pictures (Planner *planner)
{
  const ConvLayout *in = &planner->plan->in;
  const ConvLayout *out = &planner->plan->out;
  /* A frame of one row has no second field. */
  const gint pictures =
      in->is_interlaced ? MIN (CONV_MAX_FIELDS, in->height) : 1;

  for (gint i = 0; i < pictures; i++) {
    planner->first_in = i * conv_layout_channels (in);
    planner->first_out = i * conv_layout_channels (out);
    add_alpha (planner);
    add_lights (planner, find_role (out, planner->first_out, CONV_ROLE_LIGHT));
    add_chromas (
        planner, find_role (out, planner->first_out, CONV_ROLE_CHROMA));
  }
}

ConvPlan *
conv_plan_new_for_settings (
    const ConvSettings *settings, const ConvLayout *in, const ConvLayout *out)
{
  Planner planner = {
    .plan = conv_plan_new (in, out),
    .settings = settings,
    .blur = conv_step_for_blur (settings),
    .keep = conv_step_for_shift (conv_settings_shift (settings)),
  };

  if (settings->kernel)
    planner.kernel =
        conv_step_for_kernel (settings, out->components[0].coding.max);
  if (settings->response == CONV_RESPONSE_MAGNITUDE)
    planner.cross = conv_step_transposed (&planner.kernel);
  add_pictures (&planner);

  conv_step_clear (&planner.blur);
  conv_step_clear (&planner.kernel);
  conv_step_clear (&planner.cross);
  conv_step_clear (&planner.keep);
  return planner.plan;
}
