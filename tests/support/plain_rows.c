/* SPDX-License-Identifier: MIT */

#include "tests/support/plain_rows.h"

#include <float.h>

#include "core/effect/effect.h"
#include "core/weights/cell.h"
#include "cpu/dsp/words.h"

#define DEFINE_MAC(name, type) \
  static void name (gpointer out, const gconstpointer *sources, \
      gconstpointer taps, gint n_taps, gint count, gboolean add) \
  { \
    for (gint x = 0; x < count; x++) { \
      type sum = add ? ((type *) out)[x] : 0; \
\
      for (gint i = 0; i < n_taps; i++) \
        sum += ((const type *) taps)[i] * ((const type *) sources[i])[x]; \
      ((type *) out)[x] = sum; \
    } \
  }

DEFINE_MAC (mac_float32, gfloat)
DEFINE_MAC (mac_float64, gdouble)
DEFINE_MAC (mac_int32, guint32)
DEFINE_MAC (mac_int64, guint64)

static void
mac_pixels (gfloat *out, const gfloat *line, const gfloat *taps, gint n_taps,
    gint count)
{
  for (gint x = 0; x < 4 * count; x++) {
    out[x] = 0;
    for (gint i = 0; i < n_taps; i++)
      out[x] += taps[i] * line[x + 4 * i];
  }
}

static void
spread_runs (const ConvRunSpread *spread, gint count)
{
  for (gint x = 0; x < count; x++) {
    gfloat sum = 0;

    for (gint i = 0; i < spread->n_rows; i++) {
      const ConvRunRow row = spread->rows[i];
      const ConvRunTap *taps = spread->taps + row.first;

      sum = row.is_fresh ? 0 : sum;
      for (gint j = 0; j < row.count; j++)
        sum +=
            taps[j].weight * spread->levels[taps[j].level][taps[j].column + x];
      if (row.row >= spread->first_row && row.row < spread->end_row)
        spread->out[x - (row.row - spread->first_row) * spread->pitch] += sum;
    }
  }
}

static void
mix_rows (const ConvRowMix *mix, gint count)
{
  for (gint k = 0; k < mix->n_out; k++) {
    for (gint x = 0; x < count; x++) {
      if (k < mix->n_fresh)
        mix->out[k][x] = 0;
      for (gint i = 0; i < mix->n_in; i++)
        mix->out[k][x] += mix->taps[i * mix->taps_step + k] * mix->in[i][x];
    }
  }
}

static void
split_phases (const ConvPhases *row, gint count)
{
  for (gint x = 0; x < count * row->cell; x++)
    row->phases[x % row->cell * row->pitch + x / row->cell] = row->samples[x];
}

static void
join_phases (const ConvPhases *row, gint count)
{
  for (gint x = 0; x < count * row->cell; x++)
    row->samples[x] = row->phases[x % row->cell * row->pitch + x / row->cell];
}

static gint
code_at (const guint8 *in, const ConvCoding *coding, gint64 x)
{
  const gint size = conv_sample_bytes (coding);

  return conv_read_word (in + x * size, size) >> coding->shift & coding->max;
}

static void
put_word (guint8 *out, const ConvCoding *coding, gint64 x, gint word)
{
  const gint size = conv_sample_bytes (coding);

  conv_write_word (out + x * size, size, word);
}

static void
widen (gfloat *out, const guint8 *in, const ConvCoding *coding, gint count)
{
  for (gint x = 0; x < count; x++)
    out[x] = (gfloat) code_at (in, coding, x);
}

static void
respond (gfloat *sums, const gfloat *cross, const ConvRowResponse *response,
    gint count)
{
  for (gint x = 0; x < count; x++) {
    const gfloat start = response->start[x % 4];
    const gfloat v = sums[x] + start;

    sums[x] = cross ? conv_magnitude (v, cross[x] + start)
                    : MAX (v, v * response->mirror[x % 4]);
  }
}

static gfloat
scaled_at (const gfloat *in, const ConvRowScale *scale, gint x)
{
  return in[x] * scale->gain[x % 4] + scale->offset[x % 4];
}

static void
narrow (guint8 *out, const gfloat *in, const ConvRowScale *scale, gint count)
{
  for (gint x = 0; x < count; x++)
    put_word (out, &scale->coding, x,
        conv_round_code (scaled_at (in, scale, x), (gfloat) scale->coding.max)
            << scale->coding.shift);
}

static void
residuals (guint8 *out, const gfloat *in, const ConvRowScale *scale, gint count)
{
  for (gint x = 0; x < count; x++)
    put_word (out, &scale->coding, x,
        conv_residual (scaled_at (in, scale, x), (gfloat) scale->coding.max));
}

static void
merge (
    guint8 *out, const guint8 *in, const guint8 *kept, gint channel, gint count)
{
  for (gint x = 0; x < 4 * count; x++)
    out[x] = x % 4 == channel ? kept[x] : in[x];
}

static void
weigh (gfloat *out, const guint8 *in, const ConvRowWeights *weights, gint count)
{
  for (gint x = 0; x < 4 * count; x++) {
    out[x] = (gfloat) in[x - x % 4 + weights->alpha] + weights->floor;
    if (x % 4 != weights->alpha)
      out[x] *= (gfloat) in[x] - weights->zero[x % 4];
  }
}

static void
divide (gfloat *sums, gint alpha, gint count)
{
  for (gint x = 0; x < 4 * count; x++) {
    if (x % 4 != alpha)
      sums[x] /= MAX (sums[x - x % 4 + alpha], FLT_MIN);
  }
}

static guint8
note_alpha (const guint8 *in, gint pixel_words, guint32 bits, gint count)
{
  guint8 notes = 0;

  for (gint x = 1; x <= count; x++) {
    const guint32 word =
        GUINT32_FROM_LE (((const ConvQuad *) in)[x * pixel_words - 1]);

    notes |= conv_alpha_notes (word, word, bits);
  }
  return notes;
}

/* A row as the work plane of a view. */
static ConvWorkPlane
plane_of (const gfloat *row, gint x, gint y, const ConvView *view)
{
  return (
      ConvWorkPlane) { (gfloat *) row, 0, { x, y }, view->width, view->height };
}

static void
load (const ConvLoadRow *row, gint count)
{
  for (gint i = 0; i < row->n_loads; i++) {
    ConvLoad own = row->loads[i];

    own.region = plane_of (row->regions[i], row->x, row->y, own.views);
    for (gint x = 0; x < count; x++)
      row->out[i][x] = conv_load_value (&own, row->x + x, row->y);
  }
}

static void
store (const ConvStoreRow *row, gint count)
{
  for (gint i = 0; i < row->n_stores; i++) {
    ConvStore own = row->stores[i];

    own.in = plane_of (row->values[i].in, row->x, row->y, own.views);
    own.cross = plane_of (row->values[i].cross, row->x, row->y, own.views);
    own.weight = plane_of (row->values[i].weight, row->x, row->y, own.views);
    for (gint x = row->x; x < row->x + count; x++)
      conv_store_write (&own, x, row->y, conv_store_value (&own, x, row->y));
  }
}

static void
paint (guint8 *out, const ConvPaintRow *row, gint count)
{
  const gint size = conv_sample_bytes (&row->coding);
  ConvCoding coding = row->coding;

  coding.zero = 0;
  for (gint64 x = 0; x < count; x++) {
    const gfloat value = conv_lerp (row->upper[x], row->lower[x], row->share);

    if (!row->weights)
      put_word (out, &coding, x, conv_encode (&coding, value));
    else if (row->weights[x] > 0)
      put_word (out, &coding, x,
          conv_paint_word (&coding, row->weights[x], value,
              conv_read_word (out + x * size, size)));
  }
}

static void
interleave (ConvInt16x2 *out, const guint8 *const rows[2],
    const ConvCoding *coding, gint count)
{
  for (gint x = 0; x < count; x++)
    out[x] = (ConvInt16x2) { (gint16) code_at (rows[0], coding, x),
      (gint16) code_at (rows[1], coding, x) };
}

static gint
dot (ConvInt16x2 a, ConvInt16x2 b)
{
  return a.first * b.first + a.second * b.second;
}

static gint16
sum_line (const ConvInt16x2 *line, const ConvRowPass *pass)
{
  gint sum = 1 << (pass->shift - 1);

  for (gint64 i = 0; i < pass->count; i++)
    sum += dot (line[i * pass->step], pass->taps[i]);
  return (gint16) (sum >> pass->shift);
}

static void
mac_lines (ConvInt16x2 *out, ConvInt16x2 *const lines[2],
    const ConvRowPass *pass, gint count)
{
  for (gint x = 0; x < count; x++)
    out[x] = (ConvInt16x2) { sum_line (lines[0] + x, pass),
      sum_line (lines[1] + x, pass) };
}

static void
mac_ring (gfloat *const out[2], const gpointer *ring, const ConvRingPass *pass,
    gint count)
{
  for (gint x = 0; x < count; x++) {
    gint upper = 0;
    gint lower = 0;

    for (gint i = 0; i < pass->count; i++) {
      const ConvInt16Term *term = &pass->terms[i];
      const ConvInt16x2 samples =
          ((ConvInt16x2 *) ring[term->row])[term->offset + x];

      upper += dot (samples, term->upper);
      lower += dot (samples, term->lower);
    }
    out[0][x] = (gfloat) upper * pass->unit;
    out[1][x] = (gfloat) lower * pass->unit;
  }
}

const ConvDsp plain_rows = {
  .mac = { mac_float32, mac_float64, mac_int32, mac_int64 },
  .mac_pixels = mac_pixels,
  .spread_runs = spread_runs,
  .mix_rows = mix_rows,
  .split_phases = split_phases,
  .join_phases = join_phases,
  .widen = widen,
  .respond = respond,
  .narrow = narrow,
  .residuals = residuals,
  .merge = merge,
  .weigh = weigh,
  .divide = divide,
  .note_alpha = note_alpha,
  .load = load,
  .store = store,
  .paint = paint,
  .interleave = interleave,
  .mac_lines = mac_lines,
  .mac_ring = mac_ring,
};
