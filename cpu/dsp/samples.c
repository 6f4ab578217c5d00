/* SPDX-License-Identifier: MIT */

/* Each step of a stage is a simple loop over a run of samples, which the
 * compiler turns into vector code. */

#include "cpu/dsp/dsp.h"

#include <string.h>

#define RUN 256

#define ALWAYS_INLINE static inline __attribute__ ((always_inline))

typedef guint16 Word __attribute__ ((aligned (1), may_alias));
typedef guint32 Quad __attribute__ ((aligned (1), may_alias));

ALWAYS_INLINE void
read_spaced (gfloat *restrict out, const guint8 *restrict in, ConvCoding coding,
    gint64 step, gint count)
{
  if (coding.type == CONV_SAMPLE_U8) {
    for (gint i = 0; i < count; i++)
      out[i] = (gfloat) (in[i * step] - coding.zero);
  } else {
    for (gint i = 0; i < count; i++)
      out[i] = conv_decode (
          &coding, GUINT16_FROM_LE (((const Word *) in)[i * (step / 2)]));
  }
}

/* For steps of 2 and 4. Loading whole steps and masking them needs no shuffles.
 * The last one could reach past the frame. */
ALWAYS_INLINE void
read_steps (gfloat *restrict out, const guint8 *restrict in, ConvCoding coding,
    gint64 step, gint count)
{
  const gint last = MAX (count - 1, 0);

  for (gint i = 0; i < last; i++) {
    out[i] = conv_decode (&coding,
        step == 2 ? GUINT16_FROM_LE (((const Word *) in)[i])
                  : (gint) GUINT32_FROM_LE (((const Quad *) in)[i]));
  }
  read_spaced (out + last, in + last * step, coding, step, count - last);
}

/* Only a constant step gives vector code. */
static void
read_run (gfloat *out, const ConvView *view, gint x, gint y, gint count)
{
  const guint8 *in = view->base + y * view->step_y + x * view->step_x;

  if (view->step_x == 1)
    read_spaced (out, in, view->coding, 1, count);
  else if (view->step_x == 2)
    read_steps (out, in, view->coding, 2, count);
  else if (view->step_x == 3)
    read_spaced (out, in, view->coding, 3, count);
  else if (view->step_x == 4)
    read_steps (out, in, view->coding, 4, count);
  else if (view->step_x == 8)
    read_spaced (out, in, view->coding, 8, count);
  else
    read_spaced (out, in, view->coding, view->step_x, count);
}

/* Returns the samples of the second or third view for a run of pixels. `room`
 * holds RUN + 2 of them. */
static gfloat *
read_chroma (gfloat *restrict room, const ConvLoad *load, gint view, gint x,
    gint y, gint count)
{
  const gint row = conv_subsampled_row (&load->views[view], y, load->y_shift);
  const gint pairs = (x % 2 + count + 1) / 2;
  gfloat halves[RUN / 2 + 1];

  if (load->x_shift == 0) {
    read_run (room, &load->views[view], x, row, count);
    return room;
  }
  read_run (halves, &load->views[view], x / 2, row, pairs);
  for (gint64 i = 0; i < pairs; i++)
    room[2 * i] = room[2 * i + 1] = halves[i];
  return room + x % 2;
}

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

/* The map replaces `r`. */
ALWAYS_INLINE void
map_each (gfloat *restrict r, const gfloat *restrict g,
    const gfloat *restrict b, ConvMap map,
    gfloat (*function) (const ConvMap *, ConvRgb), gint count)
{
  for (gint i = 0; i < count; i++)
    r[i] = function (&map, (ConvRgb) { r[i], g[i], b[i] });
}

static void
map_colors (gfloat *r, gfloat *g, gfloat *b, ConvMap map, gint count)
{
  if (map.is_yuv)
    convert_yuv (r, g, b, map.matrix, count);
  if (map.kind == CONV_MAP_MIX)
    map_each (r, g, b, map, conv_map_mix, count);
  else if (map.kind == CONV_MAP_RG)
    map_each (r, g, b, map, conv_map_rg, count);
  else
    map_each (r, g, b, map, conv_map_by, count);
}

/* The plane's values from (x, y) on, or NULL if it has no data. Shortens the
 * run to those that lie in order. */
static const gfloat *
find_values (const ConvWorkPlane *plane, gint x, gint y, gint *count)
{
  if (!plane->data)
    return NULL;

  const gint column = conv_wrap_once (x - plane->window.x, plane->width);
  const gint row = conv_wrap_once (y - plane->window.y, plane->height);

  *count = MIN (*count, plane->width - column);
  return plane->data + row * plane->pitch + column;
}

/* The run lies within a row of the plane. Returns how many of its samples it
 * has loaded. */
static gint
load_run (
    const ConvLoad *load, gint x, gint y, gint count, gfloat *restrict out)
{
  const gfloat *region = find_values (&load->region, x, y, &count);
  const gfloat offset = load->offset;
  const gfloat alpha_floor = load->alpha_floor;
  gfloat rooms[2][RUN + 2];

  read_run (out, &load->views[0], x, y, count);
  if (load->map.kind != CONV_MAP_NONE) {
    map_colors (out, read_chroma (rooms[0], load, 1, x, y, count),
        read_chroma (rooms[1], load, 2, x, y, count), load->map, count);
  }
  for (gint i = 0; offset != 0 && i < count; i++)
    out[i] += offset;
  if (load->alpha.base) {
    read_run (rooms[0], &load->alpha, x, y, count);
    for (gint i = 0; i < count; i++)
      out[i] *= rooms[0][i] + alpha_floor;
  }
  for (gint i = 0; region && i < count; i++)
    out[i] *= region[i];
  return count;
}

static void
load_row (const ConvLoad *load, gint x, gint y, gint count, gfloat *out)
{
  const ConvView *view = &load->views[0];

  for (gint done = 0; done < count;) {
    const gint column = conv_wrap_once (x + done, view->width);
    const gint run = MIN (MIN (RUN, count - done), view->width - column);

    done += load_run (
        load, column, conv_wrap_once (y, view->height), run, out + done);
  }
}

static void
respond (gfloat *restrict out, const gfloat *restrict in,
    const gfloat *restrict cross, ConvFinish finish, gint count)
{
  if (!in) {
    memset (out, 0, count * sizeof *out);
  } else if (cross) {
    for (gint i = 0; i < count; i++)
      out[i] = finish.gain * conv_magnitude (in[i], cross[i]);
  } else {
    for (gint i = 0; i < count; i++)
      out[i] = finish.gain *
          (finish.response == CONV_RESPONSE_LINEAR ? in[i] : fabsf (in[i]));
  }
}

ALWAYS_INLINE void
write_spaced (guint8 *restrict out, const guint16 *restrict words,
    ConvSampleType type, gint64 step, gint count)
{
  if (type == CONV_SAMPLE_U8) {
#pragma GCC unroll 4
    for (gint i = 0; i < count; i++)
      out[i * step] = (guint8) words[i];
  } else {
#pragma GCC unroll 4
    for (gint i = 0; i < count; i++)
      ((Word *) out)[i * (step / 2)] = GUINT16_TO_LE (words[i]);
  }
}

static void
write_run (
    const ConvView *view, gint x, gint y, const guint16 *words, gint count)
{
  guint8 *out = view->base + y * view->step_y + x * view->step_x;
  const ConvSampleType type = view->coding.type;

  if (view->step_x == 1)
    write_spaced (out, words, CONV_SAMPLE_U8, 1, count);
  else if (view->step_x == 2 && type == CONV_SAMPLE_U16)
    write_spaced (out, words, type, 2, count);
  else
    write_spaced (out, words, type, view->step_x, count);
}

static void
write_residuals (
    const ConvStore *store, gint x, gint y, const gfloat *values, gint count)
{
  const ConvCoding coding = store->views[0].coding;
  guint16 words[RUN];

  for (gint i = 0; i < count; i++)
    words[i] = conv_encode_residual (&coding, values[i] + store->finish.bias);
  for (gint i = 0; i < store->n_views; i++) {
    ConvView view = store->views[i];

    view.base += view.to_residual;
    write_run (&view, x, y, words, count);
  }
}

/* Returns how many of the samples it has written. */
static gint
store_run (const ConvStore *store, gint x, gint y, gint count)
{
  const gfloat *in = find_values (&store->in, x, y, &count);
  const gfloat *cross = find_values (&store->cross, x, y, &count);
  const gfloat *weights = find_values (&store->weight, x, y, &count);
  const ConvCoding coding = store->views[0].coding;
  gfloat values[RUN];
  guint16 words[RUN];

  respond (values, in, cross, store->finish, count);
  for (gint i = 0; weights && i < count; i++)
    values[i] = conv_divide_by_weight (values[i], weights[i]);
  for (gint i = 0; i < count; i++)
    words[i] = (guint16) conv_encode (&coding, values[i] + store->finish.bias);
  for (gint i = 0; i < store->n_views; i++)
    write_run (&store->views[i], x, y, words, count);
  if (store->views[0].to_residual)
    write_residuals (store, x, y, values, count);
  return count;
}

static void
store_row (const ConvStore *store, gint x, gint y, gint count)
{
  for (gint done = 0; done < count;)
    done += store_run (store, x + done, y, MIN (RUN, count - done));
}

void
CONV_DSP_INIT (samples) (ConvDsp *dsp)
{
  dsp->load = load_row;
  dsp->store = store_row;
}
