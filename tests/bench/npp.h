/* SPDX-License-Identifier: MIT */

/* The same filter by NVIDIA Performance Primitives, as a baseline. */
#pragma once

#include "core/picture/frame.h"
#include "cuda/runtime/device.h"
#include "tests/bench/bench.h"

typedef struct NppFilter NppFilter;

/* NULL if NPP has no such filter, or was not found at build time. */
NppFilter *npp_filter_new (const ConvCudaDevice *gpu, const BenchCase *work);
void npp_filter_free (NppFilter *filter);

/* nppiFilterRowBorder32f, then nppiFilterColumnBorder32f. */
void npp_filter_in_two_passes (
    NppFilter *filter, const ConvFrame *in, const ConvFrame *out);

/* nppiFilterGaussAdvancedBorder, nppiFilterBorder32f for a kernel, or
 * nppiRGBToGray. */
void npp_filter_in_one_call (
    NppFilter *filter, const ConvFrame *in, const ConvFrame *out);

gboolean npp_is_present (void);

typedef enum {
  NPP_WAY_DENSE,    /* nppiFilterBorder_32f */
  NPP_WAY_PASSES,   /* nppiFilterRowBorder_32f and nppiFilterColumnBorder_32f */
  NPP_WAY_GAUSSIAN, /* nppiFilterGaussAdvancedBorder_32f */
} NppWay;

/* A filter of plain floats. All its memory is on the device, without gaps. */
typedef struct {
  const ConvCudaDevice *gpu;
  NppWay way;
  ConvSize size;
  gint n_taps; /* on each axis */
  gconstpointer taps;
  gpointer between;
} NppFloats;

void npp_floats_run (const NppFloats *filter, gconstpointer in, gpointer out);
