/* SPDX-License-Identifier: MIT */

/* Finds where a frame's alpha is uneven. A backend reads the frame in cells,
 * and notes whether each is opaque, transparent or neither. */
#pragma once

#include "core/plan/plan.h"
#include "core/region/mask.h"
#include "core/weights/cell.h"

typedef struct {
  const ConvPlan *plan; /* which has the weight of alpha */
  ConvSize cell, count;
  guint8 *notes; /* of each cell, row by row. The backend owns them, and may use
                    their other bits. */

  /* A pixel has one or two words of 32 bits, and alpha is in its last. */
  gint plane, pixel_words;
  guint32 bits;
} ConvSurvey;

/* Without `notes` yet. */
ConvSurvey conv_survey_of (const ConvPlan *plan, ConvSize cell);

/* The cells that must have been read to mark a window of the output. */
ConvRect conv_survey_cells (const ConvSurvey *survey, ConvRect window);

/* Adds those cells of the window to `uneven` in which the weight of alpha may
 * change the result. Whether it adds a cell does not depend on the window. */
void conv_survey_mark (
    const ConvSurvey *survey, ConvRect window, ConvMask *uneven);
