/* SPDX-License-Identifier: MIT */

#include "cpu/paths/channels.h"

#include "core/general/bind.h"

void
conv_channels_bind (ConvChannels *channels, const ConvPlan *plan,
    const ConvOperation *op, const ConvCpuJob *job)
{
  channels->op = op;
  channels->dsp = job->dsp;
  for (gint i = 0; i < op->n_computed; i++)
    channels->loads[i] = conv_load_bind (plan, &op->channels[i], job->in);
  for (gint i = 0; i < op->n_channels; i++)
    channels->stores[i] = conv_store_bind (plan, &op->channels[i], job->out);
}

ConvRect
conv_channels_window (const ConvOperation *op, ConvRect pixels)
{
  return conv_rect_intersect (conv_grid_window (&op->grid, pixels),
      (ConvRect) { 0, 0, op->out.width, op->out.height });
}

/* An odd row of packed 4:2:2 ends in a spare sample, which repeats the last. */
void
conv_channels_store (const ConvChannels *channels, gint x, gint y, gint count,
    const ConvStoreValues *values)
{
  const ConvOperation *op = channels->op;
  ConvStoreRow row = { channels->stores, op->n_channels, x, y };

  for (gint i = 0; i < op->n_computed; i++)
    row.values[i] = values[i];
  channels->dsp->store (&row, count);
  if (op->grid.unit_shift <= op->grid.x_shift || x + count < op->out.width ||
      op->out.width % 2 == 0)
    return;
  row.x = op->out.width;
  for (gint i = 0; i < op->n_computed; i++)
    row.values[i] = conv_store_values_skip (values[i], count - 1);
  channels->dsp->store (&row, 1);
}
