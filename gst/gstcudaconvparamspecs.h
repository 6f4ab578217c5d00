/* SPDX-License-Identifier: MIT */

/* The names, types, ranges and defaults of the element's properties. */
#pragma once

#include "gst/gstcudaconvenums.h"

enum {
  PROP_SIGMA = 1,
  PROP_SIGMA_Y,
  PROP_RADIUS,
  PROP_AMOUNT,
  PROP_KERNEL, /* these four in the order of KernelProperty */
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
  PROP_RECTANGLES, /* these four give the fixed shapes */
  PROP_POLYGONS,
  PROP_MASK_LOCATION,
  PROP_MASK,
  PROP_REGION_SHAPE,
  PROP_REGION_LABELS,
  PROP_REGION_PADDING_RATIO,
  PROP_REGION_FEATHER,
  PROP_REGION_HOLD,
  PROP_REGION_EFFECT,
  PROP_REGION_CELLS,
  PROP_FILL_COLOR,
  PROP_BACKEND,
  PROP_CUDA_DEVICE_ID,
  PROP_N_THREADS,
  PROP_ACTIVE_BACKEND,
  N_PROPERTIES,
};

/* The properties that are read when the element starts. */
typedef struct {
  GstCudaConvBackend backend; /* where to compute */
  gint cuda_device_id;        /* -1 for any */
  guint n_threads;            /* 0 to choose from the machine */
} GstCudaConvBackendChoice;

extern const GstCudaConvBackendChoice gst_cuda_conv_default_choice;

void gst_cuda_conv_param_specs_create (GParamSpec *pspecs[N_PROPERTIES]);
