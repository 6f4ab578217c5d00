/* SPDX-License-Identifier: MIT */

/* What host code and general.cu agree on. Each kernel takes one struct. */
#pragma once

#include "core/general/stage.h"

#define CONV_GENERAL_THREADS 256

/* A block of load or store covers this many samples. */
#define CONV_COPY_TILE_WIDTH 256
#define CONV_COPY_TILE_HEIGHT 8

/* A block of convolve covers this many, along the taps' longer axis and across
 * it. */
#define CONV_TILE_ALONG 64
#define CONV_TILE_ACROSS 32

typedef struct {
  ConvLoad load;
  ConvWorkPlane out;
} ConvLoadParams;

typedef struct {
  ConvPass pass;
  const float *taps; /* the plan's */
  ConvWorkPlane in, addend, out;
} ConvConvolveParams;

typedef struct {
  ConvStore store;
  ConvRect window;
} ConvStoreParams;
