/* SPDX-License-Identifier: MIT */

#include "core/plan/planner.h"

#include "core/filter/step.h"
#include "core/plan/classify.h"
#include "core/precision/budget.h"
#include "core/weights/plane.h"

/* Half precision may round a smaller tap to 0. */
#define LEAST_CENTRE_TAP 1e-6

typedef enum {
  STEP_BLUR,
  STEP_KERNEL,
  STEP_CROSS, /* the kernel transposed, for a magnitude */
  STEP_COPY,  /* takes what the kernel leaves alone to the output's size */
  N_STEPS,
} Step;

typedef struct {
  ConvPlan *plan;
  const ConvSettings *settings;
  ConvFilter in_frame[N_STEPS]; /* in frame pixels */

  /* The same steps on the grid at hand, which most channels share with the one
   * before. One without taps has not been needed yet. */
  ConvGrid grid;
  ConvFilter on_grid[N_STEPS];

  /* The picture at hand, which is a frame or a field. */
  gint first_in, first_out; /* its first components */
  gint weight; /* the alpha that weights it, or CONV_NO_COMPONENT */
} Planner;

static const ConvFilter *
find_step (Planner *planner, Step step, const ConvGrid *grid)
{
  if (grid->x_shift != planner->grid.x_shift ||
      grid->y_shift != planner->grid.y_shift) {
    planner->grid = *grid;
    for (gint i = 0; i < N_STEPS; i++)
      planner->on_grid[i].across = NULL;
  }
  if (!planner->on_grid[step].across)
    planner->on_grid[step] = conv_filter_on_grid (
        &planner->in_frame[step], grid, planner->plan->taps);
  return &planner->on_grid[step];
}

static ConvFilter *
last_of (ConvFilters *filters)
{
  return &filters->at[filters->count == 2 ? 1 : 0];
}

/* A row and a column make one separable filter, even if the row is a blur and
 * the column a kernel. */
static gboolean
can_complete (const ConvFilter *row, const ConvTaps *taps, ConvBorder border,
    ConvSize out)
{
  return row->down == &conv_taps_identity && row->source_gain == 0 &&
      row->border == border && row->out.width == out.width &&
      conv_taps_is_column (taps);
}

static void
add_pass (
    ConvFilters *filters, const ConvTaps *taps, ConvBorder border, ConvSize out)
{
  ConvFilter *filter = last_of (filters);

  if (conv_taps_equal (taps, &conv_taps_identity) &&
      conv_size_equal (out, filter->out))
    return;
  if (filters->count > 0 && can_complete (filter, taps, border, out)) {
    filter->down = taps;
  } else {
    /* A step is a row and a column, or one matrix, so it adds one filter. */
    g_return_if_fail (filters->count < CONV_MAX_FILTERS);
    filter = &filters->at[filters->count++];
    *filter = conv_taps_is_row (taps)
        ? conv_filter_of (taps, &conv_taps_identity)
        : conv_filter_of (&conv_taps_identity, taps);
  }
  filter->border = border;
  filter->out = out;
}

/* A kernel without a centre tap may read nothing but protected samples. With
 * this share of the source, such a sample keeps its own value. */
static void
ensure_centre (ConvFilter *filter)
{
  const gdouble centre =
      conv_taps_centre (filter->across) * conv_taps_centre (filter->down);

  if (fabs (centre) < LEAST_CENTRE_TAP)
    filter->source_gain += CONV_WEIGHT_FLOOR;
}

/* Each pass changes the size only along its own taps, so that the wrap border
 * of the next finds the same period. */
static void
add_step (Planner *planner, ConvFilters *filters, Step step, gint target)
{
  const ConvLayout *layout = &planner->plan->out;
  const ConvFilter *filter =
      find_step (planner, step, &layout->components[target].grid);
  const ConvBorder border =
      step == STEP_COPY ? CONV_BORDER_REPLICATE : planner->settings->border;
  ConvSize between = last_of (filters)->out;
  const ConvSize out =
      step == STEP_BLUR ? between : conv_layout_component_size (layout, target);

  if (conv_filter_is_separable (filter))
    between.width = out.width;
  add_pass (filters, filter->across, border, between);
  add_pass (filters, filter->down, border, out);
  if (step == STEP_KERNEL && filters->count > 0 &&
      planner->plan->weights & CONV_WEIGHT_REGION)
    ensure_centre (last_of (filters));
}

/* The blur comes first. Its result is x + strength * (blurred - x). */
static void
add_blur (Planner *planner, ConvFilters *filters, gint target)
{
  const ConvSettings *settings = planner->settings;
  const gdouble strength =
      settings->sigma < 0 ? -settings->amount : settings->amount;

  if (strength != 0)
    add_step (planner, filters, STEP_BLUR, target);
  if (filters->count > 0) {
    filters->at[0].gain = (gfloat) strength;
    filters->at[0].source_gain = (gfloat) (1 - strength);
  }
}

/* Channels of one plane save writes in one operation, and the color maps of a
 * pixel save reads. Constants save launches. `source` is NULL for a constant.
 */
static gboolean
can_join (const ConvPlan *plan, const ConvOperation *op,
    const ConvSource *source, const ConvComponent *target)
{
  if (!conv_grid_equal (&op->grid, &target->grid))
    return FALSE;
  if (conv_plan_target_planes (plan, op) & 1U << target->plane)
    return TRUE;
  if (!source)
    return op->n_computed == 0;
  return source->map.kind != CONV_MAP_NONE && op->n_computed > 0;
}

static ConvOperation *
find_operation (ConvPlan *plan, const ConvSource *source, gint target)
{
  ConvOperation *op = plan->operations;

  for (; op < plan->operations + plan->n_operations; op++) {
    if (can_join (plan, op, source, &plan->out.components[target]))
      return op;
  }
  plan->n_operations++;
  op->grid = plan->out.components[target].grid;
  op->in = op->out = conv_layout_component_size (&plan->out, target);
  op->n_channels = op->n_computed = 0;
  return op;
}

/* `signal` is 0 for black or neutral, and 1 for white or opaque. */
static void
add_constants (ConvPlan *plan, guint targets, gint signal)
{
  for (; targets; targets = conv_rest_of (targets)) {
    const gint target = conv_first_of (targets);
    const gint range = plan->out.components[target].coding.range;
    ConvOperation *op = find_operation (plan, NULL, target);

    op->channels[op->n_channels++] = (ConvChannel) {
      .targets = 1U << target,
      .source.alpha = CONV_NO_COMPONENT,
      .finish = { .gain = 1, .bias = (gfloat) (signal * range) },
    };
  }
}

/* Without a filter yet. */
static ConvChannel *
add_channel (ConvPlan *plan, const ConvSource *source, guint targets)
{
  ConvOperation *op = find_operation (plan, source, conv_first_of (targets));
  ConvChannel *channel = &op->channels[op->n_channels++];

  op->n_computed++;
  op->in = conv_layout_component_size (&plan->in, source->components[0]);
  *channel = (ConvChannel) { .targets = targets, .source = *source };
  channel->filters.at[0] =
      conv_filter_of (&conv_taps_identity, &conv_taps_identity);
  channel->filters.at[0].out = op->in;
  return channel;
}

static gboolean
asks_for_alpha_weights (const ConvSettings *settings)
{
  return settings->alpha_mode == CONV_ALPHA_PREMULTIPLY ||
      (settings->alpha_mode == CONV_ALPHA_AUTO &&
          conv_settings_smooth (settings));
}

static void
add_alpha (Planner *planner, gint from, gint target)
{
  const ConvAlphaMode mode = planner->settings->alpha_mode;
  const gboolean takes_kernel =
      mode == CONV_ALPHA_FILTER || asks_for_alpha_weights (planner->settings);
  ConvPlan *plan = planner->plan;
  const ConvSource source = conv_source_for_component (&plan->in, from);
  ConvChannel *channel = add_channel (plan, &source, 1U << target);

  if (mode != CONV_ALPHA_KEEP)
    add_blur (planner, &channel->filters, target);
  add_step (planner, &channel->filters, takes_kernel ? STEP_KERNEL : STEP_COPY,
      target);
  channel->cross = channel->filters;
  /* The output may be deeper than the input. */
  channel->finish.gain =
      (gfloat) ((gdouble) plan->out.components[target].coding.range /
          source.white);
}

/* Folds the settings' gain and bias into the ranges of input and output. */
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
  return (ConvFinish) {
    .response = settings->response,
    .gain = (gfloat) (gain * coding->range / source->white),
    .bias = (gfloat) (bias * coding->range),
  };
}

/* Filters the source once, for all of `targets`. */
static void
add_color (Planner *planner, ConvSource source, guint targets)
{
  const ConvSettings *settings = planner->settings;
  const gint target = conv_first_of (targets);
  ConvChannel *channel = add_channel (planner->plan, &source, targets);

  channel->source.alpha = planner->weight;
  add_blur (planner, &channel->filters, target);
  channel->cross = channel->filters;
  add_step (planner, &channel->filters, STEP_KERNEL, target);
  if (settings->response == CONV_RESPONSE_MAGNITUDE)
    add_step (planner, &channel->cross, STEP_CROSS, target);
  else
    channel->cross = channel->filters;
  channel->finish =
      find_finish (settings, &source, &planner->plan->out.components[target]);
}

static void
add_own_components (Planner *planner, guint components)
{
  for (; components; components = conv_rest_of (components)) {
    const gint i = conv_first_of (components);

    add_color (
        planner, conv_source_for_component (&planner->plan->in, i), 1U << i);
  }
}

static void
add_map (Planner *planner, ConvColor color, guint targets)
{
  add_color (planner,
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

/* In the order that an operation's channels have: colors, alpha, constants. */
static void
add_picture (Planner *planner)
{
  const ConvSettings *settings = planner->settings;
  ConvPlan *plan = planner->plan;
  const gint first = planner->first_out;
  const guint chromas = find_role (&plan->out, first, CONV_ROLE_CHROMA);
  const guint alpha = find_role (&plan->out, first, CONV_ROLE_ALPHA);
  const guint from = find_role (&plan->in, planner->first_in, CONV_ROLE_ALPHA);
  const gboolean keeps_chroma = settings->color == CONV_COLOR_NONE &&
      settings->response == CONV_RESPONSE_LINEAR;

  planner->weight = alpha && from && plan->weights & CONV_WEIGHT_ALPHA
      ? conv_first_of (from)
      : CONV_NO_COMPONENT;
  add_lights (planner, find_role (&plan->out, first, CONV_ROLE_LIGHT));
  if (keeps_chroma)
    add_own_components (planner, chromas);
  if (alpha && from)
    add_alpha (planner, conv_first_of (from), conv_first_of (alpha));
  else
    add_constants (plan, alpha, 1);
  if (!keeps_chroma)
    add_constants (plan, chromas, 0);
}

static ConvSize
find_reach (const Planner *planner)
{
  const ConvSize change = conv_settings_size_change (planner->settings);
  /* On a coarser grid each filter's taps are rounded outward, a sample stands
   * for several pixels, and the wrap border has another period. Each of these
   * four adds less than a sample's side, which is 2 pixels, or 4 in a field. */
  ConvSize reach = { 4 + ABS (change.width),
    (planner->plan->in.is_interlaced ? 12 : 4) + ABS (change.height) };

  for (Step step = STEP_BLUR; step <= STEP_KERNEL; step++)
    reach = conv_size_add (reach,
        conv_extent_reach (conv_filter_extent (&planner->in_frame[step])));
  return reach;
}

/* An error in the taps is in both F (u x) and F (u), and is divided by the
 * latter. */
static gdouble
codes_per_error (const ConvLayout *out, ConvWeights weights)
{
  return out->components[0].coding.max * (weights ? 2 / CONV_LEAST_WEIGHT : 1);
}

static ConvPlan *
make_plan (const ConvSettings *settings, const ConvLayout *in,
    const ConvLayout *out, ConvWeights weights)
{
  ConvPlan *plan = conv_plan_new (in, out);
  Planner planner = {
    .plan = plan,
    .settings = settings,
    .in_frame = {
      [STEP_BLUR] = conv_filter_for_blur (settings, plan->taps),
      [STEP_KERNEL] = conv_filter_for_kernel (
          settings, codes_per_error (out, weights), plan->taps),
      [STEP_COPY] = conv_filter_for_copy (settings, plan->taps),
    },
  };
  /* A frame of one row has no second field. */
  const gint pictures =
      in->is_interlaced ? MIN (CONV_MAX_FIELDS, in->height) : 1;

  conv_settings_copy (&plan->settings, settings);
  plan->weights = weights;
  plan->has_alpha_floor = settings->alpha_mode == CONV_ALPHA_AUTO;
  plan->smooths = conv_settings_smooth (settings);
  plan->reach = find_reach (&planner);
  plan->border = settings->border;
  if (settings->response == CONV_RESPONSE_MAGNITUDE)
    planner.in_frame[STEP_CROSS] =
        conv_filter_transposed (&planner.in_frame[STEP_KERNEL], plan->taps);
  for (gint i = 0; i < pictures; i++) {
    planner.first_in = i * conv_layout_channels (in);
    planner.first_out = i * conv_layout_channels (out);
    add_picture (&planner);
  }
  conv_plan_classify (plan);
  return plan;
}

static ConvPlan *
make_effect_plan (
    const ConvEffect *effect, const ConvLayout *in, const ConvLayout *out)
{
  ConvPlan *plan = conv_plan_new (in, out);

  plan->effect = *effect;
  plan->weights = 0;
  plan->smooths = FALSE;
  return plan;
}

ConvPlan *
conv_plan_new_for_settings (
    const ConvSettings *settings, const ConvLayout *in, const ConvLayout *out)
{
  const gboolean has_alpha =
      find_role (in, 0, CONV_ROLE_ALPHA) && find_role (out, 0, CONV_ROLE_ALPHA);

  if (conv_settings_have_effect (settings))
    return make_effect_plan (&settings->effect, in, out);
  return make_plan (settings, in, out,
      has_alpha && asks_for_alpha_weights (settings) ? CONV_WEIGHT_ALPHA : 0);
}

ConvPlan *
conv_plan_new_with_weights (const ConvPlan *plan, ConvWeights weights)
{
  return make_plan (&plan->settings, &plan->in, &plan->out, weights);
}
