/* SPDX-License-Identifier: MIT */

/* Reads the channels of any format into rows of floats. Each step is a simple
 * loop over a run of samples that stays in the cache. */

#include "cpu/dsp/dsp.h"
#include "cpu/dsp/vector.h"

#define RUN 256

/* Subsampled chroma may start a sample early. */
typedef gfloat Room[RUN + 3 * CONV_ROW_OVERRUN] __attribute__ ((aligned (64)));

/* Whole steps are loaded, and their other bytes masked off. */
INLINED Bits
load_steps (const guint8 *in, gint step)
{
  return step == 8 ? SHUFFLE (load_numbers (in, 4),
                         load_numbers (in + 4L * LANES, 4), EVEN_LANE)
                   : load_numbers (in, step);
}

/* Returns how many it has read, which is at most `count`, rounded down to whole
 * vectors. */
INLINED gint
read_vectors (gfloat *restrict out, const guint8 *restrict in,
    const ConvView *view, gint step, gint count)
{
  const ConvCoding coding = view->coding;
  const Ints shifts = coding.shift + (Ints) { 0 };
  const gint64 ahead = PREFETCH_ROWS * view->step_y;
  gint64 x = 0;

#pragma GCC unroll 2
  for (; x + LANES <= count; x += LANES) {
    const Bits words = load_steps (in + x * step, step);

    prefetch (in + x * step, ahead);
    *(Floats *) (out + x) =
        to_floats (((Ints) (words >> shifts) & coding.max) - coding.zero);
  }
  return (gint) x;
}

static gint
read_most (gfloat *out, const guint8 *in, const ConvView *view, gint count)
{
  switch (view->step_x) {
    case 1:
      return read_vectors (out, in, view, 1, count);
    case 2:
      return read_vectors (out, in, view, 2, count);
    case 3:
      return read_vectors (out, in, view, 3, count);
    case 4:
      return read_vectors (out, in, view, 4, count);
    case 8:
      return read_vectors (out, in, view, 8, count);
    default:
      return 0;
  }
}

/* It fills whole vectors. A step from the row's last sample on might reach past
 * the frame, so that sample is read by itself. */
static void
read_run (gfloat *out, const ConvView *view, gint x, gint y, gint count)
{
  const guint8 *in = view->base + y * view->step_y + x * view->step_x;
  const gint size = conv_sample_bytes (&view->coding);
  const gint padded = conv_round_up (count, LANES);
  const gint safe = MIN (padded, view->width - x - (view->step_x > size));
  gint done = read_most (out, in, view, safe);

  if (done == padded)
    return;
  *(Floats *) (out + padded - LANES) = repeat (0);
  if (done > 0 && done < safe)
    done = safe - LANES +
        read_most (out + safe - LANES, in + (safe - LANES) * view->step_x, view,
            LANES);
  for (; done < count; done++)
    out[done] = conv_decode (
        &view->coding, conv_read_word (in + done * view->step_x, size));
}

/* Returns the samples of the second or third view for a run of pixels. */
static gfloat *
read_chroma (
    Room room, const ConvLoad *load, gint view, gint x, gint y, gint count)
{
  const gint row = conv_subsampled_row (&load->views[view], y, load->y_shift);
  const gint pairs = (x % 2 + count + 1) / 2;
  Room halves;

  if (load->x_shift == 0) {
    read_run (room, &load->views[view], x, row, count);
    return room;
  }
  read_run (halves, &load->views[view], x / 2, row, pairs);
  for (gint64 i = 0; i < pairs; i += LANES) {
    const Floats half = *(Floats *) (halves + i);

    *(Floats *) (room + 2 * i) = SHUFFLE (half, half, LOW_ZIP_LANE);
    *(Floats *) (room + 2 * i + LANES) = SHUFFLE (half, half, HIGH_ZIP_LANE);
  }
  return room + x % 2;
}

/* R, G and B of a run, which the maps of an operation share. */
typedef struct {
  Room rooms[3];
  gfloat *r, *g, *b; /* NULL until they are read */
} Colors;

static void
convert_yuv (gfloat *restrict r, gfloat *restrict g, gfloat *restrict b,
    ConvYuvMatrix matrix, gint count)
{
  for (gint i = 0; i < count; i++) {
    const ConvRgb color = conv_yuv_to_rgb (&matrix, r[i], g[i], b[i]);

    r[i] = color.r;
    g[i] = color.g;
    b[i] = color.b;
  }
}

static void
read_colors (Colors *colors, const ConvLoad *load, gint x, gint y, gint count)
{
  colors->r = colors->rooms[0];
  read_run (colors->r, &load->views[0], x, y, count);
  colors->g = read_chroma (colors->rooms[1], load, 1, x, y, count);
  colors->b = read_chroma (colors->rooms[2], load, 2, x, y, count);
  if (load->map.is_yuv)
    convert_yuv (colors->r, colors->g, colors->b, load->map.matrix,
        conv_round_up (count, LANES));
}

INLINED void
map_each (gfloat *restrict out, const Colors *colors, ConvMap map,
    gfloat (*function) (const ConvMap *, ConvRgb), gint count)
{
  const gfloat *restrict r = colors->r;
  const gfloat *restrict g = colors->g;
  const gfloat *restrict b = colors->b;

  for (gint i = 0; i < count; i++)
    out[i] = function (&map, (ConvRgb) { r[i], g[i], b[i] });
}

static void
map_colors (gfloat *out, const Colors *colors, const ConvMap *map, gint count)
{
  const gint padded = conv_round_up (count, LANES);

  if (map->kind == CONV_MAP_MIX)
    map_each (out, colors, *map, conv_map_mix, padded);
  else if (map->kind == CONV_MAP_RG)
    map_each (out, colors, *map, conv_map_rg, padded);
  else
    map_each (out, colors, *map, conv_map_by, padded);
}

/* `alpha` and `region` may be NULL. */
static void
weigh_run (gfloat *out, const ConvLoad *load, const gfloat *alpha,
    const gfloat *region, gint count)
{
  const gfloat offset = load->offset;
  const gfloat floor = load->alpha_floor;

  for (gint i = 0; i < count; i += LANES) {
    Floats values = *(Floats *) (out + i) + offset;

    if (alpha)
      values *= *(const Floats *) (alpha + i) + floor;
    if (region)
      values *= *(const Floats *) (region + i);
    *(Floats *) (out + i) = values;
  }
}

/* For `count` samples from the row's sample `first` on. */
static void
load_run (const ConvLoadRow *row, gint first, gint count)
{
  const gint x = row->x + first;
  const gfloat *alpha = NULL;
  Room alpha_room;
  Colors colors;

  colors.r = NULL;
  for (gint i = 0; i < row->n_loads; i++) {
    const ConvLoad *load = &row->loads[i];
    const gfloat *region = row->regions[i] ? row->regions[i] + first : NULL;
    gfloat *out = row->out[i] + first;

    if (load->map.kind != CONV_MAP_NONE && !colors.r)
      read_colors (&colors, load, x, row->y, count);
    if (load->map.kind != CONV_MAP_NONE)
      map_colors (out, &colors, &load->map, count);
    else
      read_run (out, &load->views[0], x, row->y, count);
    if (load->alpha.base && !alpha) {
      read_run (alpha_room, &load->alpha, x, row->y, count);
      alpha = alpha_room;
    }
    if (load->alpha.base || region || load->offset != 0)
      weigh_run (out, load, load->alpha.base ? alpha : NULL, region, count);
  }
}

/* Only maps and alpha need rooms. */
static void
load_row (const ConvLoadRow *row, gint count)
{
  gint run = count;

  for (gint i = 0; i < row->n_loads; i++) {
    if (row->loads[i].map.kind != CONV_MAP_NONE || row->loads[i].alpha.base)
      run = RUN;
  }
  for (gint first = 0; first < count; first += run)
    load_run (row, first, MIN (run, count - first));
}

void
CONV_DSP_INIT (load) (ConvDsp *dsp)
{
  dsp->load = load_row;
}
