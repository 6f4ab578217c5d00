/* SPDX-License-Identifier: MIT */

#include "cpu/survey.h"

#define CELL_WIDTH 128
#define CELL_HEIGHT 32

/* Beside a cell's notes. */
#define IS_WANTED 4

typedef struct {
  ConvSurvey parent;
  const ConvFrame *in;
  const ConvDsp *dsp;
} Survey;

static void
want_cells (const ConvSurvey *survey, ConvRect cells)
{
  for (gint y = cells.y; y < cells.y + cells.height; y++) {
    for (gint x = cells.x; x < cells.x + cells.width; x++)
      survey->notes[y * survey->count.width + x] = IS_WANTED;
  }
}

/* It goes along whole rows of the frame, which the prefetcher follows. */
static gboolean
read_cell_row (gpointer data, gint index, gint thread, GError **error)
{
  const Survey *self = data;
  const ConvSurvey *survey = &self->parent;
  const ConvLayout *layout = &survey->plan->in;
  const gsize cell_bytes = CELL_WIDTH * sizeof (guint32) * survey->pixel_words;
  guint8 *notes = survey->notes + (gsize) index * survey->count.width;

  for (gint y = index * CELL_HEIGHT;
      y < MIN ((index + 1) * CELL_HEIGHT, layout->height); y++) {
    const guint8 *row =
        self->in->data[survey->plane] + y * self->in->stride[survey->plane];

    for (gint i = 0; i < survey->count.width; i++) {
      if (notes[i] & IS_WANTED && ~notes[i] & CONV_ALPHA_UNEVEN)
        notes[i] |=
            self->dsp->note_alpha (row + i * cell_bytes, survey->pixel_words,
                survey->bits, MIN (CELL_WIDTH, layout->width - i * CELL_WIDTH));
    }
  }
  return TRUE;
}

gboolean
conv_cpu_survey (const ConvPlan *plan, const ConvFrame *in,
    const GArray *windows, const ConvDsp *dsp, ConvWorkers *workers,
    ConvMask *uneven, GError **error)
{
  Survey self = { conv_survey_of (plan, (ConvSize) { CELL_WIDTH, CELL_HEIGHT }),
    in, dsp };
  ConvSurvey *survey = &self.parent;
  g_autofree guint8 *notes =
      g_malloc0_n (survey->count.width, survey->count.height);

  survey->notes = notes;
  for (guint i = 0; i < windows->len; i++)
    want_cells (survey,
        conv_survey_cells (survey, g_array_index (windows, ConvRect, i)));
  if (!conv_workers_run (
          workers, survey->count.height, read_cell_row, &self, error))
    return FALSE;
  for (guint i = 0; i < windows->len; i++)
    conv_survey_mark (survey, g_array_index (windows, ConvRect, i), uneven);
  return TRUE;
}

ConvAlphaWatch
conv_alpha_watch_of (const ConvPlan *plan)
{
  const ConvSurvey survey =
      conv_survey_of (plan, (ConvSize) { CELL_WIDTH, CELL_HEIGHT });

  return (ConvAlphaWatch) { survey.pixel_words, survey.bits };
}

void
conv_alpha_watch_row (
    ConvAlphaWatch *watch, const ConvDsp *dsp, const guint8 *pixels, gint count)
{
  if (dsp->note_alpha (pixels, watch->pixel_words, watch->bits, count) &
      CONV_ALPHA_NOT_OPAQUE)
    g_atomic_int_set (&watch->has_tripped, TRUE);
}
