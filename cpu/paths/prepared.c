/* SPDX-License-Identifier: MIT */

#include "cpu/paths/prepared.h"

/* The two sums of a magnitude share one ring, so they run as whole matrices.
 * Past this size, which is an estimate, the general path takes their factors.
 */
#define MAX_EXPANDED_SIDE 15

static GArray *
list_terms (const ConvRecipe *recipe, const ConvSum *sum)
{
  g_autoptr (ConvTaps) taps = conv_sum_to_taps (sum);
  GArray *terms = g_array_new (FALSE, FALSE, sizeof (ConvTerm));

  for (gint i = 0; i < conv_taps_count (taps); i++) {
    const gint x = taps->left + i % taps->columns - recipe->ring.left;
    const ConvTerm term = { taps->top + i / taps->columns - recipe->ring.top,
      x * recipe->fusion.channels, (gfloat) taps->weights[i] };

    /* One term is the least that gives a sum. */
    if (term.weight != 0 ||
        (terms->len == 0 && i == conv_taps_count (taps) - 1))
      g_array_append_val (terms, term);
  }
  return terms;
}

static gboolean
arrange_magnitude (ConvRecipe *recipe)
{
  const ConvPlaneOperation *fusion = &recipe->fusion;

  recipe->ring = conv_plane_extent (fusion);
  if (conv_sum_is_separable (&fusion->sum) &&
      MAX (recipe->ring.columns, recipe->ring.rows) > MAX_EXPANDED_SIDE)
    return FALSE;
  recipe->terms = list_terms (recipe, &fusion->sum);
  recipe->cross_terms = list_terms (recipe, &fusion->cross);
  return TRUE;
}

static void
arrange_sum (ConvRecipe *recipe, gboolean may_pair)
{
  const ConvSum *sum = &recipe->fusion.sum;
  const ConvSum second = { conv_stencil_identity, sum->down, sum->gain, 0 };

  if (conv_sum_is_separable (sum))
    recipe->across = sum->across;
  recipe->ring = sum->down;
  if (may_pair)
    recipe->pairing = conv_pairing_new (&recipe->fusion);
  if (!recipe->pairing)
    recipe->terms = list_terms (recipe, &second);
  recipe->source_gain = sum->source_gain;
}

/* Sums are taken over codes, which count from 0 and not from black. */
static void
arrange_finish (ConvRecipe *recipe)
{
  const ConvPlaneOperation *fusion = &recipe->fusion;
  const gdouble flat = conv_sum_flat_gain (&fusion->sum);
  const gboolean is_linear = conv_plane_is_linear (fusion);

  for (gint i = 0; i < CONV_CHANNEL_PERIOD; i++) {
    const ConvChannel *channel = &fusion->bytes[i];
    const gdouble start = -channel->zero * flat;

    recipe->response.start[i] = (gfloat) start;
    recipe->response.mirror[i] =
        channel->response == CONV_RESPONSE_LINEAR ? 1 : -1;
    recipe->scale.gain[i] = channel->gain;
    recipe->scale.offset[i] =
        (gfloat) (channel->offset + (is_linear ? channel->gain * start : 0));
  }
}

ConvRecipe *
conv_recipe_new (const ConvPlan *plan, gint store, gboolean may_pair)
{
  ConvRecipe recipe = { .across = { NULL, 0, 0, 1, 1 } };

  if (!conv_plane_match (plan, store, &recipe.fusion))
    return NULL;

  const ConvStencil extent = conv_plane_extent (&recipe.fusion);

  if (MAX (extent.columns, extent.rows) > CONV_SWEEP_MAX_TAPS)
    return NULL;
  if (!recipe.fusion.has_cross)
    arrange_sum (&recipe, may_pair);
  else if (!arrange_magnitude (&recipe))
    return NULL;
  arrange_finish (&recipe);
  return g_memdup2 (&recipe, sizeof recipe);
}

void
conv_recipe_free (ConvRecipe *recipe)
{
  g_clear_pointer (&recipe->pairing, conv_pairing_free);
  g_clear_pointer (&recipe->terms, g_array_unref);
  g_clear_pointer (&recipe->cross_terms, g_array_unref);
  g_free (recipe);
}
