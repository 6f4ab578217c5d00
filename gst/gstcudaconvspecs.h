/* SPDX-License-Identifier: MIT */

/* The names, ranges and defaults of the element's properties. */
#pragma once

#include <gst/gst.h>

#include "core/filter/settings.h"
#include "gst/gstcudaconvbackend.h"

enum {
  PROP_SIGMA = 1,
  PROP_SIGMA_Y,
  PROP_RADIUS,
  PROP_AMOUNT,
  PROP_KERNEL, /* these four in the order of GstCudaConvTextId */
  PROP_KERNEL_LOCATION,
  PROP_KERNEL_X,
  PROP_KERNEL_Y,
  PROP_NORMALIZE,
  PROP_CORRELATE,
  PROP_ANCHOR_X,
  PROP_ANCHOR_Y,
  PROP_SHAPE,
  PROP_BORDER,
  PROP_RESPONSE,
  PROP_GAIN,
  PROP_BIAS,
  PROP_ALPHA_MODE,
  PROP_COLOR,
  PROP_COLOR_THRESHOLD,
  PROP_REGION,
  PROP_REGION_SOURCE,
  PROP_RECTANGLES,
  PROP_REGION_LABELS,
  PROP_REGION_PADDING_RATIO,
  PROP_REGION_FEATHER,
  PROP_REGION_HOLD,
  PROP_BACKEND,
  PROP_CUDA_DEVICE_ID,
  PROP_N_THREADS,
  PROP_ACTIVE_BACKEND,
  N_PROPERTIES,
};

extern const GstCudaConvBackendChoice gst_cuda_conv_default_choice;

void gst_cuda_conv_specs_create (GParamSpec *specs[N_PROPERTIES]);
