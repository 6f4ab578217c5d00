/* SPDX-License-Identifier: MIT */

/* The forms of a piece for which kernels are compiled.
 *
 * Code that asks the parameters about everything takes twice the instructions.
 * So the usual pieces get the same code with their form as constants, and all
 * others the form `any`. */
#pragma once

#include "cuda/strip/params.h"

/* A 0 in one of the first three leaves that to the parameters. */
typedef struct {
  int sample_bytes; /* of the input. Words may have an output of bytes. */
  int span; /* of the one plane that it reads, and of the one it writes */
  int terms;
  int maps;                  /* among those */
  int has_alpha, has_region; /* as weights */
} ConvStripForm;

/* Each row is a name, and the members above. Each list includes the one before,
 * and a kernel has an instance for each row of one. A piece takes the last row
 * that fits. */
#define CONV_STRIP_SINGLE_FORMS(ROW) \
  ROW (any, 0, 0, 0, 0, 0, 0) \
  ROW (picked1, 1, 0, 1, 0, 0, 0) \
  ROW (map1, 1, 0, 1, 1, 0, 0) \
  ROW (map1_words, 2, 0, 1, 1, 0, 0) \
  ROW (bytes1, 1, 4, 1, 0, 0, 0) \
  ROW (words1, 2, 4, 1, 0, 0, 0)

#define CONV_STRIP_USUAL_FORMS(ROW) \
  CONV_STRIP_SINGLE_FORMS (ROW) \
  ROW (picked2, 1, 0, 2, 0, 0, 0) \
  ROW (picked2_alpha, 1, 0, 2, 0, 1, 0) \
  ROW (picked3, 1, 0, 3, 0, 0, 0) \
  ROW (map2, 1, 0, 2, 1, 0, 0) \
  ROW (map2_alpha, 1, 0, 2, 1, 1, 0) \
  ROW (rgby3, 1, 0, 3, 3, 0, 0) \
  ROW (rgby3_words, 2, 0, 3, 3, 0, 0) \
  ROW (rgby4, 1, 0, 4, 3, 0, 0) \
  ROW (rgby4_alpha, 1, 0, 4, 3, 1, 0) \
  ROW (bytes2, 1, 8, 2, 0, 0, 0) \
  ROW (bytes4, 1, 16, 4, 0, 0, 0) \
  ROW (bytes4_alpha, 1, 16, 4, 0, 1, 0) \
  ROW (words2, 2, 8, 2, 0, 0, 0) \
  ROW (words4, 2, 16, 4, 0, 0, 0)

#define CONV_STRIP_ALL_FORMS(ROW) \
  CONV_STRIP_USUAL_FORMS (ROW) \
  ROW (picked3_region, 1, 0, 4, 0, 0, 1) \
  ROW (bytes1_region, 1, 4, 2, 0, 0, 1) \
  ROW (bytes2_region, 1, 8, 3, 0, 0, 1) \
  ROW (bytes4_region, 1, 16, 5, 0, 0, 1) \
  ROW (bytes4_alpha_region, 1, 16, 5, 0, 1, 1) \
  ROW (words1_region, 2, 4, 2, 0, 0, 1) \
  ROW (words2_region, 2, 8, 3, 0, 0, 1)

#define CONV_STRIP_ONE_FORM(...) 0,
#define CONV_STRIP_COUNT_FORMS(LIST) \
  ((int) sizeof ((char[]) { LIST (CONV_STRIP_ONE_FORM) }))

/* The name of the piece's form, in the list of that length. */
const char *conv_strip_name_form (const ConvStripPiece *piece, int n_forms);
