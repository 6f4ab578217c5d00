/* SPDX-License-Identifier: MIT */

/* Writes rows of floats to the channels of any format. Channels that fill their
 * pixels are put together in registers, so that no byte is written by itself.
 */

#include "cpu/dsp/dsp.h"
#include "cpu/dsp/vector.h"

#define VECTORS 4

/* One store's part in a word of a pixel. */
typedef struct {
  ConvStoreValues rows;
  ConvResponse response;
  gfloat gain, offset, max;
  guint32 places; /* a product with this puts a code wherever it belongs */
  gint store;
} Share;

/* Only a pixel of 8 bytes has a second word. */
typedef struct {
  Share shares[CONV_MAX_CHANNELS];
  gint count;
} Word;

/* The bytes of each pixel that are written together. */
typedef struct {
  const ConvView *first; /* the one at their start */
  gint bytes;
} Place;

typedef struct {
  Word words[2];
  gboolean are_residuals;
  gboolean is_linear; /* each share has only a row, a weight and a gain */
  guint8 *out;
  gint64 step, ahead;
} Row;

INLINED Floats
respond (const Share *share, gint64 x)
{
  if (!share->rows.in)
    return repeat (0);

  const Floats values = *(const Floats *) (share->rows.in + x);

  if (share->rows.cross) {
    const Floats cross = *(const Floats *) (share->rows.cross + x);

    return square_roots (values * values + cross * cross);
  }
  if (share->response == CONV_RESPONSE_ABSOLUTE)
    return magnitudes (values);
  return values;
}

/* The gain comes first: 0 times an overflowed quotient would be no number. */
INLINED void
finish (Floats *values, const Share *share, gint64 x, gint n_vectors)
{
  const Floats *weights = (const Floats *) share->rows.weight;

  if (!weights) {
#pragma GCC unroll 4
    for (gint j = 0; j < n_vectors; j++)
      values[j] = values[j] * share->gain + share->offset;
    return;
  }
#pragma GCC unroll 4
  for (gint j = 0; j < n_vectors; j++) {
    const Floats weight = weights[x / LANES + j];

    values[j] = share->offset +
        choose (weight > 0, values[j] * share->gain / weight, repeat (0));
  }
}

/* A constant `is_linear` leaves out the rarer cases. */
INLINED void
make_words (Bits *words, const Row *row, const Word *word, gint64 x,
    gint n_vectors, gboolean is_linear)
{
#pragma GCC unroll 4
  for (gint j = 0; j < n_vectors; j++)
    words[j] = (Bits) { 0 };
  for (const Share *share = word->shares; share < word->shares + word->count;
      share++) {
    Floats values[VECTORS];

#pragma GCC unroll 4
    for (gint64 j = 0; j < n_vectors; j++) {
      if (is_linear && share->rows.in)
        values[j] = ((const Floats *) (share->rows.in + x))[j];
      else
        values[j] = respond (share, x + j * LANES);
    }
    finish (values, share, x, n_vectors);
#pragma GCC unroll 4
    for (gint j = 0; j < n_vectors; j++) {
      if (!is_linear && row->are_residuals)
        words[j] |=
            round_residuals (values[j], repeat (share->max)) * share->places;
      else
        words[j] |=
            round_codes (values[j], repeat (share->max)) * share->places;
    }
  }
}

/* Between other channels, which must stay. */
static void
write_spaced (guint8 *out, Bits words, gint64 step, gint size, gint64 count)
{
  for (gint i = 0; i < MIN (count, LANES); i++)
    conv_write_word (out + i * step, size, (gint) words[i]);
}

INLINED void
write_pairs (guint8 *out, Bits low, Bits high, gint64 count)
{
  store_some_numbers (out, SHUFFLE (low, high, LOW_ZIP_LANE), 4, 2 * count);
  if (2 * count > LANES)
    store_some_numbers (out + 4L * LANES, SHUFFLE (low, high, HIGH_ZIP_LANE), 4,
        2 * count - LANES);
}

/* `bytes` are those of the place. There are `count` pixels from x on. */
INLINED void
store_vectors (const Row *row, gint bytes, gint64 x, gint64 count,
    gint n_vectors, gboolean is_linear)
{
  Bits low[VECTORS];
  Bits high[VECTORS];

  make_words (low, row, &row->words[0], x, n_vectors, is_linear);
  if (bytes == 8)
    make_words (high, row, &row->words[1], x, n_vectors, is_linear);
#pragma GCC unroll 4
  for (gint64 j = 0; j < n_vectors; j++, x += LANES, count -= LANES) {
    guint8 *out = row->out + x * row->step;

    prefetch (out, row->ahead);
    if (bytes == 8)
      write_pairs (out, low[j], high[j], count);
    else if (bytes <= 2 && bytes < row->step)
      write_spaced (out, low[j], row->step, bytes, count);
    else
      store_some_numbers (out, low[j], bytes, count);
  }
}

INLINED void
store_pixels (const Row *row, gint bytes, gint64 count)
{
  const gint64 block = (gint64) VECTORS * LANES;
  gint64 x = 0;

  for (; row->is_linear && x + block <= count; x += block)
    store_vectors (row, bytes, x, block, VECTORS, TRUE);
  for (; x < count; x += LANES)
    store_vectors (row, bytes, x, count - x, 1, FALSE);
}

static void
add_view (Row *row, const ConvStoreRow *given, gint index, const ConvView *view,
    gsize offset)
{
  const ConvFinish *finish = &given->stores[index].finish;
  Word *word = &row->words[offset / 4];
  const guint32 place =
      1U << (offset % 4 * 8 + (row->are_residuals ? 0 : view->coding.shift));

  if (word->count > 0 && word->shares[word->count - 1].store == index) {
    word->shares[word->count - 1].places |= place;
    return;
  }
  word->shares[word->count++] = (Share) { given->values[index],
    finish->response, finish->gain, finish->bias + (gfloat) view->coding.zero,
    (gfloat) view->coding.max, place, index };
  row->is_linear &= finish->response == CONV_RESPONSE_LINEAR;
}

static void
store_place (
    const ConvStoreRow *given, Place place, gint count, gboolean are_residuals)
{
  const ConvView *first = place.first;
  Row row;

  row.words[0].count = row.words[1].count = 0;
  row.are_residuals = are_residuals;
  row.is_linear = !are_residuals;
  row.out = first->base + given->y * first->step_y + given->x * first->step_x +
      (are_residuals ? first->to_residual : 0);
  row.step = first->step_x;
  row.ahead = PREFETCH_ROWS * first->step_y;
  for (gint i = 0; i < given->n_stores; i++) {
    for (gint j = 0; j < given->stores[i].n_views; j++) {
      const ConvView *view = &given->stores[i].views[j];
      const gsize offset = (guintptr) view->base - (guintptr) first->base;

      if (offset < (gsize) place.bytes)
        add_view (&row, given, i, view, offset);
    }
  }
  if (place.bytes == 1)
    store_pixels (&row, 1, count);
  else if (place.bytes == 2)
    store_pixels (&row, 2, count);
  else if (place.bytes == 3)
    store_pixels (&row, 3, count);
  else if (place.bytes == 4)
    store_pixels (&row, 4, count);
  else
    store_pixels (&row, 8, count);
}

/* Returns their number: one if the views fill whole pixels, or else one for
 * each. */
static gint
list_places (const ConvStoreRow *row, Place places[CONV_MAX_CHANNELS])
{
  Place all = { row->stores[0].views };
  guintptr last = 0;
  gint count = 0;

  for (const ConvStore *store = row->stores;
      store < row->stores + row->n_stores; store++) {
    for (gint i = 0; i < store->n_views; i++) {
      const ConvView *view = &store->views[i];

      places[count] = (Place) { view, conv_sample_bytes (&view->coding) };
      all.bytes += places[count++].bytes;
      if ((guintptr) view->base < (guintptr) all.first->base)
        all.first = view;
      last = MAX (last, (guintptr) view->base);
    }
  }
  if (all.bytes != all.first->step_x || all.bytes == 6 ||
      last - (guintptr) all.first->base >= (guintptr) all.bytes)
    return count;
  places[0] = all;
  return 1;
}

static void
store_row (const ConvStoreRow *row, gint count)
{
  Place places[CONV_MAX_CHANNELS];
  const gint n_places = list_places (row, places);

  for (gint i = 0; i < n_places; i++) {
    store_place (row, places[i], count, FALSE);
    if (places[i].first->to_residual)
      store_place (row, places[i], count, TRUE);
  }
}

void
CONV_DSP_INIT (store) (ConvDsp *dsp)
{
  dsp->store = store_row;
}
