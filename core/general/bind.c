/* SPDX-License-Identifier: MIT */

#include "core/general/bind.h"

#include "core/weights/plane.h"

gfloat
conv_component_floor (const ConvPlan *plan, gint component)
{
  const ConvComponent *own = &plan->in.components[component];

  return own->role == CONV_ROLE_ALPHA && plan->weights & CONV_WEIGHT_ALPHA &&
          plan->has_alpha_floor
      ? CONV_WEIGHT_FLOOR * (gfloat) own->coding.max
      : 0;
}

ConvLoad
conv_load_bind (
    const ConvPlan *plan, const ConvChannel *channel, const ConvFrame *in)
{
  const ConvLayout *layout = &plan->in;
  const ConvSource *source = &channel->source;
  const ConvGrid *chroma = &layout->components[source->components[1]].grid;
  ConvLoad load = {
    .x_shift = chroma->x_shift,
    .y_shift = chroma->y_shift,
    .map = source->map,
    .offset = conv_component_floor (plan, source->components[0]),
  };

  for (gint i = 0; i < 3; i++)
    load.views[i] = conv_frame_view (in, layout, source->components[i]);
  if (source->alpha != CONV_NO_COMPONENT) {
    load.alpha = conv_frame_view (in, layout, source->alpha);
    load.alpha_floor = conv_component_floor (plan, source->alpha);
  }
  return load;
}

ConvStore
conv_store_bind (
    const ConvPlan *plan, const ConvChannel *channel, const ConvFrame *out)
{
  ConvStore store = { .finish = channel->finish };

  for (guint left = channel->targets; left; left = conv_rest_of (left))
    store.views[store.n_views++] =
        conv_frame_view (out, &plan->out, conv_first_of (left));
  return store;
}
