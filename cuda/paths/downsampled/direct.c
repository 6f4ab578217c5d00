/* SPDX-License-Identifier: MIT */

#include "cuda/paths/downsampled/direct.h"

#include "core/precision/half.h"

static gboolean
is_direct_step (gint step)
{
  return step == 1 || step == 2 || step == 4;
}

static gboolean
can_read (const ConvStripSource *source, const ConvDownsampledGrid *grid)
{
  const gint step = source->planes[0].unit;

  return source->n_planes == 1 && !source->has_map && is_direct_step (step) &&
      !(source->has_alpha && source->has_words) && grid->down.shift > 0 &&
      CONV_DIRECT_CELLS << grid->across.shift >=
      4 * conv_direct_lane_pixels (step);
}

/* Slots count from the byte `first` on, and go round. */
static gint
find_slot (gint offset, gint first, gboolean has_words)
{
  return conv_direct_count_slots ((offset + 4 - first) % 4, has_words);
}

static void
describe_slot (ConvDirectSource *direct, const ConvStripSource *source,
    gint index, gint first, gint cell)
{
  const ConvStripTerm *term = &source->terms[index];
  const gint offset = source->inputs[term->input].offset;
  const gint slot = find_slot (offset, first, source->has_words);
  const gint byte = source->has_words ? 256 : 1;
  const gdouble opaque = term->by_alpha ? CONV_DIRECT_OPAQUE : 1;

  direct->terms[slot] = index;
  direct->gains[slot] = (gfloat) (CONV_STRIP_UNIT / opaque / cell);
  if (term->kind == CONV_TERM_WEIGHT)
    return;
  direct->gains[slot] =
      (gfloat) (term->scale * CONV_STRIP_CODE_UNIT * byte / opaque / cell);
  direct->middle = conv_half_pair (CONV_HALF_BIAS -
      term->offset / (term->scale * CONV_STRIP_CODE_UNIT) / byte);
}

/* The first four bytes of a plane's zero border. */
static guint32
find_black (const ConvLayout *layout, gint plane)
{
  guint32 black = 0;

  for (gint i = 0; i < conv_layout_channels (layout); i++) {
    const ConvComponent *own = &layout->components[i];

    for (gint byte = own->offset; own->plane == plane && byte < 4;
        byte += own->step)
      black |= (guint32) own->coding.zero << (own->coding.shift + 8 * byte);
  }
  return black;
}

ConvDirectSource
conv_direct_describe_source (const ConvStripHostPiece *piece,
    const ConvPlan *plan, const ConvDownsampledGrid *grid)
{
  const ConvStripSource *source = &piece->params.source;
  const gint first =
      source->has_alpha && source->inputs[source->alpha].offset == 0;
  ConvDirectSource direct = {
    .step = source->planes[0].unit,
    .has_words = source->has_words,
    .has_alpha = source->has_alpha,
    .width = source->width,
    .height = source->height,
    .border = source->border,
    .black = find_black (&plan->in, piece->in[0]->plane),
    .bits = source->bits * 0x10001U,
    .selectors = { first ? 0x6521 : 0x5410, first ? 0x4703 : 0x7632 },
    .floor = conv_half_pair (CONV_DIRECT_OPAQUE * source->alpha_floor),
    .terms = { CONV_NO_TERM, CONV_NO_TERM, CONV_NO_TERM, CONV_NO_TERM },
  };

  if (!can_read (source, grid))
    return (ConvDirectSource) { 0 };
  for (gint i = 0; i < source->n_terms; i++)
    describe_slot (&direct, source, i, first, 1 << grid->across.shift);
  return direct;
}

void
conv_direct_bind_source (
    ConvDirectSource *direct, const ConvStripSource *source)
{
  direct->rows = source->planes[0].rows;
  direct->stride = source->planes[0].stride;
}

/* Whether each sample takes the unblurred picture from its own place. */
static gboolean
has_source_in_place (const ConvStripPiece *piece)
{
  const ConvStripSource *source = &piece->source;

  if (source->has_map || source->has_alpha || source->n_planes != 1 ||
      source->planes[0].unit != piece->target.step ||
      source->has_words != (piece->target.sample_bytes == 2))
    return FALSE;
  for (gint i = 0; i < source->n_terms; i++) {
    const ConvStripChannel *channel = &piece->target.channels[i];

    if (channel->n_places != 1 ||
        channel->places[0].offset !=
            source->inputs[source->terms[i].input].offset)
      return FALSE;
  }
  return TRUE;
}

static gboolean
can_write (const ConvStripPiece *piece, const ConvDownsampledGrid *grid)
{
  const ConvStripTarget *target = &piece->target;

  for (gint i = 0; i < piece->source.n_terms; i++) {
    if (target->channels[i].response != CONV_RESPONSE_LINEAR)
      return FALSE;
  }
  return piece->kernel_radius == 0 && target->n_planes == 1 &&
      is_direct_step (target->step) && !target->is_partial &&
      !target->has_residuals && !piece->source.has_region &&
      MIN (grid->across.shift, grid->down.shift) > 0 &&
      (!piece->uses_source || has_source_in_place (piece));
}

static ConvDirectSlot
describe_term (const ConvStripPiece *piece, gint index)
{
  const ConvStripTerm *term = &piece->source.terms[index];
  const ConvStripChannel *channel = &piece->target.channels[index];
  const gdouble source_gain = (gdouble) channel->gain * term->source_gain;
  const gboolean has_start = piece->source.has_alpha && term->blur_gain != 0;

  return (ConvDirectSlot) {
    .term = index,
    .offset = (gfloat) (channel->offset + source_gain * term->offset +
        (piece->source.has_alpha ? 0 : (gdouble) channel->gain * term->start)),
    .gain = channel->gain * term->blur_gain /
        (term->divisor == CONV_NO_TERM
                ? 1
                : piece->source.terms[term->divisor].blur_gain),
    .source_gain = (gfloat) (source_gain * term->scale),
    .start = has_start ? term->start / term->blur_gain : 0,
  };
}

ConvDirectTarget
conv_direct_describe_target (
    const ConvStripPiece *piece, const ConvDownsampledGrid *grid)
{
  const ConvStripTarget *target = &piece->target;
  const gint first =
      piece->source.has_alpha && target->channels[0].places[0].offset == 0;
  ConvDirectTarget direct = {
    .step = target->step,
    .has_words = target->sample_bytes == 2,
    .has_source = piece->uses_source,
    .has_alpha = piece->source.has_alpha,
    .selector = first ? 0x4105 : 0x5410,
    .bits = piece->source.bits * 0x10001U,
    .shift = target->shift,
    .levels = target->levels,
    .x_shift = grid->across.shift,
    .y_shift = grid->down.shift,
  };

  if (!can_write (piece, grid))
    return (ConvDirectTarget) { 0 };
  for (gint i = 0; i < piece->source.n_terms; i++) {
    for (gint j = 0; j < target->channels[i].n_places; j++)
      direct.slots[find_slot (target->channels[i].places[j].offset, first,
          direct.has_words)] = describe_term (piece, i);
  }
  for (gint i = 0; i < target->n_constants; i++)
    direct
        .slots[find_slot (
            target->constants[i].place.offset, first, direct.has_words)]
        .offset =
        (gfloat) (target->constants[i].word >> target->shift) / target->levels;
  return direct;
}

void
conv_direct_bind_target (ConvDirectTarget *direct, const ConvStripPiece *piece,
    const ConvDownsampledGrid *grid)
{
  direct->in = piece->source.planes[0].rows;
  direct->in_stride = piece->source.planes[0].stride;
  direct->out = piece->target.planes[0].rows;
  direct->out_stride = piece->target.planes[0].stride;
  direct->window = piece->target.window;
  direct->values = (gconstpointer) grid->filtered;
  direct->pitch = grid->pitch;
  direct->term_rows = grid->down.n_filtered;
  direct->left = grid->across.first_filtered;
  direct->top = grid->down.first_filtered;
}
