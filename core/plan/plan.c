/* SPDX-License-Identifier: MIT */

#include "core/plan/plan.h"

#define USUAL_TAP_SETS 16

ConvPlan *
conv_plan_new (const ConvLayout *in, const ConvLayout *out)
{
  /* Not zeroed: most of it is room for operations that it will never have. */
  ConvPlan *plan = g_atomic_rc_box_new (ConvPlan);

  plan->effect = (ConvEffect) { CONV_EFFECT_FILTER };
  plan->in = *in;
  plan->out = *out;
  plan->n_operations = 0;
  plan->taps = g_ptr_array_new_full (USUAL_TAP_SETS, g_free);
  plan->settings.kernel = NULL;
  return plan;
}

ConvPlan *
conv_plan_ref (ConvPlan *plan)
{
  return g_atomic_rc_box_acquire (plan);
}

static void
plan_clear (gpointer data)
{
  ConvPlan *plan = data;

  g_ptr_array_unref (plan->taps);
  conv_settings_clear (&plan->settings);
}

void
conv_plan_unref (ConvPlan *plan)
{
  g_atomic_rc_box_release_full (plan, plan_clear);
}

const ConvComponent *
conv_plan_target (const ConvPlan *plan, const ConvChannel *channel)
{
  return &plan->out.components[conv_first_of (channel->targets)];
}

guint
conv_plan_target_planes (const ConvPlan *plan, const ConvOperation *op)
{
  guint planes = 0;

  for (gint i = 0; i < op->n_channels; i++) {
    for (guint left = op->channels[i].targets; left; left = conv_rest_of (left))
      planes |= 1U << plan->out.components[conv_first_of (left)].plane;
  }
  return planes;
}

static gint
most_rows (const ConvFilters *filters, gint rows)
{
  for (gint i = 0; i < filters->count; i++)
    rows = MAX (rows, filters->at[i].down->rows);
  return rows;
}

gint
conv_plan_tap_rows (const ConvPlan *plan)
{
  gint rows = 1;

  for (gint i = 0; i < plan->n_operations; i++) {
    const ConvOperation *op = &plan->operations[i];

    for (gint j = 0; j < op->n_computed; j++) {
      rows = most_rows (&op->channels[j].filters, rows);
      rows = most_rows (&op->channels[j].cross, rows);
    }
  }
  return rows;
}

gchar *
conv_plan_describe (const ConvPlan *plan, const ConvOperation *op)
{
  const ConvFilters *filters = &op->channels[0].filters;
  const guint planes = conv_plan_target_planes (plan, op);
  GString *text = g_string_new (conv_rest_of (planes) ? "planes" : "plane");

  for (guint left = planes; left; left = conv_rest_of (left))
    g_string_append_printf (
        text, "%c%d", left == planes ? ' ' : '+', conv_first_of (left));
  if (plan->out.is_interlaced)
    g_string_append_printf (text, ", field %d", op->grid.field);
  g_string_append_printf (text, ", %dx%d", op->out.width, op->out.height);
  if (filters->count == 0)
    g_string_append (text, op->n_computed > 0 ? ", no filter" : ", constant");
  for (gint i = 0; i < filters->count; i++) {
    const ConvRect extent = conv_filter_extent (&filters->at[i]);

    g_string_append_printf (text, ", %s %dx%d",
        conv_filter_is_separable (&filters->at[i]) ? "separable" : "matrix",
        extent.width, extent.height);
  }
  if (plan->weights & CONV_WEIGHT_ALPHA)
    g_string_append (text, ", weighted by alpha");
  if (plan->weights & CONV_WEIGHT_REGION)
    g_string_append (text, ", weighted by region");
  return g_string_free (text, FALSE);
}
