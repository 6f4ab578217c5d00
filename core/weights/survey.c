/* SPDX-License-Identifier: MIT */

#include "core/weights/survey.h"

#include "core/region/boxes.h"

#include "core/picture/span.h"
#include "core/picture/tiling.h"

/* Cells along one axis: one run, or two if the border wraps round. */
typedef struct {
  ConvSpan runs[2];
  gboolean leaves_frame;
} Axis;

ConvSurvey
conv_survey_of (const ConvPlan *plan, ConvSize cell)
{
  const ConvComponent *alpha =
      &plan->in.components[plan->operations[0].channels[0].source.alpha];

  return (ConvSurvey) {
    .plan = plan,
    .cell = cell,
    .count = { conv_divide_up (plan->in.width, cell.width),
        conv_divide_up (plan->in.height, cell.height) },
    .plane = alpha->plane,
    .pixel_words = alpha->step / 4,
    .bits = (guint32) alpha->coding.max
        << (alpha->offset % 4 * 8 + alpha->coding.shift),
  };
}

/* The cells that hold the positions in `span`, once the border has replaced
 * those outside the frame. */
static Axis
find_axis (ConvSpan span, ConvBorder border, gint length, gint cell)
{
  const ConvSpan inside = conv_span_through_border (span, border, length);
  const gint begin = conv_modulo (inside.begin, length);
  const gint end = begin + inside.end - inside.begin;

  return (Axis) {
    .runs = { { begin / cell, conv_divide_up (MIN (end, length), cell) },
        { 0, conv_divide_up (MAX (end - length, 0), cell) } },
    .leaves_frame = span.begin < 0 || span.end > length,
  };
}

/* The cells that a plan reads for some pixels of the output. */
typedef struct {
  Axis across, down;
} Sources;

static Sources
find_sources (const ConvSurvey *survey, ConvRect pixels)
{
  const ConvPlan *plan = survey->plan;
  const ConvSpan across = { pixels.x - plan->reach.width,
    pixels.x + pixels.width + plan->reach.width };
  const ConvSpan down = { pixels.y - plan->reach.height,
    pixels.y + pixels.height + plan->reach.height };

  return (Sources) {
    find_axis (across, plan->border, plan->in.width, survey->cell.width),
    find_axis (down, plan->border, plan->in.height, survey->cell.height),
  };
}

ConvRect
conv_survey_cells (const ConvSurvey *survey, ConvRect window)
{
  const Sources all =
      find_sources (survey, conv_rect_round_out (window, survey->cell));
  const ConvSpan across =
      conv_span_union (all.across.runs[1], all.across.runs[0]);
  const ConvSpan down = conv_span_union (all.down.runs[1], all.down.runs[0]);

  return (ConvRect) { across.begin, down.begin, across.end - across.begin,
    down.end - down.begin };
}

static guint
join_notes (const ConvSurvey *survey, ConvSpan across, ConvSpan down)
{
  guint notes = 0;

  for (gint y = down.begin; y < down.end; y++) {
    for (gint x = across.begin; x < across.end; x++)
      notes |= survey->notes[y * survey->count.width + x];
  }
  return notes;
}

/* Weights cancel where all are the same, unless they are 0. */
static gboolean
is_uneven (const ConvSurvey *survey, ConvRect pixels)
{
  const ConvPlan *plan = survey->plan;
  const Sources from = find_sources (survey, pixels);
  guint notes = plan->has_alpha_floor ? 0 : CONV_ALPHA_NOT_CLEAR;

  if (plan->border == CONV_BORDER_ZERO &&
      (from.across.leaves_frame || from.down.leaves_frame))
    notes |= CONV_ALPHA_NOT_OPAQUE;
  for (gint i = 0; i < 4; i++)
    notes |=
        join_notes (survey, from.across.runs[i % 2], from.down.runs[i / 2]);
  return (notes & CONV_ALPHA_UNEVEN) == CONV_ALPHA_UNEVEN;
}

void
conv_survey_mark (const ConvSurvey *survey, ConvRect window, ConvMask *uneven)
{
  const ConvRect all = conv_rect_round_out (window, survey->cell);
  const ConvTiling cells = { all, survey->cell.width, survey->cell.height };

  /* That settles it for most video. */
  if (!is_uneven (survey, all))
    return;
  for (gint i = 0; i < conv_tiling_count (&cells); i++) {
    const ConvRect cell = conv_tiling_tile (&cells, i);

    if (is_uneven (survey, cell))
      conv_mask_add (
          uneven, (ConvArea) { cell.x, cell.y, cell.width, cell.height });
  }
}
