/* SPDX-License-Identifier: MIT */

#include "cpu/effect/strips.h"

#include "cpu/effect/paint.h"

/* Does the strip, or sets `fits` to FALSE if its cells are too many. */
static gboolean
paint_strip (
    const ConvCpuEffect *effect, ConvRect strip, gboolean *fits, GError **error)
{
  const ConvBackend *backend = effect->backend;
  ConvCrew *crew = effect->crew;
  const ConvPaint bound = conv_cells_bind (
      backend->cells, &backend->plan->out, effect->in, effect->out, strip);
  g_auto (ConvCellTable) table = { &bound, backend->cells, &backend->stop };
  const ConvPaintJob job = { &table, effect->dsp };
  const ConvTileWalk walk = {
    .blend = &bound.blend,
    .mask = backend->cells->mask,
    .is_effect = TRUE,
    .stop = &backend->stop,
    .func = conv_cpu_paint_tile,
    .data = &job,
  };

  conv_cell_table_lay_out (&table, strip);
  *fits =
      table.bytes <= crew->shared_cap || strip.width <= CONV_NEAR_TILE_WIDTH;
  return !*fits ||
      (conv_cell_table_fill (&table, &crew->shared, crew->workers, error) &&
          conv_walk_window (&walk, strip, crew->workers, error));
}

gboolean
conv_cpu_effect_paint (
    const ConvCpuEffect *effect, ConvRect window, GError **error)
{
  const gint end = window.x + window.width;

  conv_crew_limit_shared (effect->crew, effect->backend->plan);
  for (ConvRect strip = window; strip.x < end;) {
    gboolean fits = FALSE;

    strip.width = MIN (strip.width, end - strip.x);
    if (!paint_strip (effect, strip, &fits, error))
      return FALSE;
    if (fits)
      strip.x += strip.width;
    else
      strip.width = conv_round_up (strip.width / 2, CONV_NEAR_TILE_WIDTH);
  }
  return TRUE;
}
