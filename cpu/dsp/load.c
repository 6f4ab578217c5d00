/* SPDX-License-Identifier: MIT */

/* Reads the channels of any format into rows of floats. Each step is a simple
 * loop over a run of samples that stays in the cache. */

#include "cpu/dsp/dsp.h"
#include "cpu/dsp/maps.h"
#include "cpu/scratch.h"

#define RUN 512
#define VECTORS 4

/* Subsampled chroma may start a sample early. */
typedef gfloat Room[RUN + 3 * CONV_ROW_OVERRUN] __attribute__ ((aligned (64)));

/* Views that lie in the same four bytes of each pixel, and so share their
 * loads.
 */
typedef struct {
  const ConvView *first; /* the one at their start */
  gint bytes;            /* up to the end of the last */
  gint count;
  const ConvView *views[CONV_MAX_CHANNELS];
  gfloat *out[CONV_MAX_CHANNELS];
} Group;

/* Whole steps are loaded, and their other bytes masked off. */
INLINED Bits
load_steps (const guint8 *in, gint step)
{
  if (step < 8)
    return load_numbers (in, step);
  return SHUFFLE (
      load_numbers (in, 4), load_numbers (in + 4L * LANES, 4), EVEN_LANE);
}

INLINED void
read_vectors (
    const Group *group, const guint8 *in, gint64 x, gint step, gint n_vectors)
{
  Bits words[VECTORS];

#pragma GCC unroll 4
  for (gint64 j = 0; j < n_vectors; j++) {
    words[j] = load_steps (in + (x + j * LANES) * step, step);
    if (j * LANES * step % CONV_CACHE_LINE == 0)
      prefetch (
          in + (x + j * LANES) * step, PREFETCH_ROWS * group->first->step_y);
  }
  for (gint i = 0; i < group->count; i++) {
    const ConvCoding coding = group->views[i]->coding;
    const Ints shift = (Ints) { 0 } + coding.shift +
        8 * (gint) (group->views[i]->base - group->first->base);
    Floats *out = (Floats *) (group->out[i] + x);

#pragma GCC unroll 4
    for (gint j = 0; j < n_vectors; j++)
      out[j] =
          to_floats (((Ints) (words[j] >> shift) & coding.max) - coding.zero);
  }
}

/* There are at least LANES samples. The last vector overlaps the one before. */
INLINED void
read_steps (
    const Group *restrict group, const guint8 *in, gint step, gint64 count)
{
  const gint64 block = (gint64) VECTORS * LANES;
  gint64 x = 0;

  for (; x + block <= count; x += block)
    read_vectors (group, in, x, step, VECTORS);
  for (; x < count; x += LANES)
    read_vectors (group, in, MIN (x, count - LANES), step, 1);
}

/* Returns how many it has read. */
static gint
read_most (const Group *group, const guint8 *in, gint count)
{
  const gint64 step = count < LANES ? 0 : group->first->step_x;

  if (step == 1)
    read_steps (group, in, 1, count);
  else if (step == 2)
    read_steps (group, in, 2, count);
  else if (step == 3)
    read_steps (group, in, 3, count);
  else if (step == 4)
    read_steps (group, in, 4, count);
  else if (step == 8)
    read_steps (group, in, 8, count);
  else
    return 0;
  return count;
}

/* It fills whole vectors. If the group is not the whole pixel, a step from the
 * row's last sample on might reach past the frame. */
static void
read_group (const Group *group, gint x, gint y, gint count)
{
  const ConvView *first = group->first;
  const gint64 start = y * first->step_y + x * first->step_x;
  const gint padded = conv_round_up (count, LANES);
  const gint safe =
      MIN (padded, first->width - x - (group->bytes < first->step_x));

  for (gint i = 0; safe < padded && i < group->count; i++)
    *(Floats *) (group->out[i] + padded - LANES) = repeat (0);

  const gint done = read_most (group, first->base + start, safe);

  for (gint i = 0; done < count && i < group->count; i++) {
    for (gint at = done; at < count; at++)
      group->out[i][at] = conv_view_read (group->views[i], x + at, y);
  }
}

/* Returns FALSE if the view lies elsewhere. */
static gboolean
join_group (Group *group, const ConvView *view, gfloat *out)
{
  const ConvView *first = group->first;
  const gintptr offset =
      (gintptr) ((guintptr) view->base - (guintptr) first->base);
  const gintptr end =
      MAX (offset + conv_sample_bytes (&view->coding), group->bytes);
  const gintptr bytes = end - MIN (offset, 0);

  if (view->step_x != first->step_x || view->step_y != first->step_y ||
      bytes > MIN (view->step_x, 4))
    return FALSE;
  group->first = offset < 0 ? view : first;
  group->bytes = (gint) bytes;
  group->views[group->count] = view;
  group->out[group->count++] = out;
  return TRUE;
}

/* Views of one size. */
static void
read_views (const ConvView *const *views, gfloat *const *out, gint n_views,
    ConvRect run)
{
  for (gint i = 0; i < n_views;) {
    Group group;

    group.first = views[i];
    group.count = group.bytes = 0;
    while (i < n_views && join_group (&group, views[i], out[i]))
      i++;
    read_group (&group, run.x, run.y, run.width);
  }
}

/* Repeats each sample. */
static void
double_samples (gfloat *restrict out, const gfloat *restrict in, gint count)
{
  for (gint64 i = 0; i < count; i += LANES) {
    const Floats half = *(const Floats *) (in + i);

    *(Floats *) (out + 2 * i) = SHUFFLE (half, half, LOW_ZIP_LANE);
    *(Floats *) (out + 2 * i + LANES) = SHUFFLE (half, half, HIGH_ZIP_LANE);
  }
}

/* R, G and B of a run, which the maps of an operation share. */
typedef struct {
  Room rooms[3];
  gfloat *r, *g, *b; /* NULL until they are read */
} Colors;

static void
convert_yuv (const Colors *colors, ConvYuvMatrix matrix, gint count)
{
  Floats *r = (Floats *) colors->r;
  Floats *g = (Floats *) colors->g;
  Floats *b = (Floats *) colors->b;

  for (gint i = 0; i < conv_divide_up (count, LANES); i++) {
    const Rgb color = yuv_to_rgb (&matrix, r[i], g[i], b[i]);

    r[i] = color.r;
    g[i] = color.g;
    b[i] = color.b;
  }
}

static void
read_subsampled (Colors *colors, const ConvLoad *load, ConvRect run)
{
  const ConvView *const views[] = { load->views, load->views + 1,
    load->views + 2 };
  const gint odd = run.x & load->x_shift;
  const ConvRect chroma = { run.x >> load->x_shift,
    conv_subsampled_row (views[1], run.y, load->y_shift),
    (odd + run.width + load->x_shift) >> load->x_shift, 1 };
  Room halves[2];
  gfloat *const out[] = { colors->r, load->x_shift ? halves[0] : colors->g,
    load->x_shift ? halves[1] : colors->b };

  read_views (views, out, 1, run);
  read_views (views + 1, out + 1, 2, chroma);
  if (load->x_shift == 0)
    return;
  double_samples (colors->g, halves[0], chroma.width);
  double_samples (colors->b, halves[1], chroma.width);
  colors->g += odd;
  colors->b += odd;
}

static void
read_colors (Colors *colors, const ConvLoad *load, ConvRect run)
{
  const ConvView *const views[] = { load->views, load->views + 1,
    load->views + 2 };
  gfloat *const out[] = { colors->rooms[0], colors->rooms[1],
    colors->rooms[2] };

  colors->r = out[0];
  colors->g = out[1];
  colors->b = out[2];
  if (load->x_shift || load->y_shift)
    read_subsampled (colors, load, run);
  else
    read_views (views, out, 3, run);
  if (load->map.is_yuv)
    convert_yuv (colors, load->map.matrix, run.width);
}

INLINED void
map_each (gfloat *out, const Colors *colors, ConvMap map, ConvMapKind kind,
    gint count)
{
  const Floats *r = (const Floats *) colors->r;
  const Floats *g = (const Floats *) colors->g;
  const Floats *b = (const Floats *) colors->b;

  for (gint i = 0; i < conv_divide_up (count, LANES); i++)
    ((Floats *) out)[i] = map_value (&map, kind, (Rgb) { r[i], g[i], b[i] });
}

static void
map_colors (gfloat *out, const Colors *colors, const ConvMap *map, gint count)
{
  if (map->kind == CONV_MAP_MIX)
    map_each (out, colors, *map, CONV_MAP_MIX, count);
  else if (map->kind == CONV_MAP_RG)
    map_each (out, colors, *map, CONV_MAP_RG, count);
  else
    map_each (out, colors, *map, CONV_MAP_BY, count);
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

/* Fills the rows without their weights, from sample `first` on. */
static void
read_sources (const ConvLoadRow *row, gint first, ConvRect run)
{
  const ConvView *views[CONV_MAX_CHANNELS];
  gfloat *out[CONV_MAX_CHANNELS];
  gint n_views = 0;
  Colors colors;

  colors.r = NULL;
  for (gint i = 0; i < row->n_loads; i++) {
    const ConvLoad *load = &row->loads[i];

    if (load->map.kind == CONV_MAP_NONE) {
      views[n_views] = load->views;
      out[n_views++] = row->out[i] + first;
      continue;
    }
    if (!colors.r)
      read_colors (&colors, load, run);
    map_colors (row->out[i] + first, &colors, &load->map, run.width);
  }
  read_views (views, out, n_views, run);
}

/* Alpha is mostly the last channel too, whose weights come last. */
static const gfloat *
find_alpha (const ConvLoadRow *row, gint first, ConvRect run, gfloat *room)
{
  const ConvView *alpha = &row->loads[0].alpha;
  const gint last = row->n_loads - 1;

  if (!alpha->base)
    return NULL;
  if (row->loads[last].views[0].base == alpha->base)
    return row->out[last] + first;
  read_views (&alpha, &room, 1, run);
  return room;
}

static void
load_run (const ConvLoadRow *row, gint first, gint count)
{
  const ConvRect run = { row->x + first, row->y, count, 1 };
  Room room;

  read_sources (row, first, run);

  const gfloat *alpha = find_alpha (row, first, run, room);

  for (gint i = 0; i < row->n_loads; i++) {
    const ConvLoad *load = &row->loads[i];
    const gfloat *region = row->regions[i] ? row->regions[i] + first : NULL;

    if (load->alpha.base || region || load->offset != 0)
      weigh_run (row->out[i] + first, load, load->alpha.base ? alpha : NULL,
          region, count);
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
  for (gint first = 0; row->n_loads > 0 && first < count; first += run)
    load_run (row, first, MIN (run, count - first));
}

void
CONV_DSP_INIT (load) (ConvDsp *dsp)
{
  dsp->load = load_row;
}
