/* SPDX-License-Identifier: MIT */

/* What host code and survey.cu agree on. A block reads one cell. */
#pragma once

#include "core/weights/cell.h"

#define CONV_SURVEY_ALIGNMENT 4 /* of rows */
#define CONV_SURVEY_CELL_WIDTH 256
#define CONV_SURVEY_CELL_HEIGHT 32

/* Most members are those of a ConvSurvey. */
typedef struct {
  const uint8_t *in;
  int64_t stride;
  int width, height, pixel_words;
  uint32_t bits;
  int left, top; /* the grid's first cell */
  uint8_t *notes;
  int pitch;
} ConvSurveyParams;
