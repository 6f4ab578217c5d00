/* SPDX-License-Identifier: MIT */

/* The load and the store stage, a row at a time. */
#pragma once

#include <glib.h>

#include "core/general/stage.h"

/* Each does `count` samples from (x, y) on, which is a position in a window. */
typedef struct {
  void (*load) (const ConvLoad *load, gint x, gint y, gint count, gfloat *out);
  void (*store) (const ConvStore *store, gint x, gint y, gint count);
} ConvSampleFuncs;

/* Sample by sample, with the very functions that the GPU runs. */
extern const ConvSampleFuncs conv_samples_plain;

/* In vector loops, built once for each instruction set. */
extern const ConvSampleFuncs conv_samples_portable;
extern const ConvSampleFuncs conv_samples_avx2;
