/* SPDX-License-Identifier: MIT */

#include "cuda/paths/pixel/terms.h"

#include <string.h>

#include "core/precision/budget.h"

/* Taller rings leave so few blocks resident that the general path is faster. */
#define MAX_ROWS 161

/* gain * (matrix, then column) */
typedef struct {
  gint channel;
  const ConvTaps *matrix, *column;
  gfloat gain;
} Term;

typedef struct {
  ConvPixelParams *params;
  const ConvOperation *op;
  gint n_terms;
  Term terms[CONV_PIXEL_MAX_TERMS];
  ConvRect matrices, columns; /* the offsets that all terms read */
  gint n_taps;
  gint n_floats; /* of shared memory */
} Arrangement;

static void
list_term (Arrangement *all, gint channel, const ConvFilter *filter)
{
  const gboolean is_separable = conv_filter_is_separable (filter);
  const Term term = { channel, is_separable ? filter->across : filter->down,
    is_separable ? filter->down : &conv_taps_identity, filter->gain };
  ConvPixelChannel *own = &all->params->channels[channel];

  if (own->n_terms++ == 0)
    own->first_term = all->n_terms;
  all->terms[all->n_terms++] = term;
  all->matrices =
      conv_rect_union (all->matrices, conv_taps_extent (term.matrix));
  all->columns = conv_rect_union (all->columns, conv_taps_extent (term.column));
}

/* The kernel adds a pass's products up in one float. Each addition is off by at
 * most half a last place of the sum so far, which is half the whole on average.
 */
static gboolean
one_sum_suffices (const ConvFilter *filter, gdouble codes)
{
  const gint taps =
      conv_taps_count (filter->across) + conv_taps_count (filter->down);
  const ConvErrors errors = { .worst = taps * 0x1p-25 * codes };

  return conv_errors_fit (errors, conv_filter_whole_gain (filter));
}

static gboolean
list_channel (Arrangement *all, gint index, const gchar **reason)
{
  const ConvChannel *channel = &all->op->channels[index];
  const ConvFilter *filter = &channel->filters.at[0];
  const gboolean has_cross =
      channel->finish.response == CONV_RESPONSE_MAGNITUDE;
  ConvFilter source = conv_filter_of (&conv_taps_identity, &conv_taps_identity);

  source.gain = filter->source_gain;
  if (has_cross && source.gain != 0)
    return conv_decline (reason,
        "it cannot compute a magnitude after sharpening, or with an amount");
  if (!one_sum_suffices (filter,
          fabsf (channel->finish.gain) * (gfloat) channel->source.white))
    return conv_decline (
        reason, "its float32 sums would not be accurate enough");
  list_term (all, index, filter);
  if (has_cross || source.gain != 0)
    list_term (all, index, has_cross ? &channel->cross.at[0] : &source);
  return TRUE;
}

/* Appends the taps in rows of `columns`, each after `skip` zeros, unless the
 * same are there already. Returns where they start, or -1 if there is no room.
 */
static gint
add_taps (Arrangement *all, const ConvTaps *taps, gint columns, gint skip,
    gfloat gain)
{
  const gint pitch = conv_round_up (skip + columns, 4);
  const gint count = pitch * (conv_taps_count (taps) / columns);
  g_autofree gfloat *padded = g_new0 (gfloat, count);
  gfloat *pool = all->params->taps;
  gint first = 0;

  for (gint i = 0; i < conv_taps_count (taps); i++)
    padded[i / columns * pitch + skip + i % columns] =
        (gfloat) (gain * taps->weights[i]);
  for (; first + count <= all->n_taps; first += 4) {
    if (memcmp (pool + first, padded, count * sizeof *padded) == 0)
      return first;
  }
  if (all->n_taps + count > CONV_PIXEL_MAX_TAPS)
    return -1;
  memcpy (pool + all->n_taps, padded, count * sizeof *padded);
  all->n_taps += count;
  return all->n_taps - count;
}

/* For a pass over that many rows. */
static gint
add_ring (Arrangement *all, gint rows, gint pitch)
{
  const gint start = all->n_floats;

  all->n_floats += (CONV_PIXEL_STEP + rows - 1) * pitch;
  return start;
}

/* The first pass reads whole groups, so its rows start with zeros. */
static gboolean
place_term (Arrangement *all, const Term *term, ConvPixelTerm *placed)
{
  const ConvTaps *matrix = term->matrix;
  const ConvTaps *column = term->column;
  const gint left = matrix->left - all->params->origin;
  const gint skip = left % CONV_PIXEL_GROUP;

  placed->input = all->params->channels[term->channel].input;
  placed->sums = add_ring (all, all->columns.height, CONV_PIXEL_SUMS_PITCH);
  placed->matrix =
      (ConvPixelPass) { add_taps (all, matrix, matrix->columns, skip, 1),
        left - skip, matrix->top - all->matrices.y, skip + matrix->columns,
        matrix->rows };
  placed->column =
      (ConvPixelPass) { add_taps (all, column, column->rows, 0, term->gain), 0,
        column->top - all->columns.y, 1, column->rows };
  return placed->matrix.first_tap >= 0 && placed->column.first_tap >= 0;
}

static void
describe_extent (const Arrangement *all)
{
  const ConvRect *matrices = &all->matrices;
  ConvPixelParams *params = all->params;

  params->extent = (ConvRect) { matrices->x, matrices->y + all->columns.y,
    matrices->width, matrices->height + all->columns.height - 1 };
  params->matrix_rows = matrices->height;
  params->origin = matrices->x & -CONV_PIXEL_GROUP;

  /* The first pass reads a group beyond its last taps. */
  const gint floats =
      CONV_PIXEL_STRIP + matrices->x + matrices->width - params->origin;

  /* An odd number of groups, as for the sums. */
  params->pitch =
      (conv_divide_up (floats, CONV_PIXEL_GROUP) | 1) * CONV_PIXEL_GROUP;
}

gboolean
conv_pixel_lay_out_terms (ConvPixelParams *params, const ConvOperation *op,
    gint *shared_bytes, const gchar **reason)
{
  const ConvRect own_pixel = conv_taps_extent (&conv_taps_identity);
  Arrangement all = {
    .params = params, .op = op, .matrices = own_pixel, .columns = own_pixel
  };

  for (gint i = 0; i < op->n_computed; i++) {
    if (!list_channel (&all, i, reason))
      return FALSE;
  }
  describe_extent (&all);
  if (params->extent.height > MAX_ROWS)
    return conv_decline (
        reason, "it takes up to " G_STRINGIFY (MAX_ROWS) " rows of taps");
  params->n_terms = all.n_terms;
  for (gint i = 0; i < op->n_computed; i++)
    params->channels[i].input =
        add_ring (&all, params->matrix_rows, params->pitch);
  for (gint i = 0; i < all.n_terms; i++) {
    if (!place_term (&all, &all.terms[i], &params->terms[i]))
      return conv_decline (reason, "the taps would not fit its launch");
  }
  *shared_bytes = all.n_floats * (gint) sizeof (gfloat);
  return TRUE;
}
