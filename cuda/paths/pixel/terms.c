/* SPDX-License-Identifier: MIT */

#include "cuda/paths/pixel/terms.h"

#include <string.h>

#include "core/precision/budget.h"

/* Taller rings leave so few blocks resident that the general path is faster. */
#define MAX_ROWS 161

/* gain * (matrix, then column) */
typedef struct {
  gint channel;
  ConvStencil matrix, column;
  gfloat gain;
} Term;

typedef struct {
  ConvPixelParams *params;
  const ConvBundle *bundle;
  gint n_terms;
  Term terms[CONV_PIXEL_MAX_TERMS];
  ConvStencil matrices, columns; /* the offsets that all terms read */
  gint n_taps;
  gint n_floats; /* of shared memory */
} Arrangement;

static void
list_term (Arrangement *all, gint channel, const ConvSum *sum)
{
  const gboolean is_separable = conv_sum_is_separable (sum);
  const Term term = { channel, is_separable ? sum->across : sum->down,
    is_separable ? sum->down : conv_stencil_identity, sum->gain };
  ConvPixelChannel *own = &all->params->channels[channel];

  if (own->n_terms++ == 0)
    own->first_term = all->n_terms;
  all->terms[all->n_terms++] = term;
  all->matrices = conv_stencil_union (all->matrices, term.matrix);
  all->columns = conv_stencil_union (all->columns, term.column);
}

/* The kernel adds a pass's products up in one float. Each addition is off by at
 * most half a last place of the sum so far, which is half the whole on average.
 */
static gboolean
one_sum_suffices (const ConvSum *sum, gdouble codes)
{
  const gint taps =
      conv_stencil_count (&sum->across) + conv_stencil_count (&sum->down);
  const ConvErrors errors = { .worst = taps * 0x1p-25 * codes };

  return conv_errors_fit (errors, conv_sum_whole_gain (sum));
}

/* Returns FALSE if the channel needs more than two terms, or more precision. */
static gboolean
list_channel (Arrangement *all, gint channel)
{
  const ConvChain *chain = &all->bundle->chains[channel];
  const ConvPixelTarget *target = &all->params->ends.target;
  const ConvFinish *finish = &target->finishes[channel];
  const ConvSum source = { conv_stencil_identity, conv_stencil_identity,
    chain->sum.source_gain };
  const gboolean has_cross = finish->response == CONV_RESPONSE_MAGNITUDE;

  list_term (all, channel, &chain->sum);
  if (has_cross || source.gain != 0)
    list_term (all, channel, has_cross ? &chain->cross : &source);
  return (!has_cross || source.gain == 0) &&
      one_sum_suffices (&chain->sum,
          fabsf (finish->gain) * target->levels * all->bundle->whites[channel]);
}

/* Appends rows of taps, each after `skip` zeros, unless the same are there
 * already. Returns where they start, or -1 if there is no room. */
static gint
add_taps (Arrangement *all, const ConvStencil *rows, gint skip, gfloat gain)
{
  const gint pitch = conv_round_up (skip + rows->columns, 4);
  const gint count = pitch * rows->rows;
  g_autofree gfloat *padded = g_new0 (gfloat, count);
  gfloat *pool = all->params->taps;
  gint first = 0;

  for (gint i = 0; i < conv_stencil_count (rows); i++)
    padded[i / rows->columns * pitch + skip + i % rows->columns] =
        gain * rows->weights[i];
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
  const ConvStencil *matrix = &term->matrix;
  const ConvStencil *column = &term->column;
  const ConvStencil column_as_row = { column->weights, 0, 0, column->rows, 1 };
  const gint left = matrix->left - all->params->origin;
  const gint skip = left % CONV_PIXEL_GROUP;

  placed->input = all->params->channels[term->channel].input;
  placed->sums = add_ring (all, all->columns.rows, CONV_PIXEL_SUMS_PITCH);
  placed->matrix =
      (ConvPixelPass) { add_taps (all, matrix, skip, 1), left - skip,
        matrix->top - all->matrices.top, skip + matrix->columns, matrix->rows };
  placed->column =
      (ConvPixelPass) { add_taps (all, &column_as_row, 0, term->gain), 0,
        column->top - all->columns.top, 1, column->rows };
  return placed->matrix.first_tap >= 0 && placed->column.first_tap >= 0;
}

static void
describe_reach (const Arrangement *all)
{
  const ConvStencil *matrices = &all->matrices;
  ConvPixelParams *params = all->params;

  params->extent =
      (ConvRect) { matrices->left, matrices->top + all->columns.top,
        matrices->columns, matrices->rows + all->columns.rows - 1 };
  params->matrix_rows = matrices->rows;
  params->origin = matrices->left & -CONV_PIXEL_GROUP;

  /* The first pass reads a group beyond its last taps. */
  const gint floats =
      CONV_PIXEL_STRIP + matrices->left + matrices->columns - params->origin;

  /* An odd number of groups, as for the sums. */
  params->pitch =
      (conv_divide_up (floats, CONV_PIXEL_GROUP) | 1) * CONV_PIXEL_GROUP;
}

gboolean
conv_pixel_terms (
    ConvPixelParams *params, const ConvBundle *bundle, gint *shared_bytes)
{
  Arrangement all = { params, bundle, .matrices = conv_stencil_identity,
    .columns = conv_stencil_identity };

  for (gint i = 0; i < bundle->n_computed; i++) {
    if (!list_channel (&all, i))
      return FALSE;
  }
  describe_reach (&all);
  params->border = bundle->border;
  params->n_terms = all.n_terms;
  for (gint i = 0; i < bundle->n_computed; i++)
    params->channels[i].input =
        add_ring (&all, params->matrix_rows, params->pitch);
  for (gint i = 0; i < all.n_terms; i++) {
    if (!place_term (&all, &all.terms[i], &params->terms[i]))
      return FALSE;
  }
  *shared_bytes = all.n_floats * (gint) sizeof (gfloat);
  return params->extent.height <= MAX_ROWS;
}
